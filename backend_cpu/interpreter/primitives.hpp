#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "codegen/c/block.hpp"
#include "codegen/routine/routine.hpp"

namespace vgpu::cpu {

/// The interpreter's loops work on whole chunks of this many lanes.
inline constexpr int chunk_lanes = 32;
static_assert(chunk_lanes * sizeof(double) <= codegen::stream_slack);

/// In a register a bool is a uint32 with every bit set or clear, which vector instructions make and take.
constexpr DType register_type(DType type) { return type == bool_ ? uint32 : codegen::transfer_type(type); }

/// Where a value's lanes are.
struct ValueLanes {
    std::byte* data = nullptr;
    /// Masks a chunk's position. It is 0 for a value that is the same at every point and has only one chunk.
    std::int64_t position_mask = -1;
};

/// Which `ValueLanes` a loop writes and reads.
struct Wiring {
    int result = 0;
    std::array<int, 3> operands{};
};

/// Computes `count` lanes, rounded up to whole chunks. The result must not be one of the operands.
using LaneLoop = void (*)(const ValueLanes* values, const Wiring& wiring, int count);

/// The loop of an arithmetic instruction. `operand` is the type of its first operand.
LaneLoop loop_for(codegen::Prim prim, DType result, DType operand);

/// The loops between elements of a type narrower than 32 bits and its register type.
LaneLoop widening_loop(DType type);
LaneLoop narrowing_loop(DType type);

/// Reads elements of `type` at clamped positions, without widening them.
void look_up(const codegen::BlockBuffer& table, DType type, const std::byte* positions, DType position_type,
             std::byte* result, int count);

bool any_lane(const std::byte* bools, int count);

}  // namespace vgpu::cpu
