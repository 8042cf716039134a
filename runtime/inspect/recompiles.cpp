#include "runtime/inspect/recompiles.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/inspect/counters.hpp"
#include "runtime/log.hpp"

namespace vgpu::runtime {
namespace {

/// Well above what the types, ranks and alignments of one expression need.
constexpr int tolerated_in_a_family = 32;
constexpr int tolerated_in_all = 1000;

/// These come and go with types and shapes.
bool is_incidental(ir::Op op) { return op == ir::Op::cast || op == ir::Op::view || op == ir::Op::restride; }

ir::Hash family_of(const ir::Graph& graph) {
    std::array<std::int64_t, ir::op_table.size()> used{};
    for (const ir::Value& value : graph.values) {
        if (!is_incidental(value.op)) used[static_cast<std::size_t>(value.op)] = 1;
    }
    return ir::hash_words(used);
}

std::vector<const ir::Value*> inputs_of(const ir::Graph& graph) {
    std::vector<const ir::Value*> inputs;
    for (const ir::Value& value : graph.values) {
        if (value.op == ir::Op::input) inputs.push_back(&value);
    }
    return inputs;
}

std::vector<ir::Op> arithmetic_of(const ir::Graph& graph) {
    std::vector<ir::Op> ops;
    for (const ir::Value& value : graph.values) {
        if (!value.operands.empty() && !is_incidental(value.op)) ops.push_back(value.op);
    }
    return ops;
}

}  // namespace

std::pair<RecompileWatch::Cause, std::string> RecompileWatch::compare(const ir::Graph& before,
                                                                      const ir::Graph& now) {
    const auto old_ops = arithmetic_of(before);
    const auto new_ops = arithmetic_of(now);
    if (old_ops.size() != new_ops.size()) {
        const std::string_view advice =
            counters().loops_traced == 0
                ? ", or use iterate"
                : ". Give iterate the same body each time, and under a gradient the same number of steps";
        return {Cause::length,
                fmt::format("the expression changes its length, as from {} operations to {}. If it grows "
                            "with each step of a loop, call eval on the state in each step{}",
                            old_ops.size(), new_ops.size(), advice)};
    }
    const std::string rewired =
        "the same operations come in another order each time. Keep one expression, and choose its terms with "
        "scalars or with where";
    if (old_ops != new_ops) return {Cause::wiring, rewired};

    const auto old_inputs = inputs_of(before);
    const auto new_inputs = inputs_of(now);
    const auto [old_input, new_input] =
        std::ranges::mismatch(old_inputs, new_inputs, {}, &ir::Value::type, &ir::Value::type);
    if (old_input != old_inputs.end() && new_input != new_inputs.end()) {
        return {
            Cause::types,
            fmt::format("its arrays change their types, as from {} to {}. Convert them to one with astype",
                        to_string((*old_input)->type), to_string((*new_input)->type))};
    }
    for (int id = 0; id < std::min(before.size(), now.size()); ++id) {
        if (before[id].op != now[id].op || before[id].shape == now[id].shape) continue;
        return {Cause::shapes,
                fmt::format(
                    "its arrays change their shapes, as from {} to {}. Sizes need no new kernel, but another "
                    "rank or another pattern of broadcasting does",
                    to_string(before[id].shape), to_string(now[id].shape))};
    }
    if (!std::ranges::equal(before.values, now.values, {}, &ir::Value::operands, &ir::Value::operands))
        return {Cause::wiring, rewired};
    return {Cause::kept,
            "it changes its slices, its axes or the results that it keeps. Offsets need no new kernel, but "
            "another "
            "pattern of strides or outputs does"};
}

void RecompileWatch::note(const ir::Graph& graph, const std::string& device) {
    if (++count_ == tolerated_in_all) {
        warn(Cause::variety,
             fmt::format("{} evaluations on {} needed new kernels, since their expressions differ. "
                         "VGPU_LOG=debug shows each one",
                         count_, device));
    }
    const ir::Hash key = family_of(graph);
    const auto* known = families_.find(key);
    Family& family = known != nullptr ? **known : *families_.insert(key, std::make_shared<Family>(), 1);
    if (family.count++ > 0) {
        auto [cause, example] = compare(family.last, graph);
        ++family.votes.at(static_cast<std::size_t>(cause));
        family.examples.at(static_cast<std::size_t>(cause)) = std::move(example);
    }
    family.last = graph;
    if (family.count < tolerated_in_a_family) return;
    const auto likeliest = std::ranges::max_element(family.votes) - family.votes.begin();
    warn(static_cast<Cause>(likeliest),
         fmt::format("{} similar evaluations on {} each needed a new kernel, since {}", family.count, device,
                     family.examples.at(likeliest)));
    family = {};
}

void RecompileWatch::warn(Cause cause, const std::string& message) {
    if (std::exchange(warned_.at(static_cast<std::size_t>(cause)), true)) return;
    log_warning(warnings_.emplace_back("the program keeps compiling: " + message));
}

}  // namespace vgpu::runtime
