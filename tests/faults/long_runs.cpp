// Large arrays and long runs, on the CPU.

#include <malloc.h>
#include <unistd.h>

#include <functional>

#include "cases/support.hpp"

namespace {

/// The memory that the process holds of the C library, arrays and all.
std::int64_t heap_bytes() {
    const auto heap = mallinfo2();
    return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

/// How far the heap's peak over the last half of the steps is above its peak over the first half.
std::int64_t late_growth(int steps, const std::function<void(int)>& step) {
    std::array<std::int64_t, 2> peaks{};
    for (int k = 0; k < steps; ++k) {
        step(k);
        std::int64_t& peak = peaks[k < steps / 2 ? 0 : 1];
        if (k % (steps / 1000) == 0) peak = std::max(peak, heap_bytes());
    }
    return peaks[1] - peaks[0];
}

bool machine_is_small() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) < std::int64_t{3} << 30; }

/// Less than one byte for each late step of a million.
constexpr std::int64_t noise_bytes = 400'000;

}  // namespace

TEST_SUITE_BEGIN("native_heap");

TEST_CASE("an array may have more than 2^31 elements" * doctest::skip(machine_is_small())) {
    if (delegated()) return;
    constexpr std::int64_t edge = std::int64_t{1} << 31;
    constexpr std::int64_t size = edge + 1024;
    Array a = evaluated(vg::ones({size}, vg::uint8));
    a(edge + 5) = 7;
    vg::eval(a += 1);
    CHECK(difference(a(slice(edge + 4, edge + 7)), {2, 8, 2}) == "");
    CHECK(difference(a(vg::array(std::vector<std::int64_t>{edge + 5, 5, -1})), {8, 2, 2}) == "");
    CHECK(vg::max(a).item<int>() == 8);
    CHECK(vg::max(vg::reshape(a, {-1, 1024})(slice(), 5)).item<int>() == 8);
}

TEST_CASE("a million steps take flat memory") {
    if (delegated()) return;
    constexpr int steps = 1'000'000;
    Array u = vg::zeros({16});
    const auto step = [&](int k) { u = u + (k % 2 == 0 ? 3 : -1); };
    CHECK(late_growth(steps, step) < noise_bytes);
    const auto evaluated_step = [&](int k) {
        step(k);
        vg::eval(u);
    };
    CHECK(late_growth(steps, evaluated_step) < noise_bytes);
    CHECK(difference(u, 2 * steps) == "");
}

TEST_CASE("ever new shapes and kernels take bounded memory") {
    if (delegated()) return;
    constexpr int programs = 4000;
    const Array x = stored(counting(1000 + programs));
    const Meter meter;
    const auto run = [&](int k) {
        // The bits of the number choose the operations, so each program is a new kernel on a new size.
        Array y = x(slice(0, 1000 + k));
        for (int bit = 1; bit < programs; bit *= 2) y = (k & bit) != 0 ? y + 1 : y * 2;
        vg::eval(y);
    };
    const std::int64_t growth = late_growth(programs, run);
    CHECK(meter.dispatches() == programs);
    CHECK(growth < 2 << 20);  // To keep them would take several kilobytes each.
}

TEST_SUITE_END();
