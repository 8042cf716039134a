#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <span>

#include "backend_cpu/interpreter/interpreter.hpp"
#include "codegen/c/block.hpp"

namespace vgpu::cpu {

/// A kernel's body in its two tiers, which give the same bits: bytecode from the start, machine code later.
class BlockFunction {
public:
    explicit BlockFunction(codegen::BlockSource source)
        : source_(std::move(source)), bytecode_(assemble(source_)) {}

    const codegen::BlockSource& source() const { return source_; }
    const Bytecode& bytecode() const { return bytecode_; }

    /// Null until there is machine code.
    codegen::NativeBlock native() const { return native_.load(std::memory_order_acquire); }

    /// May be called once, even while the function runs. `library` keeps the code loaded.
    void set_native(codegen::NativeBlock code, std::shared_ptr<void> library) {
        library_ = std::move(library);
        native_.store(code, std::memory_order_release);
    }

private:
    codegen::BlockSource source_;
    Bytecode bytecode_;
    std::shared_ptr<void> library_;
    std::atomic<codegen::NativeBlock> native_ = nullptr;
};

/// Calls a block function on one thread with fixed arguments, in the best tier that it has at each call.
class BlockCaller {
public:
    BlockCaller(const BlockFunction& function, std::span<const ir::Bits> scalars,
                std::span<const codegen::BlockBuffer> buffers, Scratch& scratch)
        : function_(function), scalars_(scalars), buffers_(buffers), scratch_(scratch) {}

    /// Computes `count` points. Each input must be followed by `codegen::stream_slack` readable bytes.
    void operator()(std::int64_t count, const std::byte* const* inputs, std::byte* const* outputs,
                    bool past_cache = false) {
        if (const codegen::NativeBlock native = function_.native()) {
            return native(count, inputs, scalars_.data(), buffers_.data(), outputs, past_cache ? 1 : 0, 0);
        }
        if (!interpreter_) interpreter_.emplace(function_.bytecode(), scalars_, buffers_, scratch_);
        interpreter_->run(count, inputs, outputs);
    }

    bool is_native() const { return function_.native() != nullptr; }

    /// Computes points of one row, with one vector of each input that repeats along it. Needs `is_native`.
    void one_row(std::int64_t count, const std::byte* const* inputs, std::byte* const* outputs) {
        function_.native()(count, inputs, scalars_.data(), buffers_.data(), outputs, 0, 1);
    }

    /// Must follow any change to the scalars.
    void reread_scalars() {
        if (interpreter_ && !is_native()) interpreter_->compute_uniforms();
    }

private:
    const BlockFunction& function_;
    std::span<const ir::Bits> scalars_;
    std::span<const codegen::BlockBuffer> buffers_;
    Scratch& scratch_;
    std::optional<Interpreter> interpreter_;
};

}  // namespace vgpu::cpu
