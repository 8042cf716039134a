#include "vgpu/compile.hpp"

#include <algorithm>
#include <list>

#include "frontend/array/checks.hpp"
#include "frontend/array/primitives.hpp"
#include "frontend/autodiff/tape.hpp"
#include "frontend/complex/pair.hpp"
#include "frontend/devices/device_list.hpp"
#include "frontend/loops/replay.hpp"
#include "ir/graph/custom.hpp"
#include "ir/graph/faults.hpp"
#include "ir/graph/graph.hpp"
#include "runtime/os/mutex.hpp"
#include "runtime/record/record.hpp"
#include "vgpu/operators.hpp"

namespace vgpu {

using namespace frontend;
using detail::Arrays;

namespace detail {

class Recording;

/// Its body has the real parts of the arguments and the results.
struct TracedFunction {
    TracedBody body;
    std::vector<DType> argument_types;
    std::vector<DType> result_types;
};

}  // namespace detail

namespace {

/// A function is traced as the body of a loop is. Its step counts the calls, which makes its draws differ.
detail::TracedFunction trace_function(detail::Callback<Arrays, Arrays&> function, const Arrays& arguments,
                                      ir::Place* place) {
    const OpenLoop::Apart apart;
    const OpenLoop loop(place, 1, std::nullopt);
    TracedBody body{.step = loop.step()};
    for (const Array& a : real_parts(arguments)) body.state.push_back(loop.stand_in(shape_of(a), type_of(a)));
    Arrays stand_ins = from_real_parts(body.state, types_of(arguments));
    const Arrays results = function(stand_ins);
    body.next = real_parts(results);
    for (const Array& result : body.next) {
        check_same_device("compile", body.step, result);
        if (node_of(result).open_loop > body.number())
            fail("compile: the function gives a value from the body of a loop, which has ended");
    }
    vary_missed_draws(loop, body);
    return {std::move(body), types_of(arguments), types_of(results)};
}

}  // namespace

/// What a function does for arguments of one set of shapes and types.
class detail::Recording {
public:
    explicit Recording(TracedFunction traced) : traced_(std::move(traced)), replay_(body_) {
        Arrays outputs = body_.next;
        ir::NodeRef fault;
        for (const Array& a : outputs) fault = ir::merge_faults(fault, node_of(a).fault);
        if (fault) outputs.push_back(Access::wrap(fault));
        for (const Array& a : outputs) placeholders_.push_back(primitive::constant_like(a, 0));
        auto graph = std::make_shared<const ir::Graph>(graph_of(outputs));
        function_ =
            std::make_shared<const ir::Custom>(ir::Custom{.outputs = static_cast<int>(outputs.size()),
                                                          .inputs = static_cast<int>(graph->donated.size()),
                                                          .graph = graph});
    }

    bool takes(const Arrays& arguments, const ir::Place* place) const {
        if (place != place_of(body_.step) ||
            !std::ranges::equal(arguments, traced_.argument_types, {}, type_of))
            return false;
        auto part = body_.state.begin();
        return std::ranges::all_of(arguments, [&](const Array& a) {
            part += is_complex(a) ? 2 : 1;
            return shape_of(a) == shape_of(part[-1]);
        });
    }

    Arrays operator()(const Arrays& arguments) {
        const bool is_real =
            arguments.size() == body_.state.size() && traced_.result_types.size() == body_.next.size();
        return is_real ? call(arguments) : from_real_parts(call(real_parts(arguments)), traced_.result_types);
    }

private:
    Arrays call(const Arrays& arguments) {
        Array call_number =
            draws_ ? primitive::constant(calls_++, int32, {}, place_of(body_.step)) : placeholders_.front();
        const auto is_being_traced = [](const Array& a) {
            return node_of(a).open_loop != 0 || Tape::any_has(a);
        };
        if (OpenLoop::of_this_thread().empty() && std::ranges::none_of(arguments, is_being_traced) &&
            std::ranges::none_of(captures_, is_being_traced))
            return record_call(arguments, call_number);
        // A loop or a tape needs the operations themselves, and records them only once.
        for (const OpenLoop* loop : OpenLoop::of_this_thread()) {
            // Call 0 would otherwise get the steps' own numbers, which later calls have.
            if (draws_) rebind(call_number, loop->varied(~call_number.astype(uint32)).astype(int32));
        }
        return replay_(call_number, arguments);
    }

    /// Its inputs are the arguments, the call's number and the captures.
    ir::Graph graph_of(const Arrays& outputs) {
        ir::Graph graph;
        std::unordered_map<const ir::Node*, int> ids;
        const auto add_input = [&](const ir::Node& node) {
            ids[&node] = graph.add(ir::input(node.operation, static_cast<int>(graph.donated.size())));
            graph.donated.push_back(false);
        };
        for (const Array& a : body_.state) add_input(node_of(a));
        add_input(node_of(body_.step));
        for (ir::Node* node : nodes_behind(outputs, [&](const ir::Node& each) { return body_.has(each); })) {
            draws_ |= node == &node_of(body_.step);
            if (ids.contains(node)) continue;
            if (!body_.has(*node) && node->operation.op != Op::scalar && node->operation.op != Op::iota) {
                add_input(*node);
                captures_.push_back(array_of(*node));
                continue;
            }
            ir::Value value = node->operation;
            if (body_.has(*node)) {
                for (const ir::NodeRef& operand : node->operands())
                    value.operands.push_back(ids.at(operand.get()));
            }
            ir::forget_rule(value);
            ids[node] = graph.add(std::move(value));
        }
        for (const Array& a : outputs) graph.outputs.push_back({ids.at(&node_of(a))});
        return graph;
    }

    Arrays record_call(const Arrays& arguments, const Array& call_number) const {
        std::vector<ir::Node*> operands;
        operands.reserve(function_->arrays());
        for (const Arrays* list : {&placeholders_, &arguments}) {
            for (const Array& a : *list) operands.push_back(&node_of(a));
        }
        operands.push_back(&node_of(call_number));
        for (const Array& a : captures_) operands.push_back(&node_of(a));
        const ir::NodeRef invocation = runtime::record({.op = Op::invoke, .custom = function_}, operands);
        // The planner will see each of its operations.
        invocation->backlog.total += function_->graph->size();
        invocation->backlog.unclaimed += function_->graph->size();

        Arrays results;
        results.reserve(placeholders_.size());
        for (const Array& like : placeholders_) {
            const ir::Operation result =
                ir::result_of(node_of(like).operation, static_cast<int>(results.size()));
            results.push_back(Access::wrap(runtime::record(result, std::array{invocation.get()})));
        }
        if (results.size() == body_.next.size()) return results;
        ir::NodeRef own = share(results.back());
        results.pop_back();
        runtime::set_fault(*own, {});
        const ir::NodeRef fault = ir::merge_faults(invocation->fault, own);
        for (const Array& a : results) runtime::set_fault(node_of(a), fault);
        return results;
    }

    TracedFunction traced_;
    const TracedBody& body_ = traced_.body;
    Replay replay_;
    Arrays placeholders_;  ///< Like the results, and then like the fault if there is one.
    Arrays captures_;
    std::shared_ptr<const ir::Custom> function_;
    bool draws_ = false;
    std::atomic<std::uint32_t> calls_ = 0;
};

struct detail::Recordings {
    runtime::Mutex mutex;
    std::list<Recording> all;
};

std::shared_ptr<detail::Recordings> detail::new_recordings() { return std::make_shared<Recordings>(); }

Arrays detail::call_recorded(Recordings& recordings, Callback<Arrays, Arrays&> function,
                             const Arrays& arguments) {
    for (const Array& a : arguments) check_same_device("compile", arguments.front(), a);
    ir::Place* const place = arguments.empty() ? &current_device() : place_of(arguments.front());
    const auto find = [&](std::list<Recording> newest) {
        const std::scoped_lock lock(recordings.mutex);
        std::list<Recording>& all = recordings.all;
        // Another thread may have traced the same meanwhile, and its draws must not be repeated.
        auto found =
            std::ranges::find_if(all, [&](const Recording& each) { return each.takes(arguments, place); });
        if (found != all.end()) return &*found;
        if (newest.empty()) return static_cast<Recording*>(nullptr);
        all.splice(all.begin(), newest);
        return &all.front();
    };
    if (Recording* const known = find({})) return (*known)(arguments);
    TracedFunction traced = trace_function(function, arguments, place);
    if (traced.body.next.empty()) return {};
    std::list<Recording> newest;
    newest.emplace_back(std::move(traced));
    return (*find(std::move(newest)))(arguments);
}

}  // namespace vgpu
