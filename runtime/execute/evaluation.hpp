#pragma once

#include <string>

#include "runtime/execute/executor.hpp"

namespace vgpu::runtime {

/// How one kind of graph is evaluated. The plan cache holds these, and so does each array that one produced.
struct Evaluation {
    ir::Graph graph;         ///< Kept to show the code for other devices.
    std::vector<int> order;  ///< As `Trace::order` gave it.
    ir::Plan plan;
    std::string_view device;  ///< The name of the one that was asked to run it.
    Executor* executor = nullptr;
    std::string fallback_reason;  ///< Why that is the fallback's, if it is.
    Programs programs;
    int kernels = 0;
    std::vector<int>
        changing_inputs;  ///< Those whose extents move. The plan needs them in buffers of their bounds.
};

}  // namespace vgpu::runtime
