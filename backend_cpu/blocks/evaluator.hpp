#pragma once

#include <span>

#include "backend_cpu/blocks/job.hpp"
#include "backend_cpu/blocks/step_scalars.hpp"
#include "backend_cpu/blocks/tiling.hpp"

namespace vgpu::cpu {

/// Room for one block's elements of any type.
inline std::byte* new_stream(Scratch& scratch) {
    return scratch.bytes(block_points * sizeof(double) + codegen::stream_slack);
}

/// Runs one of a job's bodies over blocks, on one thread. A stream points straight into its buffer where the
/// elements lie in order there, and is staged in scratch memory otherwise.
class Evaluator {
public:
    Evaluator(const Job& job, Scratch& scratch, std::size_t body = 0);

    /// The body's output streams over a block. They last until the next call.
    std::span<const std::byte* const> values(const Block& block);

    /// Writes the body's values over a block to the accesses of the stores, after all the steps of a repeat.
    /// With `past_cache`, which `finish_stores` must follow, they may go straight to memory.
    void store(const Block& block, bool past_cache);

    /// Takes a block through all the steps of a sweep.
    void sweep(const Block& block, const ir::Sweep& schedule);
    /// For a sequence, between whose calls the scalars, the buffers and their elements may change.
    void start_anew(std::int64_t step);

    /// For a row kernel: the stream behind each `term`, by its buffer.
    void use_terms(std::span<const std::byte* const> terms) { terms_ = terms; }

private:
    /// A stream in scratch memory. It remembers what it holds, since a broadcast or a box often repeats.
    struct Stage {
        std::byte* data = nullptr;
        std::array<Block::Span, max_ndim> spans{};
        std::int64_t first_address = 0;
        ir::Box box;
    };

    int bytes_of(int statement) const { return ir::bytes_of(source_.body.statements[statement].type); }
    /// Whether an input is the same all along a row, as a row's total is.
    bool repeats(std::size_t input) const { return source_.walks[input] == ir::Walk::repeated; }

    /// These fill the streams that `outputs_` points to.
    void compute(const Block& block);
    void compute_past_cache(const Block& block);
    void compute_by_rows(const Block& block);
    bool goes_by_rows(const Block& block) const;
    /// Moves along every stream.
    void advance(std::int64_t points, std::int64_t repeated_points);
    /// Runs all the steps of a repeat but the last, while the block stays in the first-level cache.
    void run_early_steps(const Block& block);
    /// Finds the inputs of a later step, of which some are the outputs of the step before.
    void go_to_step(const Block& block, std::int64_t step, const std::vector<int>& feeds);
    /// The inputs that repeat along a row cover the block `repeated` instead.
    void find_inputs(const Block& block, const Block& repeated);
    const std::byte* addressed(const Block& block, const ir::Statement& statement, Stage& stage,
                               std::int64_t step = 0);
    const std::byte* inside(const Block& block, const ir::Box& box, Stage& stage);
    /// Whether a stage holds a block of this shape. From now on it is taken to.
    bool reuse(Stage& stage, const Block& block);

    const Job& job_;
    Scratch& scratch_;
    const codegen::BlockSource& source_;
    const ir::Repeat* const repeat_ = job_.kernel.as<ir::Repeat>();
    StepScalars scalars_;
    BlockCaller call_;
    std::span<const std::byte* const> terms_;
    std::span<Stage> stages_;
    std::span<const std::byte*> inputs_;
    std::span<std::byte*> staged_outputs_;
    std::span<std::byte*> outputs_;
};

}  // namespace vgpu::cpu
