#include "vgpu/grad.hpp"

#include "frontend/array/primitives.hpp"
#include "frontend/autodiff/propagate.hpp"
#include "frontend/ops/elementwise.hpp"
#include "vgpu/operators.hpp"

namespace vgpu {

using namespace frontend;

std::pair<Array, std::vector<Array>> detail::differentiate(Objective f, const Operands& parameters) {
    Tape tape;
    std::vector<Array> inputs;
    for (const Array& parameter : to_arrays("value_and_grad", parameters)) {
        if (!ir::is_float(type_of(parameter))) {
            fail("value_and_grad: parameter {} must be a float array, but its type is {}", inputs.size(),
                 to_string(type_of(parameter)));
        }
        inputs.push_back(tape.watch(parameter));
    }
    Array value = f(inputs);
    if (value.size() != 1 || !ir::is_float(type_of(value))) {
        fail("value_and_grad: the function must give one float, but it gives {} {}",
             to_string(type_of(value)), to_string(shape_of(value)));
    }
    const Array one = primitive::constant_like(value, 1);
    node_of(one).fault = node_of(value).fault;  // The gradient of a spoiled value is spoiled too.
    std::vector<Array> gradients;
    for (const std::optional<Gradient>& gradient :
         propagate(tape, {{value, {one}}}, std::vector<std::optional<Gradient>>(inputs.size()))) {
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
