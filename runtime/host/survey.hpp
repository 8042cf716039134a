#pragma once

#include <optional>

#include "ir/graph/trace.hpp"
#include "runtime/host/host.hpp"

namespace vgpu::runtime {

/// A trace that works on small parts of arrays, as a loop over rows or elements does.
struct TinyWork {
    /// The pending arrays that it takes those parts from, if they are too large or unsuited for the host.
    /// They must be evaluated first.
    std::vector<ir::NodeRef> sources;
    bool is_by_elements = false;  ///< Most of its values are single elements.
};

/// Whether to wait for signs of a loop, since one slice may be there for its kernel to be looked at.
enum class Evidence : bool { needed, given };

/// Decides whether a trace should run on the host with no plan. It notes on the trace's inputs how often the
/// program has come back for other parts of them, which must repay their way from a GPU.
std::optional<TinyWork> survey(const ir::Trace& trace, const Host& host, Evidence evidence);

/// The arrays that a long run of small writes leaves, if there are few. They may be tiny work, even if what
/// the trace goes on to do with them is not.
std::vector<ir::NodeRef> ends_of_small_writes(const ir::Trace& trace);

}  // namespace vgpu::runtime
