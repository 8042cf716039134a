#include "codegen/gpu/parts/guards.hpp"

#include <algorithm>
#include <functional>

namespace vgpu::codegen::gpu {
namespace {

/// A branch keeps a driver from interleaving the lanes' instructions, which less work would not repay.
constexpr std::int64_t least_guarded_length = 128;

/// The instructions that nothing needs but one use of `value`.
std::vector<int> work_only_for(const Routine& routine, const std::vector<int>& uses, int value) {
    std::vector<int> work;
    std::map<int, int, std::greater<>> uses_within{{value, 1}};
    for (const auto& [index, count] : uses_within) {
        if (index < routine.parameter_count || count < uses[index]) continue;
        work.push_back(index);
        for (const int operand : routine.code[index].operands) ++uses_within[operand];
    }
    std::ranges::reverse(work);
    return work;
}

std::vector<Guard> possible_guards(const Routine& routine, const std::vector<int>& uses, int reader) {
    const Instruction& instruction = routine.code[reader];
    const std::vector<int>& x = instruction.operands;
    const auto work = [&](int k) { return work_only_for(routine, uses, x[k]); };
    if (instruction.prim == Prim::select) return {{x[0], true, work(1)}, {x[0], false, work(2)}};
    if (instruction.prim == Prim::bit_and && instruction.type == bool_)
        return {{x[1], true, work(0)}, {x[0], true, work(1)}};
    return {};
}

}  // namespace

std::map<int, Guard> find_guards(const Module& module, const Routine& routine) {
    const std::vector<int> uses = count_uses(routine);
    const auto length = [&](const Guard& guard) {
        std::int64_t sum = 0;
        for (const int index : guard.work) sum += inlined_length(module, routine.code[index]);
        return sum;
    };
    std::map<int, Guard> guards;
    std::vector<bool> is_guarded(routine.code.size());
    for (int reader = static_cast<int>(routine.code.size()) - 1; reader >= 0; --reader) {
        if (is_guarded[reader]) continue;
        std::vector<Guard> possible = possible_guards(routine, uses, reader);
        std::erase_if(possible, [&](const Guard& guard) { return length(guard) < least_guarded_length; });
        if (possible.empty()) continue;
        const Guard& guard = guards[reader] = std::ranges::max(possible, {}, length);
        for (const int index : guard.work) is_guarded[index] = true;
    }
    return guards;
}

}  // namespace vgpu::codegen::gpu
