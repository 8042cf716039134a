#pragma once

#include <span>

#include "backend_cpu/interpreter/bytecode.hpp"
#include "backend_cpu/machine/memory.hpp"

namespace vgpu::cpu {

/// One thread's registers for one piece of bytecode and its arguments.
class Interpreter {
public:
    Interpreter(const Bytecode& code, std::span<const ir::Bits> scalars,
                std::span<const codegen::BlockBuffer> buffers, Scratch& scratch);

    /// Computes the values that are the same at every point, from the scalars as they are now.
    void compute_uniforms() { execute(code_.setup, chunk_lanes); }

    /// Does what a `codegen::NativeBlock` does.
    void run(std::int64_t count, const std::byte* const* inputs, std::byte* const* outputs);

private:
    void execute(std::span<const BytecodeStep> steps, int count);

    const Bytecode& code_;
    std::span<const ir::Bits> scalars_;
    std::span<const codegen::BlockBuffer> buffers_;
    std::span<ValueLanes> slots_;
};

}  // namespace vgpu::cpu
