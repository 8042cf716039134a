#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/base/types.hpp"

namespace vgpu::codegen {

/// The instructions that the two printers and the interpreter implement. All other math is written in these.
///
/// Values have a register type: bool, int32, uint32, int64, uint64, float32 or float64, unless the target has
/// narrow registers. Operands have the type of the result unless stated. Integers wrap. No instruction traps;
/// where a result is "unspecified", any value will do.
enum class Prim : std::uint8_t {
    parameter,  ///< Parameter number `immediate`.
    constant,   ///< The bits in `immediate`.
    add,
    subtract,
    multiply,
    divide,  ///< Floats: see `MathTarget::exact_division`. Unsigned integers: unspecified for a divisor of 0.
    multiply_add,   ///< Floats: a * b + c, rounded once or twice.
    multiply_high,  ///< uint32: the upper word of the product.
    negate,
    abs,         ///< Floats.
    sqrt,        ///< Floats; as exact as `divide`. On a GPU, unspecified below zero.
    floor,       ///< Floats.
    min,         ///< Numbers: a < b ? a : b. On a GPU, either operand if one is NaN or both are zero.
    max,         ///< Numbers: a > b ? a : b, likewise.
    less,        ///< Numbers -> bool.
    less_equal,  ///< Numbers -> bool.
    equal,       ///< Any type -> bool.
    not_equal,   ///< Any type -> bool.
    bit_and,     ///< Integers and bool, as are the next three.
    bit_or,
    bit_xor,
    bit_not,
    shift_left,   ///< Integers, by a uint32. Unspecified unless the count is less than the width.
    shift_right,  ///< Likewise; arithmetic for signed types.
    select,       ///< bool, T, T -> T.
    convert,  ///< Between number types, as in C. Unspecified for a float that the integer type cannot hold.
              ///< Not between floats and 64-bit integers unless `MathTarget::native_int64`.
    bitcast,  ///< Between number types of one size.
    opaque,   ///< Floats: the operand, hidden from the algebra of a driver's optimiser.
    builtin,  ///< float32: the GLSL function `name`. Only on a GPU.
    lookup,   ///< The element of the kernel's buffer `immediate` at an int32 or int64 position, clamped.
    call,     ///< Helper number `immediate` of the operands.
    call_if,  ///< condition, otherwise, arguments...: a real branch, for a helper that is rarely needed.
};

struct Instruction {
    Prim prim = Prim::constant;
    DType type = float32;
    std::vector<int> operands;  ///< Earlier instructions.
    std::uint64_t immediate = 0;
    std::string name;  ///< What a printer should call the value, if anything.
};

/// Straight-line scalar code that starts with its parameters, in order.
struct Routine {
    std::string name;
    int parameter_count = 0;
    std::vector<Instruction> code;
    std::vector<int> results;  ///< A helper has one.
};

/// A routine and the helpers that it calls. A helper calls only earlier helpers.
struct Module {
    std::vector<Routine> helpers;
    Routine main;
};

/// How often each instruction is an operand or a result.
std::vector<int> count_uses(const Routine& routine);
/// The instructions that one stands for, with those of the helpers that it always calls.
std::int64_t inlined_length(const Module& module, const Instruction& instruction);
std::int64_t inlined_length(const Module& module, const Routine& routine);

/// The register type that a load of `type` gives and a store takes. Narrow integers are extended on a load
/// and cut on a store. float16 travels as its bits.
constexpr DType transfer_type(DType type) {
    if (type == bool_ || ir::bytes_of(type) >= 4) return type;
    return ir::is_signed(type) ? int32 : uint32;
}

/// What formulas may assume of the machine. The defaults describe the CPU.
struct MathTarget {
    /// `divide` and `sqrt` round correctly. Otherwise they are within 3 ULP, for divisors up to 2^126.
    bool exact_division = true;
    /// Float arithmetic is done as written. Otherwise only `opaque` stops the compiler from rearranging it.
    bool keeps_order = true;
    /// 64-bit integers are native. Otherwise they are pairs of words, and slow to multiply and divide.
    bool native_int64 = true;
    /// The user chose the driver's float32 built-ins over accuracy.
    bool fast = false;
    /// `multiply_add` is expected to round once, which makes inexact division and roots cheaper to correct.
    /// If it does not, they lose their last bit and nothing else changes.
    bool fused_multiply_add = false;
    /// Every product is opaque, and the compiler takes the bits of a * -b for those of a * b if it sees both.
    /// So it must not see a negation, nor that a - b and b - a are opposites. That is NVIDIA's, for ES.
    bool loses_signs = false;
    /// Registers may be as narrow as their elements. Only for a body that `suits_narrow_registers`.
    bool narrow_registers = false;

    DType register_type(DType type) const { return narrow_registers ? type : transfer_type(type); }
};

}  // namespace vgpu::codegen
