#include "backend_cpu/interpreter/interpreter.hpp"

#include <algorithm>
#include <cstring>

#include "backend_cpu/blocks/element_types.hpp"

namespace vgpu::cpu {
namespace {

/// Enough lanes to hide the cost of choosing a loop, and few enough for the first-level cache.
constexpr int register_lanes = 256;

void fill_chunk(std::byte* chunk, DType type, ir::Bits bits) {
    with_word_type(ir::bytes_of(type), [&]<class Word>(Word) {
        std::fill_n(elements<Word>(chunk), chunk_lanes, static_cast<Word>(bits));
    });
}

/// Each step streams through one or two arrays only, so the CPU would otherwise wait for each in turn.
void prefetch(const std::byte* stream, std::int64_t first, int bytes) {
    for (int offset = 0; offset < register_lanes * bytes; offset += cache_line)
        __builtin_prefetch(stream + first * bytes + offset);
}

}  // namespace

Interpreter::Interpreter(const Bytecode& code, std::span<const ir::Bits> scalars,
                         std::span<const codegen::BlockBuffer> buffers, Scratch& scratch)
    : code_(code), scalars_(scalars), buffers_(buffers), slots_(scratch.array<ValueLanes>(code.slot_count)) {
    for (const int slot : code.uniforms) slots_[slot] = {scratch.bytes(chunk_lanes * sizeof(double)), 0};
    // The extra line keeps registers from competing for the same sets of the cache.
    for (const int slot : code.registers)
        slots_[slot].data = scratch.bytes(register_lanes * sizeof(double) + cache_line);
    compute_uniforms();
}

void Interpreter::run(std::int64_t count, const std::byte* const* inputs, std::byte* const* outputs) {
    for (std::int64_t first = 0; first < count; first += register_lanes) {
        const auto lanes = static_cast<int>(std::min<std::int64_t>(count - first, register_lanes));
        const bool more = first + lanes < count;
        for (std::size_t k = 0; k < code_.inputs.size(); ++k) {
            const auto [slot, bytes] = code_.inputs[k];
            slots_[slot].data = const_cast<std::byte*>(inputs[k]) + first * bytes;  // No step writes to it.
            if (more) prefetch(inputs[k], first + lanes, bytes);
        }
        execute(code_.steps, lanes);
        for (std::size_t k = 0; k < code_.outputs.size(); ++k) {
            const auto [slot, bytes] = code_.outputs[k];
            std::memcpy(outputs[k] + first * bytes, slots_[slot].data,
                        static_cast<std::size_t>(lanes) * bytes);
            if (more) prefetch(outputs[k], first + lanes, bytes);
        }
    }
}

void Interpreter::execute(std::span<const BytecodeStep> steps, int count) {
    for (std::size_t next = 0; next < steps.size();) {
        const BytecodeStep& step = steps[next++];
        std::byte* const result = slots_[step.wiring.result].data;
        const ValueLanes& operand = slots_[step.wiring.operands[0]];
        switch (step.action) {
            case Action::loop: step.loop(slots_.data(), step.wiring, count); break;
            case Action::constant: fill_chunk(result, step.type, step.immediate); break;
            case Action::scalar: fill_chunk(result, step.type, scalars_[step.immediate]); break;
            case Action::look_up:
                look_up(buffers_[step.immediate], step.type, operand.data, step.position_type, result, count);
                break;
            case Action::skip:
                if (!any_lane(operand.data, operand.position_mask == 0 ? 1 : count)) next = step.immediate;
                break;
        }
    }
}

}  // namespace vgpu::cpu
