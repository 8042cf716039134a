#include "runtime/record/record.hpp"

#include <algorithm>

#include "ir/graph/roster.hpp"
#include "runtime/execute/device.hpp"

namespace vgpu::runtime {
namespace {

/// The pending nodes at which a value evaluates by itself, if it is at the same phase of a loop as the last
/// one that did. Half as many again, any assigned value does; at twice as many, any value.
constexpr std::int64_t backlog_limit = 2048;
/// Somewhat earlier, so that a step's large work is seen before one of its small values reaches the limit.
constexpr std::int64_t first_look = backlog_limit * 7 / 8;

/// A loop on large arrays may pile up more, since each cut costs it a pass over memory. But until the first
/// cut, a GPU has nothing to do.
constexpr std::int64_t large_array = 1 << 20;
constexpr std::int64_t large_allowance = 2;
constexpr std::int64_t longest_row = 1 << 14;

/// A node's count misses the work that a side branch has claimed, such as a slice that is only assigned to.
/// So a share of all that was recorded since the last cut counts too, up to a multiple of the node's count.
constexpr std::int64_t recorded_per_counted = 3;
constexpr std::int64_t greatest_shortfall = 16;

struct Recorder {
    std::uint64_t clock = 0;
    std::uint64_t last_cut = 0;
    std::int64_t phase = 0;  ///< Of the last value that evaluated by itself.
    /// Up to this clock, small values count as a part of work on large arrays.
    std::uint64_t large_until = 0;
};
thread_local constinit Recorder recorder;

std::int64_t backlog_of(const ir::Node& node) {
    const std::int64_t counted = node.backlog.total.load(std::memory_order_relaxed);
    const auto recorded = static_cast<std::int64_t>(recorder.clock - recorder.last_cut);
    return std::clamp(recorded / recorded_per_counted, counted, greatest_shortfall * counted);
}

/// Tells the values of one step apart well enough, and is the same in each step.
std::int64_t phase_of(const ir::Operation& operation) {
    auto phase = static_cast<std::uint64_t>(operation.op) * 16 + static_cast<std::uint64_t>(operation.type);
    for (const std::int64_t extent : operation.shape) phase = phase * 1000003 + extent;
    return static_cast<std::int64_t>(phase);
}

/// To take a slice of a large array is no large work, nor is to assign one of its rows.
bool is_large_work(const ir::Operation& operation) {
    if (ir::is_view(operation.op) || ir::element_count(operation.shape) < large_array) return false;
    std::int64_t reached = 1;
    for (int axis = 0; axis < ir::rank_of(operation.shape); ++axis)
        reached *= operation.map.step[axis] != 0 ? operation.shape[axis] : 1;
    return operation.op != ir::Op::update || reached > longest_row;
}

void relieve(const ir::NodeRef& node, std::int64_t backlog) {
    const ir::Op op = node->operation.op;
    if (is_large_work(node->operation)) recorder.large_until = recorder.clock + backlog_limit;
    const bool is_large = recorder.clock < recorder.large_until;
    if (is_large) backlog /= large_allowance;
    if (backlog <= backlog_limit) return;
    // A view may be far larger than its source, and a loop has no value.
    if (node->open_loop != 0 || ir::has_results(op) || (ir::is_view(op) && backlog < 3 * backlog_limit))
        return;
    const std::int64_t phase = phase_of(node->operation);
    const bool is_state = node->assigned.load(std::memory_order_relaxed);
    if (backlog < 2 * backlog_limit &&
        !(is_state && (phase == recorder.phase || 2 * backlog > 3 * backlog_limit)))
        return;
    recorder.phase = phase;
    recorder.last_cut = recorder.clock;
    Device& device = device_of(*node);
    is_large ? device.evaluate_whole_steps(node) : device.evaluate({&node, 1}, ir::Occasion::overflow);
}

}  // namespace

ir::NodeRef record(const ir::Operation& operation, std::span<ir::Node* const> operands) {
    for (ir::Node* operand : operands) {
        const std::int64_t backlog = backlog_of(*operand);
        if (backlog > first_look) [[unlikely]] {
            relieve(ir::NodeRef(operand), backlog);
        }
    }
    ir::NodeRef node = ir::make_node(operation, operands);
    node->serial = recorder.clock = std::max(recorder.clock, node->serial) + 1;
    ir::enrol(*node);
    return node;
}

void start_cuts_anew() {
    recorder.last_cut = recorder.clock;
    recorder.phase = 0;
    recorder.large_until = 0;
}

void set_fault(ir::Node& node, ir::NodeRef fault) {
    if (node.fault == fault) return;
    const auto lock = device_of(node).lock_graph();
    swap(node.fault, fault);
}

std::uint64_t activity() { return recorder.clock; }
void note_activity() { ++recorder.clock; }

}  // namespace vgpu::runtime
