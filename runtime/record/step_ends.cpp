#include "runtime/record/step_ends.hpp"

#include "ir/loops/roll.hpp"

namespace vgpu::runtime {

std::vector<ir::NodeRef> StepEnds::find(const ir::Trace& trace) {
    const std::vector<int>* positions = positions_.find(trace.key());
    if (positions == nullptr) {
        const std::vector<int> order = trace.order();
        std::vector<int> found = ir::states_after_whole_steps(trace.graph());
        for (int& value : found) value = order[value];
        positions = &positions_.insert(trace.key(), std::move(found), 1);
    }
    std::vector<ir::NodeRef> nodes;
    for (const int position : *positions) nodes.emplace_back(&trace.node(position));
    return nodes;
}

}  // namespace vgpu::runtime
