#include <cmath>

#include "frontend/array/promotion.hpp"
#include "frontend/complex/pair.hpp"
#include "frontend/ops/reducing.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/reductions.hpp"

namespace vgpu {

using namespace frontend;

namespace {

Op extreme_of(double order) { return order > 0 ? Op::maximum : Op::minimum; }

Array vector_norm(const Reducing& over, const Array& x, double order) {
    if (order == 2) return sqrt(over(Op::add, squared_length(x)));
    if (order == 1) return over(Op::add, abs(x));
    if (order == 0) return over(Op::add, (x != 0).astype(ir::part_type(type_of(x))));
    if (std::isinf(order)) return over.of_something()(extreme_of(order), abs(x));
    return pow(over(Op::add, pow(abs(x), order)), 1 / order);
}

/// The greatest or least sum of a column for the orders 1 and -1, and of a row for the infinite ones.
Array matrix_norm(const Reducing& over, const Array& x, double order, const detail::Axes& axes) {
    if (std::abs(order) != 1 && !std::isinf(order))
        fail("norm: a matrix takes the order 1, -1, INFINITY or -INFINITY, or {{}} for Frobenius, but not {}",
             order);
    const int side = std::isinf(order) ? 1 : 0;
    const Array sums = sum(abs(x), axes.all ? side : axes.list[side], keepdims);
    return over.of_something()(extreme_of(order), sums);
}

Array norm_of_order(const Reducing& over, const Array& x, double order, const detail::Axes& axes) {
    const std::size_t count = axes.all ? shape_of(x).size() : axes.list.size();
    if (count == 1) return vector_norm(over, x, order);
    if (count == 2) return matrix_norm(over, x, order, axes);
    fail("norm: an order goes with one axis or two, not with {} of the shape {}", count,
         to_string(shape_of(x)));
}

}  // namespace

Array norm(const Array& a, std::optional<double> order, const detail::Over& axes, detail::KeepDims keep) {
    const Reducing over("norm", a, axes, keep);
    const Array x = a.astype(working_type(type_of(a)));
    const Array lengths = order ? norm_of_order(over, x, *order, axes) : vector_norm(over, x, 2);
    return over.result(lengths.astype(ir::part_type(real_type(type_of(a)))));
}

}  // namespace vgpu
