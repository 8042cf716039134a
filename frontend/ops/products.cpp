// The calls of algebra.hpp that multiply arrays.

#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/ops/elementwise.hpp"
#include "vgpu/algebra.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/reductions.hpp"

namespace vgpu {

using namespace frontend;

namespace {

/// The axis of the second factor that a product sums over.
int inner_axis(const Array& b) { return std::max(b.ndim() - 2, 0); }

void check_factors(Name name, const Array& a, const Array& b) {
    check_same_device(name, a, b);
    const auto refuse = [&](const std::string& reason) {
        fail("{}: cannot multiply {} by {}: {}", name, to_string(shape_of(a)), to_string(shape_of(b)),
             reason);
    };
    if (a.ndim() == 0 || b.ndim() == 0) refuse("use * for a 0-d array");
    const std::int64_t left = shape_of(a)[-1];
    const std::int64_t right = shape_of(b)[inner_axis(b)];
    if (left != right) refuse(fmt::format("the inner sizes {} and {} differ", left, right));
}

/// (batch..., m, k) by (batch..., k, n), of one type.
Array matrix_product(const Array& a, const Array& b) {
    const int rank = a.ndim();
    const std::int64_t m = shape_of(a)[-2];
    const std::int64_t k = shape_of(a)[-1];
    const std::int64_t n = shape_of(b)[-1];
    if (ir::is_inexact(type_of(a)) && m > 1 && n > 1) return primitive::matmul(a, b);
    if (rank == max_ndim) {
        const std::int64_t batch = ir::element_count(only_axes(shape_of(a), primitive::every_axis(rank - 2)));
        return reshaped(matrix_product(reshaped(a, {batch, m, k}), reshaped(b, {batch, k, n})),
                        with_extent(shape_of(a), rank - 1, n));
    }
    const Shape terms = followed_by(shape_of(a), {n});
    const Array left = spread(a, terms, static_cast<AxisSet>(~only(rank)));
    const Array right = spread(b, terms, static_cast<AxisSet>(~only(rank - 2)));
    return primitive::reduce(left * right, Op::add, only(rank - 1));
}

}  // namespace

Array matmul(const Array& a, const Array& b) {
    check_factors("matmul", a, b);
    const DType type = common_type(a, b);
    const DType wide = type == float16 ? float32 : type;
    const Array x = a.astype(type).astype(wide);
    const Array y = b.astype(type).astype(wide);
    if (b.ndim() == 1) return primitive::reduce(x * y, Op::add, only(a.ndim() - 1)).astype(type);
    if (a.ndim() == 1) {
        const AxisSet rows = only(inner_axis(b));
        return primitive::reduce(spread(x, shape_of(y), rows) * y, Op::add, rows).astype(type);
    }
    if (a.ndim() > 2 && b.ndim() == 2) {
        // One tall product is faster than a batch, and so is its gradient.
        const Shape rows = without_axes(shape_of(a), only(a.ndim() - 1));
        return reshaped(matmul(reshaped(a, {ir::element_count(rows), shape_of(a)[-1]}), b),
                        followed_by(rows, {shape_of(b)[1]}));
    }
    const auto batch_of = [](const Array& each) {
        return only_axes(shape_of(each), primitive::every_axis(each.ndim() - 2));
    };
    const Shape batch = broadcast_together("matmul", batch_of(a), batch_of(b));
    check_shape("matmul", followed_by(batch, {shape_of(a)[-2], shape_of(b)[-1]}));
    const auto batched = [&](const Array& each) {
        return broadcast(each, followed_by(batch, {shape_of(each)[-2], shape_of(each)[-1]}));
    };
    // A real factor is converted last, so that its zeros are still known for what they are.
    const auto factor = [&](const Array& given, const Array& widened) {
        return ir::is_complex(type) ? batched(given).astype(type) : batched(widened);
    };
    return matrix_product(factor(a, x), factor(b, y)).astype(type);
}

Array dot(const Array& a, const Array& b) {
    if (a.ndim() == 0 || b.ndim() == 0) return apply("dot", Op::multiply, {a, b});
    check_factors("dot", a, b);
    if (a.ndim() == 1 || b.ndim() <= 2) return matmul(a, b);
    const Shape rows = without_axes(shape_of(a), only(a.ndim() - 1));
    const Shape columns = without_axes(shape_of(b), only(inner_axis(b)));
    check_rank("dot", rows.size() + columns.size());
    const std::int64_t k = shape_of(a)[-1];
    const Array product = matmul(reshaped(a, {ir::element_count(rows), k}),
                                 reshaped(moveaxis(b, -2, 0), {k, ir::element_count(columns)}));
    return reshaped(product, followed_by(rows, columns));
}

Array outer(const Array& a, const Array& b) {
    return apply("outer", Op::multiply, {expand_dims(ravel(a), 1), ravel(b)});
}

Array cross(const Array& a, const Array& b) {
    if (a.ndim() == 0 || b.ndim() == 0 || shape_of(a)[-1] != 3 || shape_of(b)[-1] != 3) {
        fail("cross: the last axes of {} and {} must have the extent 3", to_string(shape_of(a)),
             to_string(shape_of(b)));
    }
    const auto term = [&](int i, int j) {
        return apply("cross", Op::multiply, {a(ellipsis, i), b(ellipsis, j)});
    };
    return stack({term(1, 2) - term(2, 1), term(2, 0) - term(0, 2), term(0, 1) - term(1, 0)}, -1);
}

Array trace(const Array& a, AnyInteger k) {
    check_axes_between("trace", a, 2);
    return sum(diagonal(a, k), -1);
}

}  // namespace vgpu
