#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ir/base/hash.hpp"
#include "ir/base/types.hpp"

namespace vgpu::ir {

struct Parameter {
    std::string name;
    DType type = float32;
};

struct Graph;

/// A kernel that the user wrote, or a function that `compile` traced. The operands of its node are its
/// parameters, in the order below.
struct Custom {
    /// Takes the number of invocations, and the bytes of each parameter.
    using HostFunction = std::function<void(std::int64_t, std::span<const std::span<std::byte>>)>;

    int arrays() const { return outputs + inputs; }
    /// A kernel's buffers start with its inputs, and its parameters with its outputs.
    int buffer_of(int parameter) const { return (parameter + inputs) % arrays(); }

    std::string name;
    std::vector<Parameter> parameters;  ///< The outputs, the inputs, then the scalars.
    int outputs = 0;
    int inputs = 0;
    int group_size = 0;
    std::string glsl;
    HostFunction on_host;  ///< May be empty.
    Hash hash;             ///< Of all the above, but of `on_host` only whether there is one.
    /// Of a traced function, which has only that and the numbers of its outputs and inputs.
    std::shared_ptr<const Graph> graph;
};

}  // namespace vgpu::ir
