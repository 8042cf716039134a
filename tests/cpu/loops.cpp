#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <utility>

#include "rig.hpp"

using namespace vgpu;
using namespace vgpu::test;
using Plane = std::vector<std::uint32_t>;

namespace {

constexpr std::uint32_t factor = 3;
constexpr int states = 2;

bool contains(const ir::Box& box, const ir::PerAxis& point, int rank) {
    for (int d = 0; d < rank; ++d) {
        if (point[d] < box.low[d] || point[d] >= box.high[d]) return false;
    }
    return true;
}

/// A random stencil on two states, a constant plane and an iota. Each of its stages computes
/// (tap 0 * factor + tap 1), plus the step's own scalar in box 0, which is where state 0 is stored.
class RandomStencil {
public:
    explicit RandomStencil(std::uint32_t seed) : random_(seed), rig_(ir::Stencil{}, random_extents()) {
        for (int d = 0; d < rank_; ++d) stencil_.wraps[d] = between(0, 1) == 1;
        for (int k = 0; k <= states; ++k) {
            planes_.push_back(small_numbers<std::uint32_t>(rig_.points(), seed + k));
            rig_.access(rig_.input(uint32, bytes_from(planes_.back())), rig_.dense());
        }
        planes_.emplace_back(rig_.points());
        std::iota(planes_.back().begin(), planes_.back().end(), 0);
        rig_.access(-1, rig_.dense());
        stencil_.planes.resize(planes_.size(), uint32);
        rig_.launch.boxes = {random_box({}), domain()};
        for (int count = between(1, 4); count > 0; --count) add_stage();
        for (int state = 0; state < states; ++state) {
            const int buffer = rig_.output(uint32, rig_.points());
            const int value = state == 0 ? last_plane() : between(0, last_plane());
            stencil_.states.push_back({.next = value, .access = rig_.access(buffer, rig_.dense())});
        }
        choose_steps_and_tiles();
        rig_.kernel.schedule = stencil_;
    }

    const Rig& rig() const { return rig_; }

    std::vector<Bytes> step_by_step() const {
        std::vector<Plane> planes = planes_;
        for (int step = 0; step < rig_.launch.steps; ++step) {
            for (const ir::Stage& stage : stencil_.stages) planes.push_back(apply(stage, planes, step));
            const std::vector next{planes[stencil_.states[0].next], planes[stencil_.states[1].next]};
            planes.resize(planes_.size());
            std::ranges::copy(next, planes.begin());
        }
        rig_.for_each_point([&](const ir::PerAxis& point) {
            if (!contains(rig_.launch.boxes[0], point, rank_)) planes[0][address_at(rig_.dense(), point)] = 0;
        });
        return {bytes_from(planes[0]), bytes_from(planes[1])};
    }

private:
    int between(std::int64_t low, std::int64_t high) {
        return static_cast<int>(low + random_() % (high - low + 1));
    }
    int last_plane() const { return static_cast<int>(stencil_.planes.size()) - 1; }

    std::vector<std::int64_t> random_extents() {
        std::vector<std::int64_t> extents(rank_);
        for (std::int64_t& extent : extents) extent = between(1, 7);
        extents.back() = between(1, between(0, 1) == 0 ? 9 : 200);
        return extents;
    }

    ir::Box domain() const {
        ir::Box box;
        std::ranges::copy(rig_.launch.extents, box.high.begin());
        return box;
    }

    /// A box from which no tap crosses an edge that does not wrap. It is often whole along an axis.
    ir::Box random_box(const std::vector<ir::Tap>& taps) {
        ir::Box box = domain();
        for (int d = 0; d < rank_; ++d) {
            if (between(0, 2) == 0) box.low[d] = between(0, box.high[d] - 1);
            if (between(0, 2) == 0) box.high[d] = between(box.low[d] + 1, box.high[d]);
            for (const ir::Tap& tap : taps) {
                if (stencil_.wraps[d]) continue;
                box.low[d] = std::max<std::int64_t>(box.low[d], -tap.shift[d]);
                box.high[d] = std::min(box.high[d], rig_.launch.extents[d] - tap.shift[d]);
            }
        }
        return box;
    }

    void add_stage() {
        ir::Stage stage{.taps = {{last_plane()}, {between(0, last_plane())}},
                        .base = between(0, last_plane())};
        if (stencil_.stages.empty()) stage.taps[0].plane = 0;
        for (int d = 0; d < rank_; ++d) {
            for (ir::Tap& tap : stage.taps) tap.shift[d] = between(-2, 2) / between(1, 2);
            stencil_.reach[d] += std::max(std::abs(stage.taps[0].shift[d]), std::abs(stage.taps[1].shift[d]));
        }
        stage.box = static_cast<int>(rig_.launch.boxes.size());
        rig_.launch.boxes.push_back(random_box(stage.taps));

        rig_.kernel.bodies.emplace_back();
        const auto tap = [&](int number) { return rig_.add({.op = Op::tap, .type = uint32, .tap = number}); };
        const auto scalar = [&](int number) {
            return rig_.add({.op = Op::scalar, .type = uint32, .argument = number});
        };
        const int product = rig_.apply(Op::multiply, uint32, {tap(0), scalar(0)});
        const int sum = rig_.apply(Op::add, uint32, {product, tap(1)});
        const int forced = rig_.apply(Op::add, uint32, {sum, scalar(1)});
        const int inside = rig_.add({.op = Op::inside, .type = bool_, .box = 0});
        rig_.body().stores.push_back({.value = rig_.apply(Op::where, uint32, {inside, forced, sum})});
        stencil_.stages.push_back(stage);
        stencil_.planes.push_back(uint32);
    }

    void choose_steps_and_tiles() {
        ir::Launch& launch = rig_.launch;
        launch.steps = between(1, rank_ == 3 ? 2 : 5);
        rig_.kernel.series = {.first = 1, .count = 1};
        auto& [tile, halo] = launch.own.emplace<ir::Stencil::Arguments>();
        rig_.scalars = {factor};
        for (int step = 0; step < launch.steps; ++step) rig_.scalars.push_back(between(1, 1000));
        for (int d = 0; d < rank_; ++d) {
            const bool spans = !stencil_.wraps[d] && between(0, 2) == 0;
            halo[d] = spans ? 0 : launch.steps * stencil_.reach[d] + between(0, 1);
            tile[d] = 2 * halo[d] +
                      between(spans ? launch.extents[d] : 1 + launch.extents[d] / 4, launch.extents[d] + 1);
        }
    }

    Plane apply(const ir::Stage& stage, const std::vector<Plane>& planes, int step) const {
        Plane result = planes[stage.base];
        const ir::Affine dense = rig_.dense();
        rig_.for_each_point([&](const ir::PerAxis& point) {
            if (!contains(rig_.launch.boxes[stage.box], point, rank_)) return;
            const auto read = [&](const ir::Tap& tap) {
                ir::PerAxis cell = point;
                for (int d = 0; d < rank_; ++d)
                    cell[d] = (cell[d] + tap.shift[d] + 2 * rig_.launch.extents[d]) % rig_.launch.extents[d];
                return planes[tap.plane][address_at(dense, cell)];
            };
            const auto force = static_cast<std::uint32_t>(
                contains(rig_.launch.boxes[0], point, rank_) ? rig_.scalars[1 + step] : 0);
            result[address_at(dense, point)] = read(stage.taps[0]) * factor + read(stage.taps[1]) + force;
        });
        return result;
    }

    std::mt19937 random_;
    int rank_ = between(1, 3);
    Rig rig_;
    ir::Stencil stencil_;
    std::vector<Plane> planes_;
};

}  // namespace

TEST_CASE("a repeat carries its state and reads each step's scalars") {
    for (const int steps : {1, 2, 3, 20}) {
        Rig rig(ir::Repeat{}, {2500});
        rig.launch.steps = steps;
        rig.kernel.series = {.first = 1, .count = 1};
        Plane a = small_numbers<std::uint32_t>(rig.points(), 1);
        Plane b(a.size(), 5);
        const int old_a = rig.load(rig.input(uint32, bytes_from(a)));
        const int old_b = rig.load(rig.input(uint32, bytes_from(b)), {});
        const int product = rig.apply(Op::multiply, uint32, {old_b, rig.scalar(uint32, factor)});
        rig.store(rig.apply(Op::add, uint32, {product, rig.scalar(uint32, 0)}));
        rig.store(old_a);
        rig.kernel.schedule = ir::Repeat{.feeds = {old_a, old_b}};
        for (int step = 0; step < steps; ++step) {
            if (step > 0) rig.scalars.push_back(step * step);
            for (std::size_t k = 0; k < a.size(); ++k)
                b[k] = std::exchange(a[k], b[k] * factor + step * step);
        }
        for (const JitMode jit : {JitMode::never, JitMode::always}) {
            CHECK((rig.run_in(jit) == std::vector{bytes_from(a), bytes_from(b)}));
        }
    }
}

TEST_CASE("random stencils in tiles equal their steps one by one") {
    for (std::uint32_t seed = 0; seed < 400; ++seed) {
        INFO("seed ", seed);
        const RandomStencil stencil(seed);
        CHECK((stencil.rig().run_in(seed % 10 == 0 ? JitMode::always : JitMode::never) ==
               stencil.step_by_step()));
    }
}
