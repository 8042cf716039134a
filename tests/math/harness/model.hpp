#pragma once

#include <span>

#include "codegen/routine/routine.hpp"

namespace vgpu::test {

/// How a simulated device behaves, beside what its `target` promises.
struct Model {
    codegen::MathTarget target;
    bool fuses = false;   ///< Whether `multiply_add` does round once.
    bool is_gpu = false;  ///< It flushes denormals, and gives nonsense where a result is unspecified.
};

/// The results of `module.main`.
std::vector<ir::Bits> simulate(const Model& model, const codegen::Module& module,
                               std::span<const ir::Bits> arguments);

}  // namespace vgpu::test
