#include "runtime/execute/device.hpp"

#include <algorithm>
#include <cstring>

#include "ir/base/errors.hpp"
#include "ir/graph/custom.hpp"
#include "ir/graph/faults.hpp"
#include "ir/graph/roster.hpp"
#include "ir/plan/fallback.hpp"
#include "ir/plan/split.hpp"
#include "runtime/execute/device_state.hpp"
#include "runtime/inspect/counters.hpp"
#include "runtime/inspect/names.hpp"
#include "runtime/inspect/show.hpp"
#include "runtime/log.hpp"
#include "runtime/long_work.hpp"
#include "runtime/record/record.hpp"
#include "runtime/settings.hpp"

namespace vgpu::runtime {
namespace {

/// Whether a graph, or a function that it calls, has a custom kernel that passes a test.
bool has_custom_kernel(const ir::Graph& graph, bool (*test)(const ir::Custom&)) {
    return std::ranges::any_of(graph.values, [&](const ir::Value& value) {
        return value.custom &&
               (value.custom->graph ? has_custom_kernel(*value.custom->graph, test) : test(*value.custom));
    });
}

/// The user's CPU function may throw in the middle of a plan, and the inputs must survive that.
void plan_on(Executor& executor, Evaluation& evaluation) {
    const ir::Limits& limits = executor.backend().limits();
    ir::Graph& graph = evaluation.graph;
    if (!limits.gpu && has_custom_kernel(graph, [](const ir::Custom& /*any*/) { return true; }))
        graph.donated.assign(graph.donated.size(), false);
    evaluation.executor = &executor;
    evaluation.plan = ir::make_plan(graph, limits);
}

bool is_only_glsl(const ir::Custom& kernel) { return !kernel.on_host; }

void require_cpu_functions(const Evaluation& evaluation) {
    ir::for_each_kernel(evaluation.plan, [&](const ir::Step& step) {
        const auto* const code = step.kernel.as<ir::UserCode>();
        if (code == nullptr || code->custom->on_host) return;
        fail("{}: the kernel has no cpu function, but must run on the CPU, since {}", code->custom->name,
             evaluation.fallback_reason);
    });
}

}  // namespace

void Device::State::add_roots(std::span<const ir::NodeRef> wanted) {
    for (const ir::NodeRef& node : wanted) {
        ensure(node->open_loop == 0, "a loop's state was evaluated while the loop was being traced");
        // The fault goes first, so that the trace can tell which of its references die with the evaluation.
        if (node->fault && !node->fault->storage) roots.push_back(node->fault.get());
        if (!node->storage) roots.push_back(node.get());
    }
}

std::vector<ir::NodeRef> Device::State::add_relief(ir::Occasion occasion) {
    std::vector<ir::NodeRef> relief;
    // More roots may store more for the sake of work that stays pending.
    for (std::vector<ir::NodeRef> more; !(more = retention.find_relief(place, trace.required())).empty();) {
        add_roots(more);
        std::ranges::move(more, std::back_inserter(relief));
        trace.flatten(roots, occasion);
    }
    return relief;
}

std::vector<ir::NodeRef> Device::State::add_watchers() {
    std::vector<ir::NodeRef> watchers = find_watchers(place, trace.required());
    add_roots(watchers);
    if (!watchers.empty()) trace.flatten(roots, ir::Occasion::overflow);
    return watchers;
}

std::vector<ir::NodeRef> Device::State::ends_of_whole_steps(const ir::NodeRef& node) {
    std::vector<ir::NodeRef> ends = step_ends.find(trace);
    if (!ends.empty()) return ends;
    std::vector<ir::NodeRef> watchers = add_watchers();
    std::ranges::move(add_relief(ir::Occasion::overflow), std::back_inserter(watchers));
    if (!watchers.empty()) ends = step_ends.find(trace);
    if (!ends.empty()) return ends;
    watchers.push_back(node);
    return watchers;
}

void Device::State::evaluate(std::span<const ir::NodeRef> wanted, ir::Occasion occasion) {
    if (!flatten(wanted, occasion)) return;
    // A long trace needs no evidence from others, so one that has a plan has been found to be no tiny work.
    constexpr int long_trace = 512;
    const bool is_new = trace.has_parts() && !has_plan();
    if ((is_new || trace.size() < long_trace) && evaluate_on_host(wanted, occasion, Evidence::needed)) return;
    if (is_new && start_on_host(occasion) && !flatten(wanted, occasion)) return;
    constexpr std::size_t most_stored_alone = 16;
    const bool is_watched = occasion == ir::Occasion::overflow && trace.required().size() > most_stored_alone;
    const auto watchers = is_watched ? add_watchers() : std::vector<ir::NodeRef>();
    ir::Parts parts = ir::split_around_cpu_work(trace, executor.backend().limits());
    if (parts.empty()) return evaluate_trace(occasion);
    for (std::vector<ir::NodeRef>& part : parts) {
        if (flatten(part, occasion)) evaluate_trace(occasion);
        part.clear();  // So that later parts may overwrite its arrays.
    }
}

bool Device::State::flatten(std::span<const ir::NodeRef> wanted, ir::Occasion occasion) {
    roots.clear();
    add_roots(wanted);
    if (!roots.empty()) trace.flatten(roots, occasion);
    return !roots.empty();
}

void Device::State::evaluate_trace(ir::Occasion occasion) {
    const auto relief =
        retention.is_due(trace.required_bytes()) ? add_relief(occasion) : std::vector<ir::NodeRef>();
    Match match = find_or_prepare();
    const Origin origin{std::move(match.evaluation), names_in(trace)};
    const Evaluation* evaluation = origin.evaluation.get();
    if (evaluation->executor == &executor) {
        ++evaluations;
    } else {
        ++(evaluation->fallback_reason.empty() ? glsl_evaluations : fallbacks[evaluation->fallback_reason]);
    }

    // A frame that outlived a failure would keep its inputs from being overwritten, and their memory in use.
    const std::unique_ptr<Frame, void (*)(Frame*)> release(&frame, [](Frame* used) { used->clear(); });
    for (const ir::Node* input : trace.inputs())
        frame.push_back(std::static_pointer_cast<Buffer>(input->storage));
    run(origin, match.indices);
    deliver(origin);
}

void Device::State::run(const Origin& origin, const ir::Indices& indices) {
    if (std::ranges::any_of(frame, &Buffer::spoiled))
        fail("this array was lost when an earlier evaluation of it failed half way: compute it again");
    const Evaluation& evaluation = *origin.evaluation;
    const ir::Plan& steps = plan_to_run(origin);
    for (const int input : evaluation.changing_inputs)
        frame[input] = evaluation.executor->resized(*frame[input], steps.buffer_bytes[input]);
    try {
        evaluation.executor->run(steps, evaluation.programs, frame, trace.scalars(), indices);
    } catch (...) {
        // Kernels run only on a complete frame. To run them again on what they overwrote would be wrong.
        if (frame.size() == steps.buffer_bytes.size()) {
            for (std::size_t k = 0; k < trace.inputs().size(); ++k) {
                if (evaluation.graph.donated[k]) buffer_of(*trace.inputs()[k]).spoiled = true;
            }
        }
        throw;
    }
}

std::shared_ptr<Evaluation> Device::State::plan(ir::Graph graph) {
    auto evaluation =
        std::make_shared<Evaluation>(Evaluation{.graph = std::move(graph), .order = trace.order()});
    State& first =
        glsl_device != nullptr && has_custom_kernel(evaluation->graph, is_only_glsl) ? *glsl_device : *this;
    evaluation->device = first.name;
    plan_on(first.executor, *evaluation);
    if (auto reason = ir::find_fallback_reason(evaluation->plan, first.executor.backend().limits())) {
        evaluation->fallback_reason = std::move(*reason);
        plan_on(*first.fallback, *evaluation);
    }
    ir::for_each_kernel(evaluation->plan, [&](const ir::Step& /*step*/) { ++evaluation->kernels; });
    for (const ir::Value& value : evaluation->graph.values) {
        if (value.op == ir::Op::input && value.motion.any())
            evaluation->changing_inputs.push_back(value.slot);
    }
    return evaluation;
}

void Device::State::prepare(const std::shared_ptr<Evaluation>& evaluation, bool fast) {
    if (!evaluation->fallback_reason.empty()) require_cpu_functions(*evaluation);
    if (!evaluation->fallback_reason.empty() && !fallbacks.contains(evaluation->fallback_reason)) {
        log_info(fmt::format("work for {} moves to the CPU, since {}", name, evaluation->fallback_reason));
    }
    if (logs_debug()) log_debug("a new plan. " + show_plan({evaluation, names_in(trace)}));
    evaluation->programs = evaluation->executor->prepare(evaluation->plan, fast);
    if (evaluation->programs.new_kernels > 0) recompiles.note(evaluation->graph, name);
    ++plans_made;
}

Match Device::State::find_or_prepare() {
    const bool fast = fast_math();
    // A plan takes the scalars that are equal in all steps of a plain loop for constants. When they turn out
    // not to be, it gets a second try, and then one that assumes nothing.
    constexpr int hopeful_tries = 2;
    for (int tries = 0;; ++tries) {
        const int variant = 2 * tries + (fast ? 1 : 0);
        const ir::Hash key = key_of(variant);
        const Match* const known = plans.find(key);
        Match match =
            known != nullptr
                ? *known
                : plans.add(key, graph_of_trace(tries < hopeful_tries), variant,
                            {.plan = [&](ir::Graph graph) { return plan(std::move(graph)); },
                             .prepare = [&](const auto& evaluation) { prepare(evaluation, fast); }});
        if (!ir::accepts(match.evaluation->plan, trace.scalars())) continue;
        if (known != nullptr)
            counters().memory_hits.fetch_add(match.evaluation->kernels, std::memory_order_relaxed);
        return match;
    }
}

ir::Graph Device::State::graph_of_trace(bool with_scalars) const {
    ir::Graph graph = trace.graph();
    if (with_scalars) graph.traced_scalars.assign(trace.scalars().begin(), trace.scalars().end());
    return graph;
}

const ir::Plan& Device::State::plan_to_run(const Origin& origin) {
    if (!origin.names || !profiling()) return origin.evaluation->plan;
    const ir::Hash key = hash_of(origin);
    if (const auto* known = named_plans.find(key)) return known->second;
    return named_plans.insert(key, {origin, named_plan(origin)}, PlanCache::weight_of(*origin.evaluation))
        .second;
}

void Device::State::deliver(const Origin& origin) {
    const auto& evaluation = origin.evaluation;
    trace.mark_computed();
    // Results come in the order of the trace, so a node that this frees has had its turn.
    const std::vector<ir::Result>& results = evaluation->plan.results;
    for (auto result = results.begin(); result != results.end();) {
        const int target = result->target;
        const auto take = [&] {
            const std::shared_ptr<Buffer>& buffer = frame[result++->buffer];
            // A plan without steps only gives the data a new shape.
            if (evaluation->kernels > 0) buffer->origin = {evaluation, origin.names, target};
            return buffer;
        };
        ir::Node& node = trace.node(target);
        if (!ir::has_results(node.operation.op)) {
            ir::set_storage(node, take());
            continue;
        }
        auto loop = std::make_shared<ir::LoopStorage>();
        while (result != results.end() && result->target == target) loop->states.push_back(take());
        ir::set_storage(node, std::move(loop));
    }
}

Origin Device::State::inspect(std::span<const ir::NodeRef> nodes) {
    const auto lock = lock_graph();
    std::vector<ir::Node*> wanted;
    for (const ir::NodeRef& node : nodes) {
        if (node->open_loop != 0)
            fail("inspect: this array depends on the state of a loop that is being traced");
        wanted.push_back(node.get());
    }
    trace.flatten(wanted, ir::Occasion::request);
    if (std::ranges::all_of(wanted, [](const ir::Node* node) { return node->storage != nullptr; }))
        return with_name(buffer_of(*wanted.front()).origin, wanted.front()->name);
    const auto evaluation = plan(graph_of_trace(true));
    if (!evaluation->fallback_reason.empty() &&
        !ir::split_around_cpu_work(trace, executor.backend().limits()).empty())
        evaluation->fallback_reason += " (shown whole, though only the parts that need it will move)";
    return {evaluation, names_in(trace)};
}

Device::Device(std::string name, std::unique_ptr<Backend> backend, Device* fallback)
    : state_(std::make_unique<State>(*this, std::move(name), std::move(backend),
                                     fallback != nullptr ? &fallback->state_->executor : nullptr)) {}

Device::~Device() = default;

const std::string& Device::name() const { return state_->name; }
std::string Device::description() const { return state_->executor.backend().description(); }
const ir::Limits& Device::limits() const { return state_->executor.backend().limits(); }

void Device::leave_glsl_to(Device& gpu) {
    const std::scoped_lock lock(state_->mutex);
    state_->glsl_device = gpu.state_.get();
}

ir::NodeRef Device::upload(const Shape& shape, DType type, std::span<const std::byte> data,
                           std::optional<ValueRange> range) {
    make_room(std::ssize(data));
    const ir::Limits& limits = state_->executor.backend().limits();
    const bool usable = std::ssize(data) <= limits.array_bytes() && (type != float64 || limits.has_float64);
    auto buffer = (usable ? state_->executor : *state_->fallback).upload(data);
    buffer->range = std::move(range);
    return ir::make_stored(ir::input_of(shape, type), this, std::move(buffer));
}

std::optional<ValueRange> Device::known_range(const ir::NodeRef& node) {
    const std::scoped_lock lock(state_->mutex);
    return node->operation.op == ir::Op::input ? buffer_of(*node).range : std::nullopt;
}

void Device::evaluate(std::span<const ir::NodeRef> roots, ir::Occasion occasion) {
    announce_long_work();
    const auto lock = state_->lock_graph();
    if (occasion == ir::Occasion::request) start_cuts_anew();
    state_->evaluate(roots, occasion);
}

void Device::evaluate_whole_steps(const ir::NodeRef& node) {
    announce_long_work();
    const auto lock = state_->lock_graph();
    if (!state_->flatten({&node, 1}, ir::Occasion::overflow)) return;
    state_->evaluate(state_->ends_of_whole_steps(node), ir::Occasion::overflow);
    ir::bound_backlogs(state_->place);
}

void Device::read(const ir::NodeRef& node, std::span<std::byte> data) {
    if (node->is_element && !node->fault && !data.empty())
        return void(std::memcpy(data.data(), &node->operation.bits, data.size()));
    announce_long_work();
    const auto lock = state_->lock_graph();
    if (!node->storage) start_cuts_anew();
    state_->evaluate({&node, 1}, ir::Occasion::request);
    if (node->fault) {
        ir::Bits fault = 0;
        state_->download(*node->fault, std::as_writable_bytes(std::span(&fault, 1)));
        if (fault != 0) fail("{}", ir::describe_fault(fault));
    }
    state_->download(*node, data);
}

void Device::synchronize() {
    announce_long_work();
    state_->executor.synchronize();
}

void Device::make_room(std::int64_t new_bytes) {
    const auto lock = lock_graph();
    if (state_->retention.is_due(new_bytes))
        state_->evaluate(state_->retention.find_relief(*this, {}), ir::Occasion::request);
}

std::unique_lock<GuardedMutex> Device::lock_graph() { return state_->lock_graph(); }

void Device::set_name(const ir::NodeRef& node, std::string_view name) {
    const std::scoped_lock lock(state_->mutex);
    node->name = name.empty() ? nullptr : std::make_shared<const std::string>(name);
}

void Device::with_executor(const std::function<void(Executor&)>& use) {
    const auto lock = state_->lock_graph();
    use(state_->executor);
}

std::string Device::glsl(std::span<const ir::NodeRef> nodes) {
    return show_glsl(state_->inspect(nodes), state_->executor.backend());
}
std::string Device::c_source(std::span<const ir::NodeRef> nodes) { return show_c(state_->inspect(nodes)); }
std::string Device::graphviz(std::span<const ir::NodeRef> nodes) {
    return show_graph(state_->inspect(nodes));
}
std::string Device::explain(std::span<const ir::NodeRef> nodes) { return show_plan(state_->inspect(nodes)); }

std::string Device::report() {
    const std::scoped_lock lock(state_->mutex);
    std::string text = fmt::format("{}: {}\n  evaluations: {}\n", name(), description(), state_->evaluations);
    for (const auto& [reason, count] : state_->fallbacks)
        text += fmt::format("  evaluations that fell back to the cpu, since {}: {}\n", reason, count);
    if (state_->glsl_device != nullptr) {
        text += fmt::format("  evaluations on {}, for kernels without a cpu function: {}\n",
                            state_->glsl_device->name, state_->glsl_evaluations);
    }
    if (state_->unplanned_evaluations > 0)
        text += fmt::format("  evaluations of tiny work on the host, with no plan: {}\n",
                            state_->unplanned_evaluations.load());
    text += fmt::format("  plans: {}\n", state_->plans_made);
    for (const std::string& warning : state_->recompiles.warnings()) text += fmt::format("  {}\n", warning);
    return text;
}

Profile Device::profile() { return state_->executor.profile(); }

}  // namespace vgpu::runtime
