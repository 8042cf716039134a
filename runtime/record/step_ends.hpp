#pragma once

#include <vector>

#include "ir/graph/trace.hpp"
#include "runtime/cache/lru.hpp"

namespace vgpu::runtime {

/// Finds where to cut a plain loop that has piled up. A cut within a step would leave both its halves outside
/// the loop, with kernels and passes over memory of their own.
class StepEnds {
public:
    /// The nodes in which the trace's last whole step ends. None if it is no loop.
    std::vector<ir::NodeRef> find(const ir::Trace& trace);

private:
    LruCache<std::vector<int>> positions_{64};  ///< By a trace's key.
};

}  // namespace vgpu::runtime
