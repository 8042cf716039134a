#include "model.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <type_traits>

#include "ir/base/errors.hpp"
#include "numbers.hpp"

namespace vgpu::test {
namespace {

using codegen::Instruction;
using codegen::Prim;
using codegen::Routine;
using ir::Bits;

using Operands = std::array<Bits, 5>;

template <class T>
using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <class T>
T unpack(Bits bits) {
    return std::bit_cast<T>(static_cast<Word<T>>(bits));
}

template <class T>
Bits pack(T value) {
    return std::bit_cast<Word<T>>(value);
}

/// Stands for an unspecified result.
Bits nonsense(const Operands& operands) {
    return ((operands[0] + 3 * operands[1] + 1) * 0x9e3779b97f4a7c15) >> 33;
}

/// A neighbour of a normal number, at most `ulps` away.
template <class T>
T disturb(T x, int ulps) {
    if (!std::isnormal(x)) return x;
    const T moved = unpack<T>(pack(x) + nonsense({pack(x)}) % (2 * ulps + 1) - ulps);
    return std::isnormal(moved) ? moved : x;
}

template <class T>
Bits compare(Prim prim, T a, T b) {
    switch (prim) {
        case Prim::less: return a < b;
        case Prim::less_equal: return a <= b;
        case Prim::equal: return a == b;
        case Prim::not_equal: return a != b;
        case Prim::min: return pack(a < b ? a : b);
        case Prim::max: return pack(a > b ? a : b);
        default: internal_error("the model lacks an instruction");
    }
}

class Simulator {
public:
    Simulator(const Model& model, const codegen::Module& module) : model_(model), module_(module) {}

    /// The value of every instruction.
    std::vector<Bits> run(const Routine& routine, std::span<const Bits> arguments) const {
        std::vector<Bits> values(routine.code.size());
        for (std::size_t i = 0; i < values.size(); ++i) {
            const Instruction& instruction = routine.code[i];
            Operands operands{};
            DType type = instruction.type;
            for (std::size_t k = instruction.operands.size(); k-- > 0;) {
                operands.at(k) = values[instruction.operands[k]];
                type = routine.code[instruction.operands[k]].type;
            }
            values[i] =
                instruction.prim == Prim::parameter ? arguments[i] : step(instruction, type, operands);
        }
        return values;
    }

private:
    Bits call(const Instruction& instruction, std::span<const Bits> arguments) const {
        const Routine& helper = module_.helpers[instruction.immediate];
        return run(helper, arguments)[helper.results[0]];
    }

    /// `type` is that of the first operand.
    Bits step(const Instruction& instruction, DType type, const Operands& x) const {
        switch (instruction.prim) {
            case Prim::constant: return instruction.immediate;
            case Prim::bitcast:
            case Prim::opaque: return x[0];
            case Prim::builtin:
                ensure(instruction.name == "inversesqrt", "the model lacks a built-in function");
                break;
            case Prim::select: return x[0] != 0 ? x[1] : x[2];
            case Prim::call: return call(instruction, x);
            case Prim::call_if: return x[0] != 0 ? call(instruction, std::span(x).subspan(2)) : x[1];
            case Prim::convert: return convert(x[0], type, instruction.type);
            default: break;
        }
        switch (type) {
            case bool_: return on_integers<std::uint32_t>(instruction.prim, x) & 1;
            case int32: return on_integers<std::int32_t>(instruction.prim, x);
            case uint32: return on_integers<std::uint32_t>(instruction.prim, x);
            case int64: return on_integers<std::int64_t>(instruction.prim, x);
            case uint64: return on_integers<std::uint64_t>(instruction.prim, x);
            case float32: return on_floats<float>(instruction.prim, x);
            case float64: return on_floats<double>(instruction.prim, x);
            default: internal_error("an instruction has no register type");
        }
    }

    template <class T>
    T flush(T x) const {
        return model_.is_gpu && std::abs(x) < std::numeric_limits<T>::min() ? std::copysign(T{0}, x) : x;
    }

    Bits convert(Bits bits, DType from, DType to) const {
        if (ir::is_float(from) != ir::is_float(to) && ir::bytes_of(ir::is_float(from) ? to : from) == 8) {
            ensure(model_.target.native_int64, "a formula converts between a float and a pair of words");
        }
        Real x = from_bits(bits, from);
        if (from == float32) x = flush(unpack<float>(bits));
        if (from == float64) x = flush(unpack<double>(bits));
        if (to == float32) return pack(flush(static_cast<float>(x)));
        if (to == float64) return pack(static_cast<double>(x));
        if (ir::is_float(from) && !(std::abs(x) < 0x1p64L && from_bits(to_bits(x), to) == std::trunc(x))) {
            return nonsense({bits});
        }
        return ir::bytes_of(to) == 4 ? static_cast<std::uint32_t>(to_bits(x)) : to_bits(x);
    }

    template <class T>
    static Bits on_integers(Prim prim, const Operands& x) {
        const auto a = unpack<Word<T>>(x[0]);
        const auto b = unpack<Word<T>>(x[1]);
        const bool shifts = x[1] < 8 * sizeof(T);
        switch (prim) {
            case Prim::add: return pack(a + b);
            case Prim::subtract: return pack(a - b);
            case Prim::multiply: return pack(a * b);
            case Prim::divide: return b == 0 ? nonsense(x) : pack(a / b);
            case Prim::multiply_high: return x[0] * x[1] >> 32;
            case Prim::negate: return pack(-a);
            case Prim::bit_and: return pack(a & b);
            case Prim::bit_or: return pack(a | b);
            case Prim::bit_xor: return pack(a ^ b);
            case Prim::bit_not: return pack(~a);
            case Prim::shift_left: return shifts ? pack(a << b) : nonsense(x);
            case Prim::shift_right: return shifts ? pack(unpack<T>(a) >> b) : nonsense(x);
            default: return compare(prim, unpack<T>(a), unpack<T>(b));
        }
    }

    template <class T>
    Bits on_floats(Prim prim, const Operands& x) const {
        const T a = flush(unpack<T>(x[0]));
        const T b = flush(unpack<T>(x[1]));
        const T c = flush(unpack<T>(x[2]));
        const bool exact = model_.target.exact_division;
        switch (prim) {
            case Prim::add: return pack(flush(a + b));
            case Prim::subtract: return pack(flush(a - b));
            case Prim::multiply: return pack(flush(a * b));
            case Prim::multiply_add: return pack(flush(model_.fuses ? std::fma(a, b, c) : flush(a * b) + c));
            case Prim::divide: return pack(flush(exact ? a / b : a * disturb(flush(1 / b), 1)));
            case Prim::negate: return pack(-a);
            case Prim::abs: return pack(std::abs(a));
            case Prim::floor: return pack(std::floor(a));
            case Prim::sqrt:
                if (model_.is_gpu && a < 0) return nonsense(x);
                return pack(exact ? std::sqrt(a) : disturb(std::sqrt(a), 2));
            case Prim::builtin: return a < 0 ? nonsense(x) : pack(disturb(1 / std::sqrt(a), 1));
            case Prim::min:
            case Prim::max:
                if (model_.is_gpu && (a == b || std::isunordered(a, b))) return x[nonsense(x) % 2];
                return compare(prim, a, b);
            default: return compare(prim, a, b);
        }
    }

    const Model& model_;
    const codegen::Module& module_;
};

}  // namespace

std::vector<Bits> simulate(const Model& model, const codegen::Module& module,
                           std::span<const Bits> arguments) {
    const std::vector<Bits> values = Simulator(model, module).run(module.main, arguments);
    std::vector<Bits> results;
    results.reserve(module.main.results.size());
    for (const int result : module.main.results) results.push_back(values[result]);
    return results;
}

}  // namespace vgpu::test
