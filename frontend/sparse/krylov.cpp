#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/autodiff/rules.hpp"
#include "frontend/complex/pair.hpp"
#include "frontend/loops/open_loop.hpp"
#include "frontend/ops/elementwise.hpp"
#include "frontend/sparse/sparsity.hpp"
#include "vgpu/complex.hpp"
#include "vgpu/grad.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/reductions.hpp"

namespace vgpu::sparse {

using namespace frontend;

namespace {

enum class Method : std::uint8_t { cg, bicgstab };

Name name_of(Method method) { return method == Method::cg ? "cg" : "bicgstab"; }
Array inner_product(const Array& a, const Array& b) { return sum(conj(a) * b); }
Array squared_norm(const Array& a) { return sum(squared_length(a)); }

/// The host looks at the residual only now and then, so steps after convergence must change nothing.
class KrylovSolver {
public:
    KrylovSolver(Method method, const LinearOperator& a, const SolverOptions& options)
        : method_(method), a_(a), options_(options) {}

    Solution solve(const Array& given) {
        const Name name = name_of(method_);
        const bool is_traced = !OpenLoop::of_this_thread().empty();
        if (is_traced && !options_.maxiter)
            fail("{}: in a body of iterate or compile it cannot wait for convergence: set maxiter", name);
        const std::int64_t most_steps = options_.maxiter.value_or(10 * given.size());
        if (most_steps < 0) fail("{}: maxiter {} is negative", name, most_steps);
        if (!(options_.rtol >= 0 && options_.atol >= 0))
            fail("{}: the tolerances {} and {} must not be negative", name, options_.rtol, options_.atol);

        const DType own_type = working_type(options_.x0 ? common_type(given, *options_.x0) : type_of(given));
        const DType type = common_type(applied(a_, given.astype(own_type)), given.astype(own_type));
        // At this scale no square leaves the type's range.
        const Array largest = given.size() == 0 ? squared_norm(given.astype(type))
                                                : stop_gradient(max(abs(given.astype(type))));
        const Array scale = where(largest == 0, 1, largest);
        const Array b = given.astype(type) / scale;
        bound_ = stop_gradient(
            maximum(options_.rtol * options_.rtol * squared_norm(b), square(options_.atol / scale)));

        const Array zeros = primitive::constant_like(b, 0);
        const Array guess =
            options_.x0 ? where(largest == 0, 0, fitted(name, *options_.x0, type, shape_of(b), b) / scale)
                        : zeros;
        first_residual_ = options_.x0 ? b - applied(a_, guess) : b;
        const Arrays start = first_state(guess);
        const auto step = [&](const Arrays& state) {
            return method_ == Method::cg ? cg_step(state) : bicgstab_step(state);
        };
        constexpr int steps_between_checks = 32;
        const Arrays last = is_traced ? iterate(most_steps, step, start)
                                      : iterate_until(
                                            most_steps, steps_between_checks, step,
                                            [&](const Arrays& state) { return !is_active(state); }, start)
                                            .state;
        return {last[x] * scale, where(last[residual_squared] <= bound_, 0, maximum(last[count], 1))};
    }

private:
    enum State : std::uint8_t { x, residual, direction, rho, residual_squared, count };

    Array applied(const LinearOperator& function, const Array& v) const {
        Array result = function(v);
        if (shape_of(result) != shape_of(v))
            fail("{}: a function gives the shape {} for {}, but must keep it", name_of(method_),
                 to_string(shape_of(result)), to_string(shape_of(v)));
        return result;
    }

    Array preconditioned(const Array& v) const {
        return options_.preconditioner
                   ? to_array(name_of(method_), applied(options_.preconditioner, v), type_of(v))
                   : v;
    }

    /// A `rho` of zero is a breakdown, from which no step leads on.
    Array is_active(const Arrays& state) const {
        return (state[residual_squared] > bound_) & (state[rho] != 0);
    }

    static Array quotient_if(const Array& condition, const Array& a, const Array& b) {
        return where(condition & (b != 0), a / b, 0);
    }

    Arrays first_state(const Array& guess) const {
        const Array& r = first_residual_;
        const Array p = method_ == Method::cg ? preconditioned(r) : r;
        return {guess,
                r,
                p,
                inner_product(r, p),
                squared_norm(r),
                primitive::constant(0, int32, {}, place_of(r))};
    }

    Arrays cg_step(const Arrays& state) const {
        const Array active = is_active(state);
        const Array& p = state[direction];
        const Array q = applied(a_, p);
        const Array alpha = quotient_if(active, state[rho], inner_product(p, q));
        const Array r = state[residual] - alpha * q;
        const Array z = preconditioned(r);
        const Array next_rho = inner_product(r, z);
        return {state[x] + alpha * p,
                r,
                z + quotient_if(active, next_rho, state[rho]) * p,
                next_rho,
                squared_norm(r),
                state[count] + active};
    }

    Arrays bicgstab_step(const Arrays& state) const {
        const Array active = is_active(state);
        const Array y = preconditioned(state[direction]);
        const Array v = applied(a_, y);
        const Array alpha = quotient_if(active, state[rho], inner_product(first_residual_, v));
        const Array s = state[residual] - alpha * v;
        const Array z = preconditioned(s);
        const Array t = applied(a_, z);
        const Array omega = quotient_if(active, inner_product(t, s), squared_norm(t));
        const Array r = s - omega * t;
        const Array next_rho = inner_product(first_residual_, r);
        const Array beta = quotient_if(active, next_rho, state[rho]) * quotient_if(active, alpha, omega);
        return {state[x] + alpha * y + omega * z,
                r,
                r + beta * (state[direction] - omega * v),
                next_rho,
                squared_norm(r),
                state[count] + active};
    }

    Method method_;
    const LinearOperator& a_;
    const SolverOptions& options_;
    Array bound_;
    Array first_residual_;
};

/// The gradient is one more solve, with the adjoint matrix.
Solution solve_matrix(Method method, const Matrix& a, const Array& b, const SolverOptions& options,
                      bool is_adjoint = false) {
    const Name name = name_of(method);
    if (a.shape()[0] != a.shape()[1] || shape_of(b) != Shape{a.shape()[0]})
        fail("{}: takes a square matrix and a vector of its size, but the shapes are {} and {}", name,
             to_string(a.shape()), to_string(shape_of(b)));
    check_same_device(name, Sparsity::values_of(a), b);
    Array info;
    const auto compute = [&](const Arrays& given) {
        const Matrix matrix = Sparsity::matrix(Sparsity::of(a), is_adjoint ? conj(given[0]) : given[0]);
        const LinearOperator product = [&](const Array& v) {
            return is_adjoint ? transposed_product(matrix, v) : matmul(matrix, v);
        };
        SolverOptions own = options;
        if (!own.preconditioner) own.preconditioner = jacobi(matrix);
        if (own.x0) own.x0 = stop_gradient(*own.x0);
        const Solution found = KrylovSolver(method, product, own).solve(given[1]);
        rebind(info, found.info);
        return Arrays{stop_gradient(found.x)(newaxis, newaxis)};
    };
    const auto rule =
        [method, is_adjoint, sparsity = Sparsity::of(a),
         again = SolverOptions{.rtol = options.rtol, .maxiter = options.maxiter}](const RuleCall& call) {
            const Array x = ravel(call.results[0]);
            const Array of_b =
                solve_matrix(method, Sparsity::matrix(sparsity, call.arguments[0]), ravel(call.gradients[0]),
                             again, method == Method::bicgstab && !is_adjoint)
                    .x;
            const Array products = primitive::gather(is_adjoint ? x : of_b, sparsity->rows_of_slots()) *
                                   conj(primitive::gather(is_adjoint ? of_b : x, sparsity->columns));
            return Arrays{where(sparsity->columns >= 0, -products, 0), of_b};
        };
    const Array x =
        with_rule({Sparsity::values_of(a), b.astype(working_type(type_of(b)))}, compute, rule).front();
    return {ravel(x), info};
}

}  // namespace

LinearOperator jacobi(const Array& diagonal) {
    return [inverse = primitive::materialise(1 / where(diagonal == 0, 1, diagonal))](const Array& v) {
        return inverse * v;
    };
}

LinearOperator jacobi(const Matrix& a) { return jacobi(a.diagonal()); }

Solution cg(const Matrix& a, const Array& b, const SolverOptions& options) {
    return solve_matrix(Method::cg, a, b, options);
}
Solution cg(const LinearOperator& a, const Array& b, const SolverOptions& options) {
    return KrylovSolver(Method::cg, a, options).solve(b);
}
Solution bicgstab(const Matrix& a, const Array& b, const SolverOptions& options) {
    return solve_matrix(Method::bicgstab, a, b, options);
}
Solution bicgstab(const LinearOperator& a, const Array& b, const SolverOptions& options) {
    return KrylovSolver(Method::bicgstab, a, options).solve(b);
}

}  // namespace vgpu::sparse
