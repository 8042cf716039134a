// The calls of linalg.hpp that rest on elimination, which run on any device.

#include "frontend/array/views.hpp"
#include "frontend/autodiff/rules.hpp"
#include "frontend/complex/pair.hpp"
#include "frontend/linalg/blocked.hpp"
#include "frontend/linalg/lapack.hpp"
#include "frontend/linalg/unrolled.hpp"
#include "vgpu/algebra.hpp"
#include "vgpu/complex.hpp"
#include "vgpu/linalg.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"

namespace vgpu::linalg {

using namespace frontend;
using ir::Defect;

namespace {

bool is_worth_unrolling(const Array& a) {
    constexpr std::int64_t most_rows = 4;
    constexpr std::int64_t fewest_on_cpu = 256;
    return a.size() > 0 && shape_of(a)[1] <= most_rows && (is_for_gpu(a) || shape_of(a)[0] >= fewest_on_cpu);
}

/// Every entry has the shape of a row of `b`, so that all the work is one kernel.
std::vector<Equation> equations_of(const Array& a, const std::optional<Array>& b = {}) {
    std::vector<Equation> rows(shape_of(a)[1]);
    for (std::int64_t i = 0; i < std::ssize(rows); ++i) {
        for (std::int64_t j = 0; j < std::ssize(rows); ++j)
            rows[i].push_back(
                broadcast(a(slice(), i, j, newaxis), {shape_of(a)[0], b ? shape_of(*b)[2] : 1}));
        if (b) rows[i].push_back((*b)(slice(), i));
    }
    return rows;
}

Array stacked_rows(std::vector<Array> rows) {
    for (Array& row : rows) rebind(row, primitive::materialise(row));
    return stack(rows, 1);
}

Array diagonal_of(const Array& a) { return diagonal(a, 0, 1, 2); }
Array turned_round(const Array& a) { return flip(a, {1, 2}); }

Array lower_solution(const Array& a, const Array& b) {
    if (!is_for_gpu(a) || b.size() == 0) return run_lapack(LapackRoutine::solve_lower, a, b).front();
    return unless(diagonal_of(a) == 0, Defect::singular, solve_lower_in_blocks(a, b));
}

Array solution(const Array& a, const Array& b) {
    const std::int64_t n = shape_of(a)[1];
    if (is_worth_unrolling(a)) {
        std::vector<Equation> rows = equations_of(a, b);
        Array has_zero = primitive::constant(false, bool_, {}, place_of(a));
        for (const Array& pivot : eliminate(rows, n)) rebind(has_zero, has_zero | (pivot == 0));
        return unless(has_zero, Defect::singular, stacked_rows(substitute_back(rows)));
    }
    if (!is_for_gpu(a) || b.size() == 0) return run_lapack(LapackRoutine::solve, a, b).front();
    const Array rows = eliminate_in_blocks(concatenate({a, b}, 2)).rows;
    return flip(lower_solution(turned_round(rows(ellipsis, slice(n))), flip(rows(ellipsis, slice(n, {})), 1)),
                1);
}

/// Their product is the determinant.
Array signed_pivots(const Array& a) {
    if (is_worth_unrolling(a)) {
        std::vector<Equation> rows = equations_of(a);
        return stacked_rows(eliminate(rows, rows.size()));
    }
    if (!is_for_gpu(a) || a.size() == 0) return run_lapack(LapackRoutine::pivots, a).front();
    const auto [rows, sign] = eliminate_in_blocks(a);
    const Array pivots = expand_dims(diagonal_of(rows), 2);
    return where((coordinates(shape_of(pivots), only(1), place_of(a)) == 0) & (sign < 0), -pivots, pivots);
}

Arrays sign_and_log(const Array& pivots) {
    return {prod(sign(pivots), 1, keepdims), sum(log(abs(pivots)), 1, keepdims)};
}

Array solve_matrices(const Array& a, const Array& b) {
    return with_rule(
               {a, b}, [](const Arrays& x) { return Arrays{solution(x[0], x[1])}; },
               [](const RuleCall& call) {
                   const Array of_b = solve(adjoint(call.arguments[0]), call.gradients[0]);
                   return Arrays{-matmul(of_b, adjoint(call.results[0])), of_b};
               })
        .front();
}

Array solve_lower(const Array& a, const Array& b) {
    return with_rule(
               {a, b}, [](const Arrays& x) { return Arrays{lower_solution(x[0], x[1])}; },
               [](const RuleCall& call) {
                   const Array of_b = solve_triangular(adjoint(call.arguments[0]), call.gradients[0]);
                   return Arrays{-tril(matmul(of_b, adjoint(call.results[0]))), of_b};
               })
        .front();
}

Array solve_upper(const Array& a, const Array& b) {
    return flip(solve_lower(turned_round(a), flip(b, 1)), 1);
}

Array solve_by(Name name, Array (*solver)(const Array&, const Array&), const Array& a, const Array& b) {
    check_square(name, a);
    check_axes_between(name, b, 1);
    const std::int64_t n = shape_of(a)[-1];
    const Array columns = b.ndim() == 1 ? expand_dims(b, 1) : b;
    if (shape_of(columns)[-2] != n) {
        fail("{}: cannot solve {} for {}: the right side must be a vector of {}, or matrices of {} rows",
             name, to_string(shape_of(a)), to_string(shape_of(b)), n, n);
    }
    const Batch batch(name, a, columns);
    if (a.ndim() == 2 && b.ndim() > 2 && b.size() > 0) {
        // One matrix is factorised once.
        const Array by_row = moveaxis(b, -2, 0);
        return moveaxis(
            reshaped(solve_by(name, solver, a, reshaped(by_row, {n, b.size() / n})), shape_of(by_row)), 0,
            -2);
    }
    const Array x = solver(batch.matrices(a), batch.matrices(columns));
    return b.ndim() == 1 ? batch.restored(x, {n}) : batch.restored(x);
}

Array cholesky_factor(const Array& a) {
    if (!is_for_gpu(a) || a.size() == 0) return tril(run_lapack(LapackRoutine::cholesky, a).front());
    const Array factor = cholesky_in_blocks(a);
    return unless(!(real(diagonal_of(factor)) > 0), Defect::indefinite, tril(factor));
}

Arrays through_cholesky(const RuleCall& call) {
    const Array upper = adjoint(call.results[0]);
    const Array product = matmul(upper, tril(call.gradients[0]));
    const Array middle =
        0.5 * where(on_diagonal(upper), real(product), tril(product) + adjoint(tril(product)));
    return {solve_upper(upper, adjoint(solve_upper(upper, middle)))};
}

}  // namespace

Array solve(const Array& a, const Array& b) { return solve_by("solve", solve_matrices, a, b); }

Array solve_triangular(const Array& a, const Array& b, bool lower, bool unit_diagonal) {
    check_square("solve_triangular", a);
    return solve_by("solve_triangular", lower ? solve_lower : solve_upper,
                    unit_diagonal ? where(on_diagonal(a), true, a) : a, b);
}

Array inv(const Array& a) {
    check_square("inv", a);
    return solve(a, identity_like(a));
}

Array matrix_power(const Array& a, AnyInteger n) {
    check_square("matrix_power", a);
    if (n.value == 0) return identity_like(a);
    if (n.value == 1) return a;
    if (n.value < 0) return matrix_power(inv(a), checked_product("matrix_power", n.value, -1));
    const Array half = matrix_power(a, n.value / 2);
    return n.value % 2 == 0 ? matmul(half, half) : matmul(matmul(half, half), a);
}

Array det(const Array& a) {
    check_square("det", a);
    const Batch batch("det", a);
    const auto compute = [](const Arrays& x) {
        const Array pivots = signed_pivots(x[0]);
        const Array product = prod(pivots, 1, keepdims);
        // The product may leave the type's range on its way to a result within it.
        const Arrays parts = sign_and_log(pivots);
        return Arrays{where(isfinite(product) & (product != 0), product, parts[0] * exp(parts[1]))};
    };
    const auto rule = [](const RuleCall& call) {
        return Arrays{call.gradients[0] * conj(call.results[0]) * adjoint(inv(call.arguments[0]))};
    };
    return batch.restored(with_rule({batch.matrices(a)}, compute, rule).front(), {});
}

Slogdet slogdet(const Array& a) {
    check_square("slogdet", a);
    const Batch batch("slogdet", a);
    const auto rule = [](const RuleCall& call) {
        const Array turn = imag(call.gradients[0] * conj(call.results[0]));
        const Array factor =
            is_complex(call.results[0]) ? make_complex(call.gradients[1], turn) : call.gradients[1];
        return Arrays{factor * adjoint(inv(call.arguments[0]))};
    };
    const Arrays parts = with_rule(
        {batch.matrices(a)}, [](const Arrays& x) { return sign_and_log(signed_pivots(x[0])); }, rule);
    return {batch.restored(parts[0], {}), batch.restored(parts[1], {})};
}

Array cholesky(const Array& a) {
    check_square("cholesky", a);
    const Batch batch("cholesky", a);
    return batch.restored(with_rule(
                              {batch.matrices(a)},
                              [](const Arrays& x) { return Arrays{cholesky_factor(x[0])}; }, through_cholesky)
                              .front());
}

}  // namespace vgpu::linalg
