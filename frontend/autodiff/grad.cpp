#include "vgpu/grad.hpp"

#include "frontend/array/primitives.hpp"
#include "frontend/autodiff/propagate.hpp"
#include "frontend/complex/pair.hpp"
#include "frontend/ops/elementwise.hpp"
#include "vgpu/complex.hpp"
#include "vgpu/operators.hpp"

namespace vgpu {

using namespace frontend;

std::pair<Array, std::vector<Array>> detail::differentiate(Objective f, const Operands& parameters) {
    Tape tape;
    std::vector<Array> inputs;
    for (const Array& parameter : to_arrays("value_and_grad", parameters)) {
        if (!ir::is_inexact(type_of(parameter))) {
            fail("value_and_grad: parameter {} must be a float array, but its type is {}", inputs.size(),
                 to_string(type_of(parameter)));
        }
        inputs.push_back(in_parts(parameter, [&](const Array& part) { return tape.watch(part); }));
    }
    const std::vector<Array> watched = real_parts(inputs);
    Array value = f(inputs);
    if (value.size() != 1 || !ir::is_float(type_of(value))) {
        fail("value_and_grad: the function must give one float, but it gives {} {}",
             to_string(type_of(value)), to_string(shape_of(value)));
    }
    const Array one = primitive::constant_like(value, 1);
    node_of(one).fault = node_of(value).fault;  // The gradient of a spoiled value is spoiled too.
    std::vector<Array> gradients;
    for (const std::optional<Gradient>& gradient :
         propagate(tape, {{value, {one}}}, std::vector<std::optional<Gradient>>(watched.size()))) {
        gradients.push_back(gradient ? gradient->value
                                     : primitive::constant_like(watched[gradients.size()], 0));
    }
    gradients = from_real_parts(gradients, types_of(inputs));
    for (Array& gradient : gradients) rebind(gradient, conj(gradient));
    return {std::move(value), std::move(gradients)};
}

// No tape records a bitcast, and the compiler drops one that keeps the type.
Array stop_gradient(const Array& a) {
    if (!ir::is_inexact(type_of(a))) return a;
    return in_parts(a, [](const Array& part) {
        return primitive::record({.op = Op::bitcast, .type = type_of(part), .shape = shape_of(part)}, part);
    });
}

}  // namespace vgpu
