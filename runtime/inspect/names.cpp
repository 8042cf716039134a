#include "runtime/inspect/names.hpp"

#include <fmt/core.h>

#include "runtime/execute/evaluation.hpp"

namespace vgpu::runtime {

std::shared_ptr<const Names> names_in(const ir::Trace& trace) {
    if (trace.named().empty()) return nullptr;
    auto names = std::make_shared<Names>();
    names->entries.reserve(trace.named().size());
    for (const int position : trace.named()) names->entries.push_back({position, trace.node(position).name});
    return names;
}

Origin with_name(Origin origin, std::shared_ptr<const std::string> name) {
    if (!name) return origin;
    auto names = std::make_shared<Names>(origin.names ? *origin.names : Names{});
    names->entries.push_back({origin.position, std::move(name)});
    origin.names = std::move(names);
    return origin;
}

ir::Hash hash_of(const Origin& origin) {
    std::string all = fmt::format("{}", static_cast<const void*>(origin.evaluation.get()));
    for (const auto& [position, text] : origin.names->entries)
        all += fmt::format(" {} {} {}", position, text->size(), *text);
    return ir::hash_text(all);
}

ir::Plan named_plan(const Origin& origin, const ir::Limits& limits) {
    ir::Graph graph = origin.evaluation->graph;
    if (origin.names) {
        const std::vector<int>& order = origin.evaluation->order;
        std::vector<std::string_view> by_position(order.size());
        for (const auto& [position, text] : origin.names->entries) by_position[position] = *text;
        for (std::size_t id = 0; id < order.size(); ++id) graph.values[id].name = by_position[order[id]];
    }
    return ir::make_plan(std::move(graph), limits);
}

ir::Plan named_plan(const Origin& origin) {
    const Evaluation& evaluation = *origin.evaluation;
    return origin.names ? named_plan(origin, evaluation.executor->backend().limits()) : evaluation.plan;
}

}  // namespace vgpu::runtime
