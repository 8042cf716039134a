#include "vgpu/grad.hpp"

#include "frontend/autodiff/derivatives.hpp"
#include "frontend/autodiff/tape.hpp"
#include "frontend/ops/elementwise.hpp"
#include "vgpu/operators.hpp"

namespace vgpu {

using namespace frontend;

namespace {

/// The gradient of `value` for each of the first `count` entries of a tape, if it depends on that entry.
std::vector<std::optional<Gradient>> propagate(Tape& tape, const Array& value, std::size_t count) {
    std::vector<Tape::Entry> entries = tape.stop();
    std::vector<std::optional<Gradient>> gradients(entries.size());
    const Array seed = primitive::constant_like(value, 1);
    node_of(seed).fault = node_of(value).fault;  // The gradient of a spoiled value is spoiled too.
    if (const auto last = tape.find(value)) gradients[*last].emplace(Gradient{seed});
    // Each entry goes as soon as it is done with, so that the runtime need not keep its values.
    for (; entries.size() > count; entries.pop_back(), gradients.pop_back()) {
        if (!gradients.back()) continue;
        const Tape::Entry& entry = entries.back();
        for (std::size_t k = 0; k < entry.operands.size(); ++k) {
            const auto source = entry.sources[k];
            const auto share = source ? pull_back(entry, k, *gradients.back()) : std::nullopt;
            if (!share) continue;
            std::optional<Gradient>& total = gradients[*source];
            total.emplace(total ? *total + *share : *share);
        }
    }
    return gradients;
}

}  // namespace

std::pair<Array, std::vector<Array>> detail::differentiate(Objective f, const Operands& parameters) {
    // Each parameter gets a node of its own, to tell it from other uses of the same array.
    std::vector<Array> inputs;
    for (const Array& parameter : to_arrays("value_and_grad", parameters)) {
        if (!ir::is_float(type_of(parameter))) {
            fail("value_and_grad: parameter {} must be a float array, but its type is {}", inputs.size(),
                 to_string(type_of(parameter)));
        }
        inputs.push_back(
            primitive::view(parameter, shape_of(parameter), ir::AxisMap::identity(parameter.ndim())));
    }
    Tape tape;
    for (const Array& input : inputs) tape.watch(input);
    Array value = f(inputs);
    if (value.size() != 1 || !ir::is_float(type_of(value))) {
        fail("value_and_grad: the function must give one float, but it gives {} {}",
             to_string(type_of(value)), to_string(shape_of(value)));
    }
    std::vector<Array> gradients;
    for (const std::optional<Gradient>& gradient : propagate(tape, value, inputs.size())) {
        gradients.push_back(gradient ? gradient->value
                                     : primitive::constant_like(inputs[gradients.size()], 0));
    }
    return {std::move(value), std::move(gradients)};
}

// No tape records a bitcast, and the compiler drops one that keeps the type.
Array stop_gradient(const Array& a) {
    if (!ir::is_float(type_of(a))) return a;
    return primitive::record({.op = Op::bitcast, .type = type_of(a), .shape = shape_of(a)}, a);
}

}  // namespace vgpu
