#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ir/base/limits.hpp"
#include "ir/graph/graph.hpp"
#include "ir/kernel/kernel.hpp"
#include "ir/kernel/launch.hpp"

namespace vgpu::ir {

struct Loop;

/// Where a kernel's scalar argument comes from: an argument of the plan or, without a slot, the plan itself.
struct ScalarSource {
    int slot = -1;
    Bits literal = 0;
    DType type = float32;

    friend bool operator==(const ScalarSource&, const ScalarSource&) = default;
};

/// One launch of a kernel, or a whole loop.
struct Step {
    Kernel kernel;
    Launch launch;
    std::vector<ScalarSource> scalars;
    std::shared_ptr<const Loop> loop;  ///< If set, there is no kernel.
    std::vector<int> buffers;          ///< The plan's buffer behind each buffer of the kernel or the body.
    std::string reason;                ///< Why this is a step of its own, or which strategy a loop has.

    std::span<const int> inputs() const { return std::span(buffers).first(kernel.input_count); }
    std::span<const int> outputs() const { return std::span(buffers).subspan(kernel.input_count); }
};

/// A buffer that the caller takes away.
struct Result {
    int buffer = 0;
    int target = 0;  ///< As in `Output`.
};

/// How to evaluate a graph on one device. The first buffers are the graph's inputs; the others start empty.
struct Plan {
    std::vector<std::int64_t> buffer_bytes;
    int input_count = 0;
    std::vector<Step> steps;
    std::vector<Result> results;
    std::vector<std::pair<int, int>>
        equal_scalars;  ///< The plan is right only for arguments with these equal.
};

/// Runs a plan again and again. Its first buffers hold the states before and after each pass.
struct Loop {
    std::int64_t steps = 0;
    std::int64_t steps_per_pass = 1;  ///< As planned. The body's kernel gets the number in `Launch::steps`.
    Plan body;
    std::vector<int> handover;  ///< After a pass, buffer k becomes what buffer handover[k] was.
    std::vector<Series> series;
};

/// The length of passes that take `steps` steps, at `most` each. A short last pass would wait for memory.
constexpr std::int64_t even_pass(std::int64_t steps, std::int64_t most) {
    return ceil_div(steps, ceil_div(steps, most));
}

/// The size of the allocation for an array: never empty, and with room for whole vectors.
constexpr std::int64_t allocation_bytes(std::int64_t bytes) {
    return bytes == 0 ? 256 : round_up(bytes, 256);
}

/// Runs all the passes, for a plan that is known to run so many times.
Plan make_plan(Graph graph, const Limits& limits, std::int64_t runs = 1);

bool accepts(const Plan& plan, std::span<const Bits> scalars);

/// The launches that a plan makes, with those of every pass of its loops.
std::int64_t launches_of(const Plan& plan);

/// Calls `visit` for each step that has a kernel, in loops too.
template <class Visit>
void for_each_kernel(const Plan& plan, const Visit& visit) {
    for (const Step& step : plan.steps) step.loop ? for_each_kernel(step.loop->body, visit) : visit(step);
}

}  // namespace vgpu::ir
