#include <utility>

#include "codegen/gpu/parts/buffers.hpp"
#include "codegen/gpu/parts/lanes.hpp"
#include "codegen/gpu/parts/runs.hpp"
#include "codegen/gpu/parts/scalars.hpp"
#include "codegen/gpu/schedules/list.hpp"

namespace vgpu::codegen::gpu {
namespace {

Exprs declare_results(Writer& w) {
    Exprs results;
    for (const ir::Store& target : w.kernel.body().stores)
        results.push_back(w.declare(
            {w.buffer_name(target.buffer), {w.kernel.buffers[target.buffer], w.kernel.lanes.count}}));
    return results;
}

void map_row_by_row(Writer& w, const Expr& i, const Leaves& fixed) {
    const Exprs results = declare_results(w);
    w.comment(
        "The lanes are computed as if the first one's row had them all, and again if a later one starts "
        "another row.");
    const Expr first = w.variable("first_lane", 0);
    w.repeat_while(first < 4, 1, [&] {
        Point point{locate(w, {}, i + first, w.kernel.rank), i};
        point.coordinates.back() = w.let("column", point.coordinates.back() - first);
        const Exprs parts = compute(w, point, fixed);
        for (std::size_t k = 0; k < results.size(); ++k) {
            const Expr part = w.let("part", parts[k]);
            for (int lane = 0; lane < 4; ++lane)
                w.when(first <= lane, [&] { w.set(lane_of(results[k], lane), lane_of(part, lane)); });
        }
        w.set(first, w.extent(w.kernel.rank - 1) - point.coordinates.back());
    });
    store_results(w, {.position = i}, results);
}

void map_at(Writer& w, const Expr& i, const Leaves& fixed) {
    if (w.kernel.lanes.row_by_row) return map_row_by_row(w, i, fixed);
    const Point point = point_at(w, i, {}, i);
    store_results(w, point, compute(w, point, fixed));
}

}  // namespace

void build(Writer& w, const ir::Map& /*schedule*/) {
    const Leaves fixed = load_fixed_leaves(w, w.kernel.body(), {});
    for_each_position(w, [&](const Expr& i) { map_at(w, i, fixed); });
}

void build(Writer& w, const ir::Repeat& repeat) {
    const ir::Body& body = w.kernel.body();
    const Expr i = w.let("i", (w.group() * w.invocations + w.local()) * w.kernel.lanes.count);
    w.when(i < w.count("count", 0, w.kernel.rank), [&] {
        const Point point = point_at(w, i, {}, i);
        Leaves leaves = load_leaves(w, body, point, {}, [&](const ir::Statement& leaf) {
            return leaf.access < 0 || !w.kernel.accesses[leaf.access].steps;
        });
        w.comment("The states stay in registers through all the steps.");
        const Exprs states = declare_results(w);
        for (std::size_t k = 0; k < states.size(); ++k) {
            if (const int fed = repeat.feeds[k]; fed >= 0)
                w.set(states[k], spread(std::exchange(leaves[fed], states[k]), w.kernel.lanes.count));
        }
        for_each_step(w, [&](const Expr& step) {
            Exprs next = compute(w, {point.coordinates, point.position, step}, leaves);
            for (Expr& value : next) value = states.size() > 1 ? w.let("next", value) : value;
            for (std::size_t k = 0; k < states.size(); ++k)
                w.set(states[k], spread(next[k], w.kernel.lanes.count));
        });
        store_results(w, point, states);
    });
}

}  // namespace vgpu::codegen::gpu
