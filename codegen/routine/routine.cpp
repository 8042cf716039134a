#include "codegen/routine/routine.hpp"

namespace vgpu::codegen {

std::vector<int> count_uses(const Routine& routine) {
    std::vector<int> uses(routine.code.size());
    for (const Instruction& instruction : routine.code) {
        for (const int operand : instruction.operands) ++uses[operand];
    }
    for (const int result : routine.results) ++uses[result];
    return uses;
}

std::int64_t inlined_length(const Module& module, const Instruction& instruction) {
    return instruction.prim == Prim::call ? inlined_length(module, module.helpers[instruction.immediate]) : 1;
}

std::int64_t inlined_length(const Module& module, const Routine& routine) {
    std::int64_t length = 0;
    for (const Instruction& instruction : routine.code) length += inlined_length(module, instruction);
    return length;
}

}  // namespace vgpu::codegen
