#include "ir/loops/slides.hpp"

#include <algorithm>
#include <optional>

#include "ir/graph/index.hpp"
#include "ir/graph/motion.hpp"

namespace vgpu::ir {
namespace {

bool is_step(const Graph& graph, const Value& value, const std::vector<Series>& series) {
    if (value.op == Op::cast) return is_step(graph, graph[value.operands[0]], series);
    const auto own = std::ranges::find(series, value.slot, &Series::slot);
    return value.op == Op::scalar && own != series.end() && own->sources.empty();
}

/// The moving view that some positions stand for in an array, if any.
std::optional<Value> view_at(const Graph& graph, const Value& positions, int array,
                             const std::vector<Series>& series) {
    if (positions.op != Op::slide || !is_step(graph, graph[positions.operands[2]], series))
        return std::nullopt;
    Value view = graph[positions.operands[0]];
    const Value& second = graph[positions.operands[1]];
    if (view.op != Op::view || !same_but_for_placement(view, second) || !view.motion.extents.empty() ||
        graph[view.operands[0]].shape != graph[array].shape)
        return std::nullopt;
    set_in_motion(view, step_index, advanced(placement_of(second), placement_of(view), -1));
    view.type = graph[array].type;
    view.operands = {array};
    return view;
}

}  // namespace

Graph follow_slides(const LoopBody& body) {
    return rewrite(body.graph, [&](Graph& copy, Value value) {
        const bool assigns = value.op == Op::scatter && value.combine == no_combination;
        if (value.op != Op::gather && !assigns) return copy.add(std::move(value));
        const Value& given = copy[value.operands[1]];
        const bool is_flattened = assigns && is_reshape(copy, given);
        std::optional<Value> view =
            view_at(copy, is_flattened ? copy[given.operands[0]] : given, value.operands[0], body.series);
        if (!view || !assigns) return copy.add(view.value_or(value));
        const Operation part{.op = Op::restride,
                             .type = value.type,
                             .shape = view->shape,
                             .map = {.step = dense_strides(view->shape)}};
        view->operands.push_back(copy.add({part, {value.operands[2]}}));
        view->op = Op::update;
        view->shape = value.shape;
        return copy.add(std::move(*view));
    });
}

}  // namespace vgpu::ir
