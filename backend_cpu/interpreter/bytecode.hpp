#pragma once

#include <cstdint>
#include <vector>

#include "backend_cpu/interpreter/primitives.hpp"
#include "codegen/c/block.hpp"

namespace vgpu::cpu {

enum class Action : std::uint8_t {
    loop,      ///< Runs `loop`.
    constant,  ///< Fills the result with the `type` in `immediate`.
    scalar,    ///< Fills the result with scalar argument `immediate`, of `type`.
    look_up,   ///< Reads buffer `immediate`, of `type`, at the positions in operand 0.
    skip,      ///< Goes on at step `immediate` unless operand 0 is true in some lane.
};

struct BytecodeStep {
    Action action = Action::loop;
    DType type = float32;
    DType position_type = int32;
    Wiring wiring;
    LaneLoop loop = nullptr;
    std::uint64_t immediate = 0;
};

/// Ties a stream to the slot that holds its elements.
struct Port {
    int slot = 0;
    int bytes = 0;  ///< Per element.
};

/// A kernel's body as the interpreter runs it, with every call inlined. Steps name values by slot.
struct Bytecode {
    int slot_count = 0;
    std::vector<Port> inputs;
    std::vector<Port> outputs;        ///< These are all in `registers`.
    std::vector<int> uniforms;        ///< The slots of values that are the same at every point.
    std::vector<int> registers;       ///< The slots that hold the other values in turn.
    std::vector<BytecodeStep> setup;  ///< Computes the uniforms.
    std::vector<BytecodeStep> steps;
};

Bytecode assemble(const codegen::BlockSource& source);

}  // namespace vgpu::cpu
