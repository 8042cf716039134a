#include "vgpu/operators.hpp"

#include <algorithm>
#include <cmath>

#include "frontend/array/elements.hpp"
#include "frontend/array/promotion.hpp"
#include "frontend/indexing/assignment.hpp"
#include "frontend/ops/elementwise.hpp"
#include "frontend/ops/mixed.hpp"
#include "vgpu/math.hpp"

namespace vgpu {

using namespace frontend;

namespace {

/// The result of a comparison, when it is known which side is less.
bool verdict(Op op, bool first_is_less) { return op == Op::not_equal || (op != Op::equal && first_is_less); }

bool is_integer_array(const Operand& x) {
    return Access::array(x) != nullptr && ir::is_integer(type_of(*Access::array(x)));
}

/// An integer that compares with every integer of up to 32 bits as `number` does.
std::int64_t whole_bound(Op op, double number, bool is_first) {
    constexpr double beyond_all = 0x1p40;
    double bound = (op == Op::less) == is_first ? std::floor(number) : std::ceil(number);
    if (std::isnan(number)) bound = is_first ? beyond_all : -beyond_all;
    if ((op == Op::equal || op == Op::not_equal) && bound != number) bound = beyond_all;
    return static_cast<std::int64_t>(std::clamp(bound, -beyond_all, beyond_all));
}

Array compare(Name name, Op op, const Operand& a, const Operand& b) {
    const DType type = common_type(a, b);
    const Array* left = Access::array(a);
    const Array* right = Access::array(b);
    if (ir::is_float(type) && is_integer_array(a) && is_integer_array(b)) {
        // No type holds both uint64 and a signed integer.
        const bool left_signed = ir::is_signed(type_of(*left));
        return where((left_signed ? a : b) < 0, verdict(op, left_signed), apply(name, op, uint64, {a, b}));
    }
    if ((left == nullptr) != (right == nullptr)) {
        const Scalar& number = Access::scalar(left == nullptr ? a : b);
        if (type == float32 && !ir::is_float(type_of(left == nullptr ? *right : *left))) {
            const Operand bound = whole_bound(op, number.real, left == nullptr);
            return left == nullptr ? compare(name, op, bound, b) : compare(name, op, a, bound);
        }
        if (!fits(number, type)) {
            const bool answer = verdict(op, (left == nullptr) == (number.real < 0));
            return where(left == nullptr ? b : a, answer, answer);
        }
    }
    if (ir::is_float(type) && (loses_digits(a, type) || loses_digits(b, type)))
        return apply(name, op, float32, {difference_as(name, float32, a, b), 0});
    return apply(name, op, type, {a, b});
}

}  // namespace

#define VGPU_OPERATOR(symbol, op)                                                                \
    Array operator symbol(const Operand& a, const Operand& b) { return apply(Op::op, {a, b}); }  \
    Array& operator symbol##=(Array& a, const Operand& b) { return a = combined(Op::op, a, b); } \
    void operator symbol##=(detail::Selection&& a, const Operand& b) { combine_into(a, Op::op, b); }

VGPU_OPERATOR(+, add)
VGPU_OPERATOR(-, subtract)
VGPU_OPERATOR(*, multiply)
VGPU_OPERATOR(/, divide)
VGPU_OPERATOR(%, remainder)
VGPU_OPERATOR(&, bitwise_and)
VGPU_OPERATOR(|, bitwise_or)
VGPU_OPERATOR(^, bitwise_xor)
VGPU_OPERATOR(<<, left_shift)
VGPU_OPERATOR(>>, right_shift)
#undef VGPU_OPERATOR

Array operator+(const Array& a) { return a; }
Array operator-(const Array& a) { return apply(Op::negative, {a}); }
Array operator~(const Array& a) { return apply(Op::invert, {a}); }
Array operator!(const Array& a) { return logical_not(a); }

Array operator==(const Operand& a, const Operand& b) { return compare("equal", Op::equal, a, b); }
Array operator!=(const Operand& a, const Operand& b) { return compare("not_equal", Op::not_equal, a, b); }
Array operator<(const Operand& a, const Operand& b) { return compare("less", Op::less, a, b); }
Array operator<=(const Operand& a, const Operand& b) { return compare("less_equal", Op::less_equal, a, b); }
Array operator>(const Operand& a, const Operand& b) { return compare("greater", Op::less, b, a); }
Array operator>=(const Operand& a, const Operand& b) {
    return compare("greater_equal", Op::less_equal, b, a);
}

}  // namespace vgpu
