#pragma once

#include <map>

#include "ir/graph/trace.hpp"
#include "runtime/execute/device.hpp"
#include "runtime/execute/plan_cache.hpp"
#include "runtime/host/short_totals.hpp"
#include "runtime/host/survey.hpp"
#include "runtime/host/unplanned.hpp"
#include "runtime/inspect/recompiles.hpp"
#include "runtime/record/record.hpp"
#include "runtime/record/retention.hpp"
#include "runtime/record/step_ends.hpp"
#include "runtime/settings.hpp"

namespace vgpu::runtime {

struct Device::State {
    State(const ir::Place& device, std::string device_name, std::unique_ptr<Backend> backend, Executor* cpu)
        : place(device), name(std::move(device_name)), executor(std::move(backend)), fallback(cpu) {}

    std::unique_lock<GuardedMutex> lock_graph() {
        note_activity();
        return std::unique_lock(mutex);
    }
    bool can_fold() const { return host.calculator && !mutex.is_held(); }
    void evaluate(std::span<const ir::NodeRef> wanted, ir::Occasion occasion);
    /// Makes the trace of those that are pending, and says whether any is.
    bool flatten(std::span<const ir::NodeRef> wanted, ir::Occasion occasion);
    /// Runs the trace of `wanted` with no plan if it is tiny work, and says so. Otherwise it leaves their
    /// trace.
    bool evaluate_on_host(std::span<const ir::NodeRef> wanted, ir::Occasion occasion, Evidence evidence);
    /// Does that for the small writes that the trace starts with. Says whether the trace must be made again.
    bool start_on_host(ir::Occasion occasion);
    /// Runs the trace as one plan, on one device.
    void evaluate_trace(ir::Occasion occasion);
    void add_roots(std::span<const ir::NodeRef> wanted);
    /// Adds the roots that keep retained arrays within their budget, and gives them to be held meanwhile.
    std::vector<ir::NodeRef> add_relief(ir::Occasion occasion);
    /// The same for what watches a loop. That needs a value of each step, which hides the loop unless the
    /// watcher is a part of it.
    std::vector<ir::NodeRef> add_watchers();
    std::shared_ptr<Evaluation> plan(ir::Graph graph);
    void prepare(const std::shared_ptr<Evaluation>& evaluation, bool fast);
    ir::Graph graph_of_trace(bool with_scalars) const;
    Match find_or_prepare();
    bool has_plan() { return plans.find(key_of(fast_math() ? 1 : 0)) != nullptr; }
    ir::Hash key_of(int variant) const { return {trace.key().low, trace.key().high + variant}; }
    /// What to evaluate for the sake of the node whose trace is at hand.
    std::vector<ir::NodeRef> ends_of_whole_steps(const ir::NodeRef& node);
    /// While kernels are timed, the plan that runs has the names to list them under.
    const ir::Plan& plan_to_run(const Origin& origin);
    void run(const Origin& origin, const ir::Indices& indices);
    void deliver(const Origin& origin);
    void download(const ir::Node& node, std::span<std::byte> data) const {
        buffer_of(node).holder().download(buffer_of(node), data);
    }
    /// What evaluating a node would do, or did.
    Origin inspect(std::span<const ir::NodeRef> nodes);

    const ir::Place& place;
    const std::string name;
    Executor executor;
    Executor* const fallback;

    /// Guards all below, and the operands and storage of this device's nodes.
    GuardedMutex mutex;
    State* glsl_device = nullptr;
    PlanCache plans;
    LruCache<std::pair<Origin, ir::Plan>> named_plans{PlanCache::capacity};
    RecompileWatch recompiles;
    RetentionWatch retention;
    StepEnds step_ends;
    Host host{fallback != nullptr ? *fallback : executor, fallback != nullptr};
    UnplannedEvaluator unplanned{host};
    ShortTotals short_totals{host};
    /// After a loop over elements was cut, the arrays that are still pending would keep all later elements
    /// from being folded. So many of them may be evaluated as they are indexed.
    int catch_ups = 0;
    std::atomic<std::int64_t> unplanned_evaluations = 0;
    std::int64_t evaluations = 0;
    std::int64_t glsl_evaluations = 0;  ///< Those that were left to `glsl_device`.
    std::int64_t plans_made = 0;
    std::map<std::string, std::int64_t> fallbacks;  ///< Evaluations by reason.

    // Kept between evaluations to spare allocations.
    ir::Trace trace;
    std::vector<ir::Node*> roots;
    Frame frame;
};

}  // namespace vgpu::runtime
