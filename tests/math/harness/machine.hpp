#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "arguments.hpp"
#include "ir/graph/ops.hpp"

namespace vgpu::test {

using ir::Op;

/// An op to apply to the arguments, and the type of its result.
struct Call {
    Op op;
    DType result;
};

inline Call call_of(Op op, DType type) {
    return {op, ir::info(op).rule == ir::TypeRule::predicate ? bool_ : type};
}

/// Something that computes elementwise ops.
struct Machine {
    std::string name;
    bool flushes_denormals = false;
    /// The results of each call.
    std::function<std::vector<Column>(const std::vector<Call>&, const Arguments&)> run;
};

/// The default device, through the public interface.
Machine default_machine();

/// A simulated device that takes every liberty that `Prim` allows it. Software drivers divide exactly and
/// keep denormals, so only a model can show, without a GPU, that the formulas do not depend on that.
Machine model_machine(std::string_view name);

/// The model that VGPU_TEST_MODEL names, or else the default device.
const Machine& machine();

}  // namespace vgpu::test
