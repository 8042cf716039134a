#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "backend_cpu/blocks/block_function.hpp"

namespace vgpu::cpu {

/// Saves a function's C source if VGPU_DUMP asks for it, whether or not it will be compiled.
void dump_c_source(const BlockFunction& function);

/// Gives block functions their machine code. A fault leaves them to the interpreter, with one warning in all.
class Jit {
public:
    Jit(const std::string& compiler, std::chrono::milliseconds time_limit);

    /// Takes the code from the disk cache, and says whether it was there.
    bool load(BlockFunction& function) const;

    /// These build the code, and put it in the disk cache as well.
    void compile(BlockFunction& function) const;
    void compile_in_background(const std::shared_ptr<BlockFunction>& function) const;

private:
    class Toolchain;
    std::shared_ptr<Toolchain> toolchain_;  ///< Shared with background tasks, which may outlive this.
};

}  // namespace vgpu::cpu
