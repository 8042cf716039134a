#pragma once

// An array that the program has dropped lives on while pending work needs it: one sample from each step of a
// solver would keep every step's grid. One rule bounds that. When evaluating pending values would free more
// than a budget beyond what they take themselves, they are evaluated.

#include <cstdint>
#include <span>
#include <vector>

#include "ir/graph/node.hpp"

namespace vgpu::runtime {

/// Applies the rule to one device. The caller holds that device's lock.
class RetentionWatch {
public:
    /// Whether memory, with `new_bytes` more, has grown enough since the last look to be worth another.
    bool is_due(std::int64_t new_bytes);

    /// The values to evaluate along with `about_to_be_stored`. Empty if the retained bytes are within bounds.
    std::vector<ir::NodeRef> find_relief(const ir::Place& place,
                                         std::span<ir::Node* const> about_to_be_stored);

private:
    std::int64_t lowest_level_ = 0;  ///< Of memory, since the last look.
    std::int64_t nodes_seen_ = 0;
};

/// The small pending values, such as a solver's clock, that depend on `about_to_be_stored`.
std::vector<ir::NodeRef> find_watchers(const ir::Place& place, std::span<ir::Node* const> about_to_be_stored);

}  // namespace vgpu::runtime
