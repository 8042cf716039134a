#include "ir/plan/expand.hpp"

#include <bit>

#include "ir/schedules/scan.hpp"

namespace vgpu::ir {
namespace {

/// Adds values to a graph in NumPy's terms.
class Builder {
public:
    explicit Builder(Graph& graph) : graph_(graph) {}

    Shape shape(int id) const { return graph_[id].shape; }
    DType type(int id) const { return graph_[id].type; }

    /// An op whose result has the shape of its last operand.
    int apply(Op op, DType type, std::vector<int> operands) {
        const Shape result = shape(operands.back());
        return graph_.add({{.op = op, .type = type, .shape = result}, std::move(operands)});
    }
    int fill(const Shape& shape, DType type, Bits bits) { return graph_.add(literal(shape, type, bits)); }
    int view(int source, const Shape& shape, const AxisMap& map) {
        return graph_.add({{.op = Op::view, .type = type(source), .shape = shape, .map = map}, {source}});
    }
    int restride(int source, const Shape& shape, const PerAxis& strides) {
        return graph_.add(
            {{.op = Op::restride, .type = type(source), .shape = shape, .map = {.step = strides}}, {source}});
    }
    int slice(int source, int axis, std::int64_t start, std::int64_t count) {
        Shape extents = shape(source);
        extents[axis] = count;
        return view(source, extents, shifted(source, axis, start));
    }
    int overlay(int base, int value, int axis, std::int64_t start) {
        const AxisMap map = shifted(base, axis, start);
        return graph_.add(
            {{.op = Op::overlay, .type = type(base), .shape = shape(base), .map = map}, {base, value}});
    }
    int scan(int source, Op combine, int axis, const Shape& kept) {
        const auto axes = static_cast<std::uint8_t>(1U << axis);
        return graph_.add(
            {{.op = Op::scan, .type = type(source), .combine = combine, .axes = axes, .shape = kept},
             {source}});
    }

    int reduce(int source, Op combine, int axis) {
        Operation reduction{.op = Op::reduce,
                            .type = type(source),
                            .combine = combine,
                            .axes = static_cast<std::uint8_t>(1U << axis)};
        for (int d = 0; d < rank_of(shape(source)); ++d) {
            if (d != axis) reduction.shape.push_back(shape(source)[d]);
        }
        return graph_.add({reduction, {source}});
    }

private:
    AxisMap shifted(int source, int axis, std::int64_t start) const {
        AxisMap map = AxisMap::identity(rank_of(shape(source)));
        map.start[axis] = start;
        return map;
    }

    Graph& graph_;
};

/// Reduces blocks, scans their totals, and then scans each block from the total before it.
int blocked_scan(Builder& build, int source, Op combine, int axis) {
    const Shape shape = build.shape(source);
    PerAxis strides = dense_strides(shape);
    const std::int64_t length = shape[axis];
    const std::int64_t inner = strides[axis];
    const std::int64_t outer = element_count(shape) / (length * inner);
    const std::int64_t block = Scan::longest(outer, inner > 1);
    if (length <= block) return build.scan(source, combine, axis, shape);

    const std::int64_t blocks = ceil_div(length, block);
    // The last block runs past the end. What it reads there reaches no element of the result.
    const int split =
        build.restride(source, {outer, blocks, block, inner}, {length * inner, block * inner, inner, 1});
    const int totals =
        blocked_scan(build, build.reduce(build.slice(split, 1, 0, blocks - 1), combine, 2), combine, 1);

    const int firsts = build.slice(build.slice(split, 1, 1, blocks - 1), 2, 0, 1);
    const int carries = build.view(totals, build.shape(firsts), {.axis = {0, 1, 3}, .step = {1, 1, 1}});
    const int seeded = build.overlay(split, build.apply(combine, build.type(split), {carries, firsts}), 1, 1);
    if (outer == 1) return build.scan(seeded, combine, 2, shape);
    for (int k = 0; k < axis; ++k) strides[k] = strides[k] / length * blocks * block;
    return build.restride(build.scan(seeded, combine, 2, build.shape(seeded)), shape, strides);
}

/// Gives the last of each run of equal positions the sum of the run's values, by doubling.
int sum_runs(Builder& build, int positions, int values) {
    const std::int64_t count = build.shape(positions)[0];
    const DType type = build.type(values);
    for (std::int64_t distance = 1; distance < count; distance *= 2) {
        const auto earlier = [&](int source) { return build.slice(source, 0, 0, count - distance); };
        const auto later = [&](int source) { return build.slice(source, 0, distance, count - distance); };
        const int same_run = build.apply(Op::equal, bool_, {earlier(positions), later(positions)});
        const int sum = build.apply(Op::add, type, {earlier(values), later(values)});
        const int summed = build.apply(Op::where, type, {same_run, sum, later(values)});
        values = build.apply(Op::materialise, type, {build.overlay(values, summed, 0, distance)});
    }
    return values;
}

/// Sorts a scatter's writes by position, and keeps one for each position.
void make_unique(Builder& build, Value& scatter) {
    const DType index_type = build.type(scatter.operands[1]);
    const Shape shape = build.shape(scatter.operands[1]);
    const int order = build.apply(Op::argsort, int32, {scatter.operands[1]});
    const int positions = build.apply(Op::materialise, index_type,
                                      {build.apply(Op::gather, index_type, {scatter.operands[1], order})});
    const int values = build.apply(Op::gather, scatter.type, {scatter.operands[2], order});

    const int skip = build.fill({}, index_type, index_type == int32 ? Bits{0xffffffff} : ~Bits{0});
    const int own = build.slice(positions, 0, 0, shape[0] - 1);
    const int repeats = build.apply(Op::equal, bool_, {own, build.slice(positions, 0, 1, shape[0] - 1)});
    scatter.operands[1] =
        build.overlay(positions, build.apply(Op::where, index_type, {repeats, skip, own}), 0, 0);
    scatter.operands[2] = scatter.combine == Op::add ? sum_runs(build, positions, values) : values;
    scatter.unique = true;
}

/// Such a product would leave nearly all of a tile empty.
bool is_tiny_product(const Value& value) {
    return value.op == Op::matmul && rank_of(value.shape) < max_ndim &&
           value.shape[-2] * value.shape[-1] <= 256;
}

int product_as_sum(Builder& build, const Value& product) {
    const int inner = rank_of(product.shape);
    Shape terms = product.shape;
    terms.push_back(build.shape(product.operands[0])[-1]);
    std::vector<int> factors;
    for (const int k : {0, 1}) {
        AxisMap map = AxisMap::identity(inner);
        map.axis[inner - 1 - k] = static_cast<std::int8_t>(inner);
        factors.push_back(build.view(product.operands[k], terms, map));
    }
    return build.reduce(build.apply(Op::multiply, product.type, factors), Op::add, inner);
}

bool needs_order(const Graph& graph, const Value& scatter) {
    const bool adds_atomically =
        scatter.combine == Op::add && (scatter.type == int32 || scatter.type == uint32);
    return !scatter.unique && !adds_atomically && element_count(graph[scatter.operands[1]].shape) > 1;
}

}  // namespace

Graph expand_for_gpu(const Graph& graph) {
    return rewrite(graph, [](Graph& copy, Value value) {
        Builder build(copy);
        if (value.op == Op::scan)
            return blocked_scan(build, value.operands[0], value.combine, std::countr_zero(value.axes));
        if (is_tiny_product(value)) return product_as_sum(build, value);
        if (value.op == Op::scatter && needs_order(copy, value)) make_unique(build, value);
        return copy.add(std::move(value));
    });
}

}  // namespace vgpu::ir
