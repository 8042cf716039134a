#pragma once

#include "ir/graph/graph.hpp"

namespace vgpu::ir {

/// Adds values to a graph in NumPy's terms.
class GraphBuilder {
public:
    explicit GraphBuilder(Graph& graph) : graph_(graph) {}

    Shape shape(int id) const { return graph_[id].shape; }
    DType type(int id) const { return graph_[id].type; }

    int add(Value value) { return graph_.add(std::move(value)); }
    int gather(int source, int positions) {
        return graph_.add(
            {{.op = Op::gather, .type = type(source), .shape = shape(positions)}, {source, positions}});
    }
    /// An elementwise op or an argsort. The result has the shape of its last operand with any axes.
    int apply(Op op, DType type, std::vector<int> operands) {
        Shape result;
        for (const int operand : operands) result = shape(operand).empty() ? result : shape(operand);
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

    /// Its positions may repeat.
    int scatter(Op combine, int base, int positions, int values) {
        return graph_.add({{.op = Op::scatter, .type = type(base), .combine = combine, .shape = shape(base)},
                           {base, positions, values}});
    }
    int flattened(int source) { return restride(source, {element_count(shape(source))}, {1}); }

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

}  // namespace vgpu::ir
