#include "backend_cpu/interpreter/bytecode.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "codegen/routine/lower.hpp"

namespace vgpu::cpu {
namespace {

using codegen::Instruction;
using codegen::Prim;
using codegen::Routine;

/// Slot 0 stands for an operand that a step does not have.
constexpr int no_value = 0;

enum class Home : std::uint8_t { stream, uniform, varying };

/// The address of a loop, and its operands.
using Computation = std::pair<std::uintptr_t, std::vector<int>>;

/// Writes steps in which every value has a slot of its own, and then lets values share registers.
class Assembler {
public:
    explicit Assembler(const codegen::BlockSource& source)
        : source_(source), body_(codegen::lower(source.body, {})) {}

    Bytecode run() && {
        std::vector<int> leaves;
        for (const int statement : body_.leaves) leaves.push_back(leaf(source_.body.statements[statement]));
        const std::vector<int> results = inline_routine(body_.module.main, leaves);
        const std::vector<int>& statements = source_.outputs;
        for (std::size_t k = 0; k < results.size(); ++k)
            output(results[k], source_.body.statements[statements[k]].type);
        share_registers();
        return std::move(code_);
    }

private:
    int new_value(Home home) {
        homes_.push_back(home);
        return static_cast<int>(homes_.size()) - 1;
    }

    int emit(BytecodeStep step, Home home) {
        step.wiring.result = new_value(home);
        (home == Home::uniform ? code_.setup : code_.steps).push_back(step);
        return step.wiring.result;
    }

    /// Emits a step, in the set-up if it depends only on uniforms.
    int emit(BytecodeStep step, const std::vector<int>& operands) {
        std::ranges::copy(operands, step.wiring.operands.begin());
        const bool uniform = std::ranges::all_of(operands, [&](int k) { return homes_[k] == Home::uniform; });
        return emit(step, uniform ? Home::uniform : Home::varying);
    }

    /// Reuses an equal step, such as the range reduction that sin(x) and cos(x) both start with.
    int compute(LaneLoop loop, const std::vector<int>& operands) {
        const Computation computation{reinterpret_cast<std::uintptr_t>(loop), operands};
        if (const auto found = computed_.find(computation); found != computed_.end()) return found->second;
        const int value = emit({.loop = loop}, operands);
        if (open_branches_ == 0) computed_.emplace(computation, value);
        return value;
    }

    int widened(int value, DType type) {
        return ir::bytes_of(type) >= 4 ? value : emit({.loop = widening_loop(type)}, std::vector{value});
    }

    int leaf(const ir::Statement& statement) {
        const DType type = statement.type;
        if (statement.op == ir::Op::scalar) {
            const auto argument = static_cast<std::uint64_t>(statement.argument);
            return widened(
                emit({.action = Action::scalar, .type = type, .immediate = argument}, Home::uniform), type);
        }
        code_.inputs.push_back({new_value(Home::stream), ir::bytes_of(type)});
        return widened(code_.inputs.back().slot, type);
    }

    /// Outputs are copied out after the last step, when nothing reads the inputs that they may overwrite.
    void output(int value, DType type) {
        BytecodeStep step{.wiring = {.operands = {value}}};
        if (ir::bytes_of(type) < 4) {
            step.loop = narrowing_loop(type);
            value = emit(step, Home::varying);
        } else if (homes_[value] != Home::varying) {
            step.loop = loop_for(Prim::convert, type, type);
            value = emit(step, Home::varying);
        }
        code_.outputs.push_back({value, ir::bytes_of(type)});
    }

    int constant(DType type, ir::Bits bits) {
        if (type == bool_ && bits != 0) bits = ~std::uint32_t{0};
        const DType word = ir::bytes_of(type) == 8 ? uint64 : uint32;
        int& value = constants_[{word, bits}];
        if (value == no_value)
            value = emit({.action = Action::constant, .type = word, .immediate = bits}, Home::uniform);
        return value;
    }

    int look_up(std::uint64_t buffer, int position, DType position_type) {
        const DType type = source_.buffers[buffer];
        const BytecodeStep step{
            .action = Action::look_up, .type = type, .position_type = position_type, .immediate = buffer};
        return widened(emit(step, std::vector{position}), type);
    }

    /// A skipped helper leaves stale lanes, which the select after it never picks.
    int call_if(const Instruction& call, const std::vector<int>& operands) {
        const std::size_t skip = code_.steps.size();
        code_.steps.push_back({.action = Action::skip, .wiring = {.operands = {operands[0]}}});
        ++open_branches_;
        const int value =
            inline_routine(body_.module.helpers[call.immediate], std::span(operands).subspan(2))[0];
        --open_branches_;
        code_.steps[skip].immediate = code_.steps.size();
        return emit({.loop = loop_for(Prim::select, call.type, bool_)}, {operands[0], value, operands[1]});
    }

    int translate(const Instruction& instruction, const std::vector<int>& operands, DType operand_type) {
        switch (instruction.prim) {
            case Prim::constant: return constant(instruction.type, instruction.immediate);
            case Prim::bitcast:
            case Prim::opaque: return operands[0];
            case Prim::lookup: return look_up(instruction.immediate, operands[0], operand_type);
            case Prim::call: return inline_routine(body_.module.helpers[instruction.immediate], operands)[0];
            case Prim::call_if: return call_if(instruction, operands);
            default: return compute(loop_for(instruction.prim, instruction.type, operand_type), operands);
        }
    }

    std::vector<int> inline_routine(const Routine& routine, std::span<const int> arguments) {
        std::vector<int> values(arguments.begin(), arguments.end());
        const auto values_of = [&](std::vector<int> instructions) {
            for (int& instruction : instructions) instruction = values[instruction];
            return instructions;
        };
        for (const Instruction& instruction : std::span(routine.code).subspan(routine.parameter_count)) {
            const auto& operands = instruction.operands;
            const DType operand_type = operands.empty() ? instruction.type : routine.code[operands[0]].type;
            values.push_back(translate(instruction, values_of(operands), operand_type));
        }
        return values_of(routine.results);
    }

    /// The index of the last step that touches each value.
    std::vector<std::size_t> last_uses() const {
        std::vector<std::size_t> last(homes_.size());
        for (std::size_t index = 0; index < code_.steps.size(); ++index) {
            const Wiring& wiring = code_.steps[index].wiring;
            last[wiring.result] = index;
            for (const int operand : wiring.operands) last[operand] = index;
        }
        for (const Port& port : code_.outputs) last[port.slot] = code_.steps.size();
        return last;
    }

    /// Moves each value into the slot of a dead one if it can, so that a block stays in the cache.
    void share_registers() {
        const std::vector<std::size_t> last = last_uses();
        std::vector<int> slots(homes_.size());
        for (int value = 1; value < std::ssize(homes_); ++value) {
            if (homes_[value] == Home::uniform) code_.uniforms.push_back(value);
            slots[value] = value;
        }
        std::vector<int> free;
        for (std::size_t index = 0; index < code_.steps.size(); ++index) {
            Wiring& wiring = code_.steps[index].wiring;
            if (wiring.result != no_value && free.empty()) {
                code_.registers.push_back(wiring.result);
            } else if (wiring.result != no_value) {
                slots[wiring.result] = free.back();
                free.pop_back();
            }
            const auto rename = [&](int& value) {
                const bool dies = homes_[value] == Home::varying && last[value] == index;
                value = slots[value];
                if (dies && std::ranges::find(free, value) == free.end()) free.push_back(value);
            };
            rename(wiring.result);
            std::ranges::for_each(wiring.operands, rename);
        }
        for (Port& port : code_.outputs) port.slot = slots[port.slot];
        code_.slot_count = static_cast<int>(homes_.size());
    }

    const codegen::BlockSource& source_;
    const codegen::LoweredBody body_;
    Bytecode code_;
    std::vector<Home> homes_{Home::uniform};  ///< By value, starting with `no_value`.
    std::map<std::pair<DType, ir::Bits>, int> constants_;
    std::map<Computation, int> computed_;  ///< Only values that no branch skips.
    int open_branches_ = 0;
};

}  // namespace

Bytecode assemble(const codegen::BlockSource& source) { return Assembler(source).run(); }

}  // namespace vgpu::cpu
