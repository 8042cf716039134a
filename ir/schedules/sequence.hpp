#pragma once

#include <memory>

#include "ir/base/moving.hpp"
#include "ir/schedules/basic.hpp"

namespace vgpu::ir {

struct SequenceLayout;

/// Runs a whole plan of small kernels, with its loops, in one group or on one thread. Each body is one of
/// those kernels. The arrays between them are the kernel's local buffers, which lie in slots of its own
/// memory.
struct Sequence : BasicSchedule {
    static constexpr std::string_view name = "sequence";

    /// A body over its domain, or else a loop.
    struct Part {
        int body = -1;
        int rank = 0;
        int inner_rank = 0;    ///< The last axes, over which it combines its totals.
        int team = 1;          ///< The invocations that share a total.
        bool shrinks = false;  ///< Its extents move with the step.

        int loop = -1;  ///< Loop 0 takes the launch's steps.
        std::vector<Part> parts;
        std::vector<std::pair<int, int>> handover;  ///< After a step, each first slot is what the second was.
    };
    struct Slot {
        bool is_shared = true;  ///< On a GPU. The others are in the workspace.
        bool changes_places = false;
    };
    struct Arguments {
        std::shared_ptr<const SequenceLayout> layout;
        Indices indices{};  ///< At the launch's first step.
    };

    void add_to(Key& key) const;

    std::vector<Part> parts;
    std::vector<Slot> slots;
    std::vector<int> slot_of;  ///< For each local buffer.
    int invocations = 1;
    int shared_words = 0;
    int partial_words = 0;  ///< The first of those, through which a team combines its totals.
    /// If the layout has more numbers than a GPU has uniforms, the code holds them.
    std::shared_ptr<const SequenceLayout> fixed;
};

}  // namespace vgpu::ir
