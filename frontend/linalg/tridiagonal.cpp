// Here the systems run along the first axis. All three ways pivot.

#include <bit>

#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/autodiff/rules.hpp"
#include "frontend/linalg/lapack.hpp"
#include "frontend/linalg/unrolled.hpp"
#include "frontend/ops/elementwise.hpp"
#include "vgpu/complex.hpp"
#include "vgpu/linalg.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"

namespace vgpu::linalg {

using namespace frontend;

namespace {

/// The coefficients have the length of `b`, and broadcast along its other axes.
struct Tridiagonal {
    std::int64_t length() const { return shape_of(b)[0]; }
    std::int64_t lines() const { return b.size() / length(); }

    Array below;
    Array diagonal;
    Array above;
    Array b;
};

/// `a` from row `first` on, followed by `fill` up to `length` rows.
Array rows_then(const Array& a, std::int64_t first, std::int64_t length, int fill) {
    const Array filled =
        primitive::constant(fill, type_of(a), with_extent(shape_of(a), 0, length), place_of(a));
    return primitive::overlay(filled, a(slice(first, {})), ir::AxisMap::identity(a.ndim()));
}

Array one_row_later(const Array& a) { return flip(rows_then(flip(a, 0), 1, shape_of(a)[0], 0), 0); }

Array by_lapack(const Tridiagonal& system) {
    const auto as_columns = [&](const Array& a) {
        return transpose(reshaped(broadcast(a, shape_of(system.b)), {system.length(), system.lines()}));
    };
    const Array diagonals =
        stack({as_columns(system.below), as_columns(system.diagonal), as_columns(system.above)}, 2);
    const Array x =
        run_lapack(LapackRoutine::tridiagonal, diagonals, expand_dims(as_columns(system.b), 2)).front();
    return reshaped(transpose(x(ellipsis, 0)), shape_of(system.b));
}

/// Thomas's method: one sweep down all the lines at once, and one back up.
Array by_sweeps(const Tridiagonal& system) {
    const std::int64_t n = system.length();
    const Array above = rows_then(system.above(slice(-1)), 0, n, 0);
    const Equation next{rows_then(system.below, 1, n, 0), rows_then(system.diagonal, 1, n, 1),
                        rows_then(above, 1, n, 0), rows_then(system.b, 1, n, 0)};
    const Array zeros = primitive::constant_like(system.b, 0);
    const Array zero = zeros(0);
    const auto first_row = [&](const Array& a) { return broadcast(a(0), shape_of(zero)); };

    const auto sweep_down = [&](const Array& i, Arrays state) {
        std::vector<Equation> rows{{state[0], state[1], zero, state[2]},
                                   {next[0](i), next[1](i), next[2](i), next[3](i)}};
        const Array is_zero = eliminate(rows, 1).front() == 0;
        for (std::size_t k = 0; k < 3; ++k) {
            state[k] = rows[1][k + 1];
            state[k + 3](i) = rows[0][k + 1] / rows[0][0];
        }
        state[6] = where(is_zero, 1, state[6]);
        return state;
    };
    const Arrays swept = iterate_indexed(
        n, sweep_down,
        Arrays{first_row(system.diagonal), first_row(above), system.b(0), zeros, zeros, zeros, real(zero)});

    const auto sweep_up = [&](const Array& step, const Array& nearer, const Array& farther, Array x) {
        const Array i = n - 1 - step;
        const Array found = swept[5](i) - swept[3](i) * nearer - swept[4](i) * farther;
        x(i) = found;
        return std::tuple{found, nearer, x};
    };
    return unless(swept[6] != 0, ir::Defect::singular,
                  std::get<2>(iterate_indexed(n, sweep_up, zero, zero, zeros)));
}

/// Wright's cyclic reduction. Pair j of equations ties the pairs of unknowns j and j + 1, and the first and
/// the last unknown are zero. Each level eliminates every other pair of unknowns.
class CyclicReduction {
public:
    explicit CyclicReduction(const Tridiagonal& system) : system_(system) {}

    Array run() && {
        const std::int64_t n = system_.length();
        const auto length = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(n)));
        const auto every_other = [&](const Array& a, int first, int fill) {
            return broadcast(rows_then(a, 0, length, fill),
                             with_extent(shape_of(system_.b), 0, length))(slice(first, {}, 2));
        };
        const Array below = one_row_later(rows_then(system_.below, 1, n, 0));
        std::vector<Equation> pairs;
        for (const int k : {0, 1}) {
            pairs.push_back({every_other(below, k, 0), every_other(system_.diagonal, k, 1),
                             every_other(system_.above(slice(-1)), k, 0), every_other(system_.b, k, 0)});
            pairs[k].insert(pairs[k].begin() + (k == 0 ? 3 : 0), primitive::constant_like(pairs[k][0], 0));
        }
        const Arrays unknowns = solve_pairs(pairs);
        const Array x = interleaved_rows(unknowns[1](slice(-1)), unknowns[0](slice(1, {})))(slice(n));
        return unless(has_zero_, ir::Defect::singular, x);
    }

private:
    static Array interleaved_rows(const Array& even, const Array& odd) {
        const Shape shape = with_extent(shape_of(even), 0, shape_of(even)[0] + shape_of(odd)[0]);
        const Array with_even = primitive::update(
            primitive::constant(0, type_of(even), shape, place_of(even)), even, along(even.ndim(), 0, 0, 2));
        return primitive::update(with_even, odd, along(even.ndim(), 0, 1, 2));
    }

    void eliminate_pair(std::vector<Equation>& rows) {
        const Arrays pivots = eliminate(rows, 2);
        rebind(has_zero_, has_zero_ | any((pivots[0] == 0) | (pivots[1] == 0)));
    }

    Arrays solve_pairs(const std::vector<Equation>& pairs) {
        const Array zero = primitive::constant_like(pairs[0][0](slice(0, {}, 2)), 0);
        std::vector<Equation> rows;
        if (shape_of(pairs[0][0])[0] == 1) {
            for (const Equation& row : pairs) rows.push_back({row[1], row[2], row[4]});
            eliminate_pair(rows);
            const Arrays ends = substitute_back(rows);
            return {concatenate({zero, ends[1]}), concatenate({ends[0], zero})};
        }
        for (const Equation& row : pairs) {
            const auto even = [&](int k) { return row[k](slice(0, {}, 2)); };
            const auto odd = [&](int k) { return row[k](slice(1, {}, 2)); };
            rows.push_back({even(2), even(3), even(0), even(1), zero, zero, even(4)});
            rows.push_back({odd(0), odd(1), zero, zero, odd(2), odd(3), odd(4)});
        }
        eliminate_pair(rows);
        std::vector<Equation> coarse(2);
        for (std::size_t i = 0; i < 2; ++i)
            std::transform(rows[i + 2].begin() + 2, rows[i + 2].end(), std::back_inserter(coarse[i]),
                           primitive::materialise);
        const Arrays outer = solve_pairs(coarse);
        const Arrays middle = substitute_back(
            rows, {outer[0](slice(-1)), outer[1](slice(-1)), outer[0](slice(1, {})), outer[1](slice(1, {}))});
        return {interleaved_rows(outer[0], primitive::materialise(middle[0])),
                interleaved_rows(outer[1], primitive::materialise(middle[1]))};
    }

    const Tridiagonal& system_;
    Array has_zero_ = primitive::constant(false, bool_, {}, place_of(system_.b));
};

Array tridiagonal_solution(const Tridiagonal& system) {
    // A sweep is only as parallel as there are lines.
    constexpr std::int64_t fewest_lines_on_cpu = 16;
    constexpr std::int64_t longest_lone_sweep = 4096;
    if (!is_for_gpu(system.b))
        return system.lines() < fewest_lines_on_cpu ? by_lapack(system) : by_sweeps(system);
    return system.length() > longest_lone_sweep && system.lines() < 256 ? CyclicReduction(system).run()
                                                                        : by_sweeps(system);
}

Arrays through_tridiagonal(const RuleCall& call) {
    const Arrays& given = call.arguments;
    const Shape& shape = shape_of(given[3]);
    const Array x = conj(reshaped(call.results[0], shape));
    const Array of_b =
        solve_tridiagonal(conj(one_row_later(given[2])), conj(given[1]),
                          conj(rows_then(given[0], 1, shape[0], 0)), reshaped(call.gradients[0], shape), 0);
    Arrays gradients{-of_b * one_row_later(x), -of_b * x, -of_b * rows_then(x, 1, shape[0], 0), of_b};
    for (std::size_t k = 0; k < 3; ++k) {
        AxisSet repeated = 0;
        for (int axis = 0; axis < x.ndim(); ++axis) {
            if (shape_of(given[k])[axis] != shape[axis]) repeated |= only(axis);
        }
        rebind(gradients[k],
               reshaped(primitive::reduce(gradients[k], Op::add, repeated), shape_of(given[k])));
    }
    return gradients;
}

}  // namespace

Array solve_tridiagonal(const Operand& below, const Operand& diagonal, const Operand& above, const Array& b,
                        AnyInteger given_axis) {
    constexpr Name name = "solve_tridiagonal";
    const DType type = working_type(common_type(below, diagonal, above, b));
    Arrays arguments;
    Shape shape = shape_of(b);
    for (const Operand& operand : {below, diagonal, above, Operand(b)}) {
        arguments.push_back(to_array(name, operand, type, place_of(b)));
        check_same_device(name, b, arguments.back());
        shape = broadcast_together(name, shape, shape_of(arguments.back()));
    }
    const int axis = checked_axis(name, given_axis, shape_of(b)) + ir::rank_of(shape) - b.ndim();
    rebind(arguments[3], broadcast(arguments[3], shape));
    if (arguments[3].size() == 0) return arguments[3];
    const Shape line = with_extent(with_unit_axes(shape, primitive::every_axis(max_ndim)), axis, shape[axis]);
    for (Array& a : arguments)
        rebind(a, moveaxis(broadcast(a, broadcast_together(name, shape_of(a), line)), axis, 0));

    const auto compute = [](const Arrays& x) {
        const Tridiagonal system{x[0], x[1], x[2], x[3]};
        return Arrays{reshaped(tridiagonal_solution(system), {1, system.length(), system.lines()})};
    };
    return moveaxis(
        reshaped(with_rule(arguments, compute, through_tridiagonal).front(), shape_of(arguments[3])), 0,
        axis);
}

}  // namespace vgpu::linalg
