#include "ir/plan/expand.hpp"

#include <bit>

#include "ir/graph/builder.hpp"
#include "ir/plan/scatters.hpp"
#include "ir/plan/short_axes.hpp"
#include "ir/schedules/scan.hpp"

namespace vgpu::ir {
namespace {

/// Reduces blocks, scans their totals, and then scans each block from the total before it.
int blocked_scan(GraphBuilder& build, int source, Op combine, int axis) {
    const Shape shape = build.shape(source);
    PerAxis strides = dense_strides(shape);
    const std::int64_t length = shape[axis];
    const std::int64_t inner = strides[axis];
    const std::int64_t outer = element_count(shape) / (length * inner);
    const std::int64_t block = Scan::longest(outer, length, inner > 1);
    if (length <= block) return build.scan(source, combine, axis, shape);

    const std::int64_t blocks = ceil_div(length, block);
    // The last block runs past the end. What it reads there reaches no element of the result.
    const int split =
        build.restride(source, {outer, blocks, block, inner}, {length * inner, block * inner, inner, 1});
    const int totals =
        blocked_scan(build, build.slice(build.reduce(split, combine, 2), 1, 0, blocks - 1), combine, 1);

    const int firsts = build.slice(build.slice(split, 1, 1, blocks - 1), 2, 0, 1);
    const int carries = build.view(totals, build.shape(firsts), {.axis = {0, 1, 3}, .step = {1, 1, 1}});
    const int seeded = build.overlay(split, build.apply(combine, build.type(split), {carries, firsts}), 1, 1);
    if (outer == 1) return build.scan(seeded, combine, 2, shape);
    for (int k = 0; k < axis; ++k) strides[k] = strides[k] / length * blocks * block;
    return build.restride(build.scan(seeded, combine, 2, build.shape(seeded)), shape, strides);
}

/// Such a product would leave nearly all of a tile empty, or have too few tiles for the device.
bool is_small_product(const Graph& graph, const Value& value, const Limits& limits) {
    if (value.op != Op::matmul || rank_of(value.shape) == max_ndim) return false;
    return value.shape[-2] * value.shape[-1] <= 256 ||
           element_count(value.shape) * graph[value.operands[0]].shape[-1] <=
               limits.family.largest_untiled_product;
}

}  // namespace

Graph expand_for_gpu(const Graph& graph, const Limits& limits) {
    return rewrite(make_scatters_parallel(graph), [&](Graph& copy, Value value) {
        GraphBuilder build(copy);
        if (value.op == Op::scan)
            return blocked_scan(build, value.operands[0], value.combine, std::countr_zero(value.axes));
        if (is_small_product(copy, value, limits)) return product_as_sum(copy, value);
        return copy.add(std::move(value));
    });
}

}  // namespace vgpu::ir
