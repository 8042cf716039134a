#include "ir/loops/lines.hpp"

#include <algorithm>

#include "ir/graph/motion.hpp"

namespace vgpu::ir {

std::vector<int> versions_of(const Graph& body, int state) {
    std::vector<int> versions{body.outputs[state].value};
    while (body[versions.back()].op == Op::update && moves_with(body[versions.back()], step_index))
        versions.push_back(body[versions.back()].operands[0]);
    const Value& first = body[versions.back()];
    if (versions.size() == 1 || first.op != Op::input || first.slot != state) return {};
    std::ranges::reverse(versions);
    return versions;
}

std::optional<int> swept_axis(const AxisMap& map, const std::vector<Rates>& drift) {
    const auto moves = [](const Rates& rates) { return rates[step_index] != 0; };
    const auto axis = std::ranges::find_if(drift, moves) - drift.begin();
    if (std::ranges::count_if(drift, moves) != 1 || map.step[axis] != 0) return std::nullopt;
    return static_cast<int>(axis);
}

}  // namespace vgpu::ir
