// The calls of algebra.hpp that neural networks use.

#include <cmath>

#include "frontend/array/promotion.hpp"
#include "frontend/ops/elementwise.hpp"
#include "frontend/ops/mixed.hpp"
#include "frontend/ops/reducing.hpp"
#include "vgpu/algebra.hpp"
#include "vgpu/grad.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"

namespace vgpu {

using namespace frontend;

namespace {

/// What to subtract so that `exp` cannot overflow. It cancels, so it needs no gradient.
Array peak_of(const Reducing& over, const Array& x) { return over(Op::maximum, stop_gradient(x)); }

Array below_peak(const Reducing& over, const Array& a) {
    const DType type = working_type(type_of(a));
    if (a.size() == 0) return a.astype(type);
    const Array x = loses_digits(a, type) ? a : a.astype(type);
    return difference_as(over.name(), type, x, over.back(peak_of(over, x)));
}

}  // namespace

// Unlike `maximum`, which shares a tie's gradient, this has none at 0.
Array relu(const Operand& x) {
    const Array a = to_array("relu", x, common_type(x, 0));
    check_real("relu", a);
    return where(a <= 0, 0, a);
}

Array sigmoid(const Operand& x) {
    const DType type = real_type(common_type(x));
    const Array a = to_array("sigmoid", x, working_type(type));
    const Array negative = a < 0;
    const Array small = exp(where(negative, a, -a));
    return (where(negative, small, 1) / (1 + small)).astype(type);
}

Array softmax(const Array& a, const detail::Axes& axes) {
    const Reducing over("softmax", a, axes, {});
    const Array weights = exp(below_peak(over, a));
    return (weights / over.back(over(Op::add, weights))).astype(real_type(type_of(a)));
}

Array log_softmax(const Array& a, const detail::Axes& axes) {
    const Reducing over("log_softmax", a, axes, {});
    const Array shifted = below_peak(over, a);
    return (shifted - over.back(log(over(Op::add, exp(shifted))))).astype(real_type(type_of(a)));
}

Array logsumexp(const Array& a, const detail::Over& axes, detail::KeepDims keep) {
    const Reducing over("logsumexp", a, axes, keep);
    const Array x = a.astype(working_type(type_of(a)));
    const Array peak = over.count() == 0 ? over(Op::add, x) : peak_of(over, x);
    const Array shift = where(isfinite(peak), peak, 0);
    return over.result((shift + log(over(Op::add, exp(x - over.back(shift))))).astype(real_type(type_of(a))));
}

}  // namespace vgpu
