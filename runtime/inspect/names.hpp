#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ir/graph/trace.hpp"
#include "ir/plan/plan.hpp"
#include "runtime/execute/buffer.hpp"

// Plans are cached and compiled without names. To show one, its graph is given them and planned again.

namespace vgpu::runtime {

/// The names that the arrays of one evaluation had.
struct Names {
    struct Entry {
        int position = 0;  ///< In the trace. A later entry overrides an earlier one.
        std::shared_ptr<const std::string> text;
    };

    std::vector<Entry> entries;
};

/// Null if no node has a name.
std::shared_ptr<const Names> names_in(const ir::Trace& trace);
/// Adds the name that an array has now, which it may have got after its evaluation.
Origin with_name(Origin origin, std::shared_ptr<const std::string> name);
/// Stands for an origin's names and its evaluation, for as long as that lives.
ir::Hash hash_of(const Origin& origin);

/// The evaluation's plan for a device, with names that last as long as `origin.names`.
ir::Plan named_plan(const Origin& origin, const ir::Limits& limits);
/// The same for the device that runs it. Its steps are those of the evaluation's own plan.
ir::Plan named_plan(const Origin& origin);

}  // namespace vgpu::runtime
