#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace vgpu::ir {

/// Which types an elementwise op takes and gives. Its operands have one type, unless it is special.
enum class TypeRule : std::uint8_t {
    structural,  ///< Not elementwise: see `Operation`.
    any,         ///< T -> T, for every type.
    number,      ///< T -> T, except bool.
    floating,    ///< T -> T, for floats.
    bits,        ///< T -> T, for integers and bool.
    integer,     ///< T -> T, for integers.
    predicate,   ///< T -> bool, for every type.
    special,     ///< Stated beside the op.
};

// The op table: name, operands (-1 for any number), type rule, cost in simple instructions, infix symbol.
// Elementwise ops mean what NumPy's functions of these names mean.
// clang-format off
#define VGPU_OPS(OP) \
    OP(input,         0, structural, 0,  "") \
    OP(scalar,        0, structural, 0,  "") \
    OP(iota,          0, structural, 1,  "") \
    OP(view,          1, structural, 0,  "") \
    OP(restride,      1, structural, 0,  "") \
    OP(update,        2, structural, 3,  "") \
    OP(overlay,       2, structural, 3,  "") \
    OP(materialise,   1, structural, 0,  "") \
    OP(gather,        2, structural, 8,  "") \
    OP(scatter,       3, structural, 0,  "") \
    OP(reduce,        1, structural, 0,  "") \
    OP(segment_sum,   2, structural, 0,  "") \
    OP(scan,          1, structural, 0,  "") \
    OP(sort,          1, structural, 0,  "") \
    OP(argsort,       1, structural, 0,  "") \
    OP(matmul,        2, structural, 0,  "") \
    OP(fourier,      -1, structural, 0,  "") \
    OP(lapack,       -1, structural, 0,  "") \
    OP(with_rule,    -1, structural, 0,  "")  /* never in a graph */ \
    OP(pair,          2, structural, 0,  "")  /* only in the front end */ \
    OP(state,         0, structural, 0,  "") \
    OP(loop,         -1, structural, 0,  "") \
    OP(custom,       -1, structural, 0,  "") \
    OP(invoke,       -1, structural, 0,  "") \
    OP(result,        1, structural, 0,  "") \
    OP(load,          0, structural, 2,  "")  /* only in kernels */ \
    OP(tap,           0, structural, 2,  "")  /* only in kernels */ \
    OP(product,       0, structural, 0,  "")  /* only in kernels */ \
    OP(transformed,   0, structural, 0,  "")  /* only in kernels */ \
    OP(inside,        0, structural, 2,  "")  /* only in kernels */ \
    OP(term,          0, structural, 0,  "")  /* only in kernels */ \
    OP(cast,          1, special,    1,  "")  /* any type to any other */ \
    OP(bitcast,       1, special,    0,  "")  /* between types of one size, except bool */ \
    OP(where,         3, special,    1,  "")  /* bool, T, T -> T */ \
    OP(random_bits,   3, special,    70, "")  /* Threefry of a counter and two key words, all uint32 */ \
    OP(multiply_high, 2, special,    2,  "")  /* the upper word of a product, all uint32 */ \
    OP(slide,         3, special,    3,  "")  /* a + (b - a) * t, on int32 or int64: see loops/slides.hpp */ \
    OP(product_plus,  3, special,    1,  "")  /* a * b + c, rounded once; only in kernels */ \
    OP(product_minus, 3, special,    1,  "")  /* a * b - c, likewise */ \
    OP(minus_product, 3, special,    1,  "")  /* c - a * b, likewise */ \
    OP(inverse_sqrt,  1, special,    4,  "")  /* of float32, to 2 ULP; only in a GPU's kernels */ \
    OP(add,           2, any,        1,  "+") \
    OP(subtract,      2, number,     1,  "-") \
    OP(multiply,      2, any,        1,  "*") \
    OP(divide,        2, floating,   6,  "/") \
    OP(floor_divide,  2, number,     40, "") \
    OP(remainder,     2, number,     40, "%") \
    OP(fmod,          2, number,     40, "") \
    OP(pow,           2, number,     70, "") \
    OP(maximum,       2, any,        2,  "") \
    OP(minimum,       2, any,        2,  "") \
    OP(negative,      1, number,     1,  "-") \
    OP(abs,           1, any,        1,  "") \
    OP(sign,          1, number,     3,  "") \
    OP(equal,         2, predicate,  1,  "==") \
    OP(not_equal,     2, predicate,  1,  "!=") \
    OP(less,          2, predicate,  1,  "<") \
    OP(less_equal,    2, predicate,  1,  "<=") \
    OP(isnan,         1, predicate,  1,  "") \
    OP(isinf,         1, predicate,  1,  "") \
    OP(isfinite,      1, predicate,  1,  "") \
    OP(signbit,       1, predicate,  1,  "") \
    OP(bitwise_and,   2, bits,       1,  "&") \
    OP(bitwise_or,    2, bits,       1,  "|") \
    OP(bitwise_xor,   2, bits,       1,  "^") \
    OP(invert,        1, bits,       1,  "~") \
    OP(left_shift,    2, integer,    2,  "<<") \
    OP(right_shift,   2, integer,    2,  ">>") \
    OP(floor,         1, floating,   1,  "") \
    OP(ceil,          1, floating,   1,  "") \
    OP(trunc,         1, floating,   2,  "") \
    OP(round,         1, floating,   3,  "") \
    OP(copysign,      2, floating,   2,  "") \
    OP(sqrt,          1, floating,   6,  "") \
    OP(cbrt,          1, floating,   30, "") \
    OP(hypot,         2, floating,   20, "") \
    OP(exp,           1, floating,   20, "") \
    OP(exp2,          1, floating,   20, "") \
    OP(expm1,         1, floating,   25, "") \
    OP(log,           1, floating,   25, "") \
    OP(log2,          1, floating,   25, "") \
    OP(log10,         1, floating,   25, "") \
    OP(log1p,         1, floating,   30, "") \
    OP(sin,           1, floating,   20, "") \
    OP(cos,           1, floating,   20, "") \
    OP(tan,           1, floating,   30, "") \
    OP(asin,          1, floating,   30, "") \
    OP(acos,          1, floating,   30, "") \
    OP(atan,          1, floating,   30, "") \
    OP(atan2,         2, floating,   40, "") \
    OP(sinh,          1, floating,   35, "") \
    OP(cosh,          1, floating,   30, "") \
    OP(tanh,          1, floating,   35, "") \
    OP(asinh,         1, floating,   45, "") \
    OP(acosh,         1, floating,   45, "") \
    OP(atanh,         1, floating,   40, "") \
    OP(erf,           1, floating,   40, "")
// clang-format on

enum class Op : std::uint8_t {
#define VGPU_OP_NAME(name, ...) name,
    VGPU_OPS(VGPU_OP_NAME)
#undef VGPU_OP_NAME
};

struct OpInfo {
    std::string_view name;
    int arity;
    TypeRule rule;
    int cost;
    std::string_view symbol;
};

inline constexpr std::array op_table{
#define VGPU_OP_ROW(name, arity, rule, cost, symbol) OpInfo{#name, arity, TypeRule::rule, cost, symbol},
    VGPU_OPS(VGPU_OP_ROW)
#undef VGPU_OP_ROW
};

constexpr const OpInfo& info(Op op) { return op_table[static_cast<std::size_t>(op)]; }
constexpr bool is_elementwise(Op op) { return info(op).rule != TypeRule::structural; }

}  // namespace vgpu::ir
