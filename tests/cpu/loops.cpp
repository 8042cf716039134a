#include <doctest/doctest.h>

#include <utility>

#include "rig.hpp"

using namespace vgpu;
using namespace vgpu::test;
using Plane = std::vector<std::uint32_t>;

constexpr std::uint32_t factor = 3;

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
