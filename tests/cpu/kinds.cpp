#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "backend_cpu/machine/isa.hpp"
#include "rig.hpp"

using namespace vgpu;
using namespace vgpu::test;
using Extents = std::vector<std::int64_t>;

namespace {

/// Dense addresses, as if the axes were stored in the opposite order.
ir::Affine transposed(const Extents& extents) {
    ir::Affine address;
    std::exclusive_scan(extents.begin(), extents.end(), address.strides.begin(), std::int64_t{1},
                        std::multiplies());
    return address;
}

Rig reduction(const Extents& extents, int inner_rank, bool across, Op combine,
              const std::vector<float>& values) {
    Rig rig(ir::Reduce{.inner_rank = inner_rank, .across = across}, extents);
    const int value =
        rig.load(rig.input(float32, bytes_from(values)), across ? transposed(extents) : rig.dense());
    const std::int64_t outputs = ir::element_count(Extents(extents.begin(), extents.end() - inner_rank));
    rig.body().stores.push_back({.value = value, .buffer = rig.output(float32, outputs), .combine = combine});
    return rig;
}

}  // namespace

TEST_CASE("a map follows any strides, and tests boxes") {
    for (const Extents& extents :
         {Extents{1, 1, 1}, {3, 5, 7}, {2, 70, 131}, {1, 72, 136}, {700, 4, 3}, {2, 2, 2500}}) {
        Rig rig(ir::Map{}, extents);
        const std::int64_t size = rig.points();
        const std::vector values = small_numbers<int>(2 * size);
        const int buffer = rig.input(int32, bytes_from(values));
        const auto [plane, row, one] = std::array{extents[1] * extents[2], extents[2], std::int64_t{1}};
        const std::vector<ir::Affine> addresses{
            transposed(extents),          {size - 1, {-plane, -row, -one}}, {0, {0, 0, 1}}, {0, {0, 1, 0}},
            {1, {2 * plane, 2 * row, 2}}, {0, {2 * plane, 2 * row, 1}},     {1, {}}};
        for (const ir::Affine& address : addresses) rig.store(rig.load(buffer, address));
        // As in padding, this reaches outside the buffer where the box hides it.
        const ir::Affine shifted{-row - 1, rig.dense().strides};
        const ir::Box box{{0, 1, 1}, {extents[0], extents[1], extents[2] - 1}};
        rig.store(rig.apply(Op::where, int32,
                            {rig.inside(box), rig.load(buffer, shifted), rig.iota(addresses[0])}));

        std::vector<std::vector<int>> expected(addresses.size() + 1);
        rig.for_each_point([&](const ir::PerAxis& point) {
            for (std::size_t k = 0; k < addresses.size(); ++k)
                expected[k].push_back(values[address_at(addresses[k], point)]);
            const bool inside = point[1] >= 1 && point[2] >= 1 && point[2] < extents[2] - 1;
            expected.back().push_back(inside ? values[address_at(shifted, point)]
                                             : static_cast<int>(address_at(addresses[0], point)));
        });
        for (const JitMode jit : {JitMode::never, JitMode::always}) {
            const std::vector<Bytes> outputs = rig.run_in(jit);
            for (std::size_t k = 0; k < outputs.size(); ++k)
                CHECK(elements_from<int>(outputs[k]) == expected[k]);
        }
    }
}

TEST_CASE("a map that is larger than the cache is whole, whether or not its rows are aligned") {
    for (const std::int64_t width : {4096, 4099}) {
        Rig rig(ir::Map{}, {cpu::cache_bytes() / width / 8 + 1, width});
        const int position = rig.iota(rig.dense());
        rig.store(position);
        rig.store(position);
        std::vector<int> expected(rig.points());
        std::iota(expected.begin(), expected.end(), 0);
        for (const Bytes& output : rig.run_in(JitMode::always)) {
            CHECK(std::memcmp(output.data(), expected.data(), output.size()) == 0);
        }
    }
}

TEST_CASE("such a map may have outputs of several widths") {
    Rig rig(ir::Map{}, {cpu::cache_bytes() / 4099 / 12 + 1, 4099});
    const int position = rig.iota(rig.dense());
    rig.store(rig.apply(Op::cast, int64, {position}));
    rig.store(position);
    const std::vector<Bytes> outputs = rig.run_in(JitMode::always);
    std::vector<std::int64_t> expected(rig.points());
    std::iota(expected.begin(), expected.end(), 0);
    CHECK(std::ranges::equal(elements_from<std::int64_t>(outputs[0]), expected));
    CHECK(std::ranges::equal(elements_from<int>(outputs[1]), expected));
}

TEST_CASE("a map writes only the addresses of its stores") {
    Rig rig(ir::Map{}, {2, 2});
    const int buffer = rig.output(int32, 9);
    rig.body().stores.push_back(
        {.value = rig.iota({1, {2, 1}}), .buffer = buffer, .access = rig.access(buffer, {7, {-3, 1}})});
    CHECK(rig.result<int>() == std::vector{0, 0, 0, 0, 3, 4, 0, 1, 2});
}

TEST_CASE("reductions combine the last axes, along and across memory") {
    for (const Extents& extents :
         {Extents{1, 1, 1}, {3, 5, 7}, {2, 3, 30001}, {1500, 9, 3}, {3, 40000, 2}, {4, 3, 0}}) {
        for (const int inner_rank : {1, 2, 3}) {
            for (const bool across : {false, true}) {
                const std::vector values = small_numbers<float>(ir::element_count(extents));
                const Rig rig = reduction(extents, inner_rank, across, Op::add, values);
                std::vector<float> sums(rig.launch.buffer_sizes.back());
                const std::int64_t steps = rig.points() / std::ssize(sums);
                std::int64_t position = 0;
                rig.for_each_point([&](const ir::PerAxis& point) {
                    sums[position++ / steps] += values[address_at(rig.launch.addresses[0], point)];
                });
                CHECK(rig.result<float>() == sums);
            }
        }
    }
}

TEST_CASE("a NaN wins a maximum and a minimum wherever it stands") {
    for (const Op combine : {Op::maximum, Op::minimum}) {
        std::vector values = small_numbers<float>(3 * 2000);
        values[0] = values[2000 + 1999] = NAN;
        const std::vector extremes = reduction({3, 2000}, 1, false, combine, values).result<float>();
        CHECK(std::isnan(extremes[0]));
        CHECK(std::isnan(extremes[1]));
        CHECK(extremes[2] == (combine == Op::maximum ? 8 : -8));
    }
}

TEST_CASE("long sums are accurate, and have the same bits on any number of threads") {
    constexpr std::int64_t steps = 1'500'001;
    for (const bool across : {false, true}) {
        const Rig rig = reduction({2, steps}, 1, across, Op::add, std::vector(2 * steps, 0.1F));
        const std::vector sums = rig.result<float>();
        CHECK(sums[1] == doctest::Approx(steps * double{0.1F}).epsilon(5e-7));
        CHECK(sums == rig.result<float>({.jit = JitMode::never, .threads = 1}));
    }
}

TEST_CASE("a scan runs along the last axis, along and across memory") {
    for (const Extents& extents : {Extents{1, 1}, {3, 5000}, {1500, 7}}) {
        for (const bool across : {false, true}) {
            Rig rig(ir::Scan{.across = across}, extents);
            const ir::Affine address = across ? transposed(extents) : rig.dense();
            const std::vector values = small_numbers<int>(rig.points());
            rig.store(rig.load(rig.input(int32, bytes_from(values)), address));
            rig.body().stores[0].combine = Op::add;
            std::vector<int> expected;
            rig.for_each_point([&](const ir::PerAxis& point) {
                expected.push_back(values[address_at(address, point)] +
                                   (point[1] == 0 ? 0 : expected.back()));
            });
            CHECK(rig.result<int>() == expected);
        }
    }
}

TEST_CASE("a scatter goes in order, and skips positions outside its target") {
    Rig rig(ir::Scatter{}, {5});
    const int value = rig.load(rig.input(int32, bytes_from<int>({1, 2, 4, 8, 16})));
    const int position = rig.load(rig.input(int32, bytes_from<int>({2, -1, 2, 3, 0})));
    rig.body().stores.push_back({.value = value, .buffer = rig.output(int32, 3), .position = position});
    CHECK(rig.result<int>() == std::vector{16, 0, 4});
    rig.body().stores[0].combine = Op::add;
    CHECK(rig.result<int>() == std::vector{16, 0, 5});
}

TEST_CASE("long scatters and scans have the same bits on any number of threads") {
    constexpr std::int64_t count = 600'000;
    std::vector<double> terms;
    for (std::int64_t k = 0; k < count; ++k) terms.push_back(1 / static_cast<double>(1 + k % 1013));
    for (const int bins : {7, 90'000}) {
        std::vector<int> positions;
        for (std::int64_t k = 0; k < count; ++k) positions.push_back(static_cast<int>(k * k % bins));
        Rig rig(ir::Scatter{}, {count});
        const int value = rig.load(rig.input(float64, bytes_from(terms)));
        const int position = rig.load(rig.input(int32, bytes_from(positions)));
        rig.body().stores.push_back(
            {.value = value, .buffer = rig.output(float64, bins), .position = position, .combine = Op::add});
        CHECK(rig.result<double>() == rig.result<double>({.threads = 1}));
    }
    Rig rig(ir::Scan{}, {1, count});
    rig.store(rig.load(rig.input(float64, bytes_from(terms))));
    rig.body().stores[0].combine = Op::add;
    CHECK(rig.result<double>() == rig.result<double>({.threads = 1}));
}

TEST_CASE("a sort is stable in short and long rows") {
    for (const std::int64_t length : {1, 20, 5000, 140'001}) {
        Rig rig(ir::Sort{.gives_order = true}, {3, length});
        // The rows have a few keys at both ends of the range, a narrow range, and many keys all over it.
        std::vector keys = small_numbers<std::uint32_t>(rig.points());
        for (std::uint32_t k = 0; k < length; ++k) {
            keys[length + k] += 1000;
            keys[2 * length + k] += k % 50'021 * 2654435761U;
        }
        rig.input(uint32, bytes_from(keys));
        rig.output(int32, rig.points());
        std::vector<int> expected;
        for (std::int64_t row = 0; row < 3; ++row) {
            std::vector<int> order(length);
            std::iota(order.begin(), order.end(), 0);
            std::ranges::stable_sort(order, {}, [&](int k) { return keys[row * length + k]; });
            expected.insert(expected.end(), order.begin(), order.end());
        }
        CHECK(rig.result<int>() == expected);
        CHECK(rig.result<int>({.threads = 1}) == expected);
    }
}

TEST_CASE("matmul takes dense, transposed, strided and broadcast factors") {
    for (const Extents& extents :
         {Extents{2, 3, 4, 5}, {1, 1, 7, 9}, {1, 7, 1, 9}, {1, 260, 131, 3}, {2, 2, 3, 0}}) {
        const std::int64_t m = extents[1];
        const std::int64_t n = extents[2];
        const std::int64_t k = extents[3];
        const std::vector values = small_numbers<float>(4 * (m + n) * k);
        const std::vector<std::array<ir::Affine, 2>> layouts{{{{0, {m * k, k, 0, 1}}, {0, {k * n, 0, 1, n}}}},
                                                             {{{0, {m * k, 1, 0, m}}, {0, {0, 0, k, 1}}}},
                                                             {{{1, {0, 2 * k, 0, 2}}, {k, {1, 0, 0, -1}}}}};
        for (const auto& layout : layouts) {
            Rig rig(ir::Matmul{}, extents);
            for (const ir::Affine& address : layout)
                rig.access(rig.input(float32, bytes_from(values)), address);
            std::vector<float> expected(extents[0] * m * n);
            rig.data[rig.output(float32, std::ssize(expected))] =
                bytes_from(std::vector(expected.size(), NAN));
            rig.for_each_point([&](const ir::PerAxis& point) {
                expected[(point[0] * m + point[1]) * n + point[2]] +=
                    values[address_at(layout[0], point)] * values[address_at(layout[1], point)];
            });
            CHECK(rig.result<float>() == expected);
        }
    }
}
