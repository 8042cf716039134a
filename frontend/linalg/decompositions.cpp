// The calls of linalg.hpp that are LAPACK's on every device.

#include <limits>

#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/autodiff/rules.hpp"
#include "frontend/complex/pair.hpp"
#include "frontend/linalg/lapack.hpp"
#include "frontend/ops/elementwise.hpp"
#include "vgpu/algebra.hpp"
#include "vgpu/complex.hpp"
#include "vgpu/linalg.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"

namespace vgpu::linalg {

using namespace frontend;

namespace {

// Singular values and eigenvalues are matrices of one row here.

Arrays decompose(LapackRoutine routine, const Array& a, Rule rule) {
    return with_rule(
        {a}, [routine](const Arrays& x) { return run_lapack(routine, x[0]); }, std::move(rule));
}

Array as_column(const Array& values) { return swapaxes(values, 1, 2); }
Array restored_values(const Batch& batch, const Array& values) {
    return batch.restored(values, {shape_of(values)[2]});
}
Array less_its_adjoint(const Array& a) { return a - adjoint(a); }
Array over_nonzero(const Array& a, const Array& divisor) { return where(divisor == 0, 0, a / divisor); }
Array first_columns(const Array& a, std::int64_t count) { return a(ellipsis, slice(count)); }
Array first_rows(const Array& a, std::int64_t count) { return a(slice(), slice(count)); }
Array product_of(const Array& a, const Array& b, const Array& c) { return matmul(matmul(a, b), c); }

Arrays through_qr(const RuleCall& call) {
    const Array& a = call.arguments[0];
    const std::int64_t k = std::min(shape_of(a)[1], shape_of(a)[2]);
    const Array q = first_columns(call.results[0], k);
    const Array r = triu(first_columns(first_rows(call.results[1], k), k));
    const Array of_r = first_rows(call.gradients[1], k);
    const Array of_rest = of_r(ellipsis, slice(k, {}));
    const Array of_q =
        first_columns(call.gradients[0], k) + matmul(a(ellipsis, slice(k, {})), adjoint(of_rest));
    const Array m = matmul(r, adjoint(first_columns(of_r, k))) - matmul(adjoint(of_q), q);
    const Array hermitian = where(on_diagonal(m), real(m), tril(m) + adjoint(tril(m)));
    return {concatenate(
        {adjoint(solve_triangular(r, adjoint(of_q + matmul(q, hermitian)))), matmul(q, of_rest)}, 2)};
}

Arrays through_svd(const RuleCall& call) {
    const Array& s = call.results[0];
    const std::int64_t k = shape_of(s)[2];
    const Array u = first_columns(call.results[1], k);
    const Array vh = first_rows(call.results[2], k);
    const Array of_u = first_columns(call.gradients[1], k);
    const Array of_vh = first_rows(call.gradients[2], k);
    const Array left = less_its_adjoint(matmul(adjoint(u), of_u));
    const Array right = less_its_adjoint(matmul(vh, adjoint(of_vh)));
    const Array inner =
        where(on_diagonal(left), call.gradients[0] + over_nonzero(left, 2 * s),
              over_nonzero(left * s + as_column(s) * right, (s - as_column(s)) * (s + as_column(s))));
    const Array across_u = over_nonzero(of_u - matmul(u, matmul(adjoint(u), of_u)), s);
    const Array across_vh = over_nonzero(of_vh - product_of(of_vh, adjoint(vh), vh), as_column(s));
    return {matmul(matmul(u, inner) + across_u, vh) + matmul(u, across_vh)};
}

Arrays through_singular_values(const RuleCall& call) {
    const Svd parts = svd(call.arguments[0], false);
    return {matmul(parts.u * call.gradients[0], parts.vh)};
}

Arrays through_eigh(const RuleCall& call) {
    const Array& w = call.results[0];
    const Array& v = call.results[1];
    const Array turns =
        over_nonzero(less_its_adjoint(matmul(adjoint(v), call.gradients[1])), 2 * (w - as_column(w)));
    return {product_of(v, where(on_diagonal(v), call.gradients[0], turns), adjoint(v))};
}

Arrays through_eigvalsh(const RuleCall& call) {
    const Array v = eigh(call.arguments[0]).eigenvectors;
    return {matmul(v * call.gradients[0], adjoint(v))};
}

Arrays through_eig(const RuleCall& call) {
    const Array& w = call.results[0];
    const Array vh = adjoint(call.results[1]);
    const Array along = matmul(vh, call.gradients[1]);
    const Array across = along - matmul(vh, call.results[1] * real(expand_dims(diagonal(along, 0, 1, 2), 1)));
    return {solve(
        vh,
        matmul(where(on_diagonal(vh), call.gradients[0], over_nonzero(across, conj(w - as_column(w)))), vh))};
}

/// For each matrix, the share of its greatest singular value up to which the others count as zero.
Array cutoffs(Name name, const Array& a, const std::optional<Operand>& rcond) {
    const Shape& shape = shape_of(a);
    const DType type = at_least_32_bits(ir::part_type(real_type(type_of(a))));
    const double rounding =
        type == float64 ? std::numeric_limits<double>::epsilon() : std::numeric_limits<float>::epsilon();
    const Operand share = rcond.value_or(static_cast<double>(std::max(shape[-2], shape[-1])) * rounding);
    return fitted(name, share, type, std::vector(shape.begin(), shape.end() - 2), a);
}

Array counts_as_nonzero(const Array& s, const Array& cutoffs) {
    return s > expand_dims(cutoffs, -1) * s(ellipsis, slice(1));
}

/// The pseudo-inverse is the product of these two.
std::pair<Array, Array> inverse_factors(const Array& a, const Array& cutoffs) {
    const Arrays parts = run_lapack(LapackRoutine::svd, a);
    const Array is_kept = counts_as_nonzero(parts[0], reshaped(cutoffs, {cutoffs.size(), 1}));
    return {where(is_kept, adjoint(parts[2]) / parts[0], 0), adjoint(parts[1])};
}

/// Golub and Pereyra's formula, which holds while the rank stays the same.
Array through_pseudo_inverse(const Array& a, const Array& inverse, const Array& g) {
    const Array turned = adjoint(inverse);
    const Array left = product_of(adjoint(g), inverse, turned);
    const Array right = matmul(turned, matmul(inverse, adjoint(g)));
    return left - matmul(a, matmul(inverse, left)) + right - matmul(right, matmul(inverse, a)) -
           matmul(turned, matmul(g, turned));
}

}  // namespace

Qr qr(const Array& a, QrMode mode) {
    const Batch batch("qr", a);
    const Arrays parts = decompose(mode == QrMode::complete ? LapackRoutine::complete_qr : LapackRoutine::qr,
                                   batch.matrices(a), through_qr);
    return {batch.restored(parts[0]), batch.restored(triu(first_rows(parts[1], shape_of(parts[0])[2])))};
}

Svd svd(const Array& a, bool full_matrices) {
    const Batch batch("svd", a);
    const Arrays parts = decompose(full_matrices ? LapackRoutine::full_svd : LapackRoutine::svd,
                                   batch.matrices(a), through_svd);
    return {batch.restored(parts[1]), restored_values(batch, parts[0]), batch.restored(parts[2])};
}

Array svdvals(const Array& a) {
    const Batch batch("svdvals", a);
    return restored_values(
        batch, decompose(LapackRoutine::singular_values, batch.matrices(a), through_singular_values).front());
}

Eig eigh(const Array& a) {
    check_square("eigh", a);
    const Batch batch("eigh", a);
    const Arrays parts = decompose(LapackRoutine::eigh, batch.matrices(a), through_eigh);
    return {restored_values(batch, parts[0]), batch.restored(parts[1])};
}

Array eigvalsh(const Array& a) {
    check_square("eigvalsh", a);
    const Batch batch("eigvalsh", a);
    return restored_values(batch,
                           decompose(LapackRoutine::eigvalsh, batch.matrices(a), through_eigvalsh).front());
}

Eig eig(const Array& a) {
    check_square("eig", a);
    const Batch batch("eig", a);
    const Arrays parts = decompose(LapackRoutine::eig, batch.matrices(a), through_eig);
    return {restored_values(batch, parts[0]), batch.restored(parts[1])};
}

Array eigvals(const Array& a) {
    check_square("eigvals", a);
    return eig(a).eigenvalues;
}

Array pinv(const Array& a, const std::optional<Operand>& rcond) {
    const Batch batch("pinv", a);
    const auto compute = [&](const Arrays& x) {
        const auto [left, right] = inverse_factors(x[0], cutoffs("pinv", a, rcond));
        return Arrays{matmul(left, right)};
    };
    const auto rule = [](const RuleCall& call) {
        return Arrays{through_pseudo_inverse(call.arguments[0], call.results[0], call.gradients[0])};
    };
    return batch.restored(with_rule({batch.matrices(a)}, compute, rule).front());
}

Array matrix_rank(const Array& a, const std::optional<Operand>& rcond) {
    check_axes_between("matrix_rank", a, 2);
    return sum(counts_as_nonzero(svdvals(a), cutoffs("matrix_rank", a, rcond)), -1);
}

Array cond(const Array& a) {
    check_axes_between("cond", a, 2);
    if (shape_of(a)[-1] == 0 || shape_of(a)[-2] == 0)
        fail("cond: the matrices of the shape {} are empty", to_string(shape_of(a)));
    const Array s = svdvals(a);
    return where(s(ellipsis, 0) == 0, std::numeric_limits<double>::infinity(),
                 s(ellipsis, 0) / s(ellipsis, -1));
}

Lstsq lstsq(const Array& a, const Array& b, std::optional<double> rcond) {
    check_axes_between("lstsq", b, 1);
    const Array columns = b.ndim() == 1 ? expand_dims(b, 1) : b;
    const Batch batch("lstsq", a, columns);
    if (shape_of(a)[-2] != shape_of(columns)[-2])
        fail("lstsq: the matrix {} and the right side {} must have equally many rows", to_string(shape_of(a)),
             to_string(shape_of(b)));
    const auto compute = [&](const Arrays& x) {
        const auto [left, right] = inverse_factors(x[0], cutoffs("lstsq", x[0], rcond));
        return Arrays{matmul(left, matmul(right, x[1]))};
    };
    const auto rule = [rcond](const RuleCall& call) {
        const Array inverse = pinv(call.arguments[0], rcond);
        return Arrays{through_pseudo_inverse(call.arguments[0], inverse,
                                             matmul(call.gradients[0], adjoint(call.arguments[1]))),
                      matmul(adjoint(inverse), call.gradients[0])};
    };
    const Array x =
        batch.restored(with_rule({batch.matrices(a), batch.matrices(columns)}, compute, rule).front());
    const Array s = svdvals(a.astype(type_of(x)));
    return {b.ndim() == 1 ? x(ellipsis, 0) : x, sum(squared_length(columns - matmul(a, x)), -2),
            sum(counts_as_nonzero(s, cutoffs("lstsq", a.astype(type_of(x)), rcond)), -1), s};
}

}  // namespace vgpu::linalg
