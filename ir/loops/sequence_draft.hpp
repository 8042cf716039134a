#pragma once

#include <optional>

#include "ir/plan/plan.hpp"
#include "ir/schedules/sequence_layout.hpp"

namespace vgpu::ir {

/// A loop's kernels as the parts of one `Sequence`, before its slots have places.
struct SequenceDraft {
    /// The sets of slots that change places among themselves, the most used for their size first.
    std::vector<std::vector<int>> slots_by_use() const;

    Step step;  ///< Its domain has as many points as the largest part.
    SequenceLayout layout;
    bool moves = false;        ///< An offset or an extent does.
    std::vector<double> uses;  ///< The loads and stores of each slot, in one step.
    std::vector<int> family;   ///< For each slot, one of those that it changes places with.
};

/// None if the loop has a kernel that a sequence cannot run. The sequence copies the states into slots, and
/// back at its end.
std::optional<SequenceDraft> draft_sequence(const Loop& loop);

}  // namespace vgpu::ir
