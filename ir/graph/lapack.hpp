#pragma once

#include <string_view>
#include <vector>

#include "ir/base/types.hpp"

namespace vgpu::ir {

/// What each takes and gives, for a matrix of m x n, k = min(m, n), and r right sides.
enum class LapackRoutine : std::uint8_t {
    solve,            ///< Also takes the right sides. Gives the solutions.
    solve_lower,      ///< The same, from the lower triangle.
    tridiagonal,      ///< The same, from the three diagonals as the matrix's columns.
    pivots,           ///< The diagonal of U in an LU factorisation, negated at each exchange of rows.
    cholesky,         ///< The lower factor, with anything above its diagonal.
    qr,               ///< Q of m x k, and R of m x n with anything below its diagonal.
    complete_qr,      ///< The same with Q of m x m.
    singular_values,  ///< k reals.
    svd,              ///< Those, U of m x k and Vh of k x n.
    full_svd,         ///< The same with square factors.
    eigvalsh,         ///< n reals, from the lower triangle.
    eigh,             ///< Those, and the vectors.
    eig,              ///< The values and the vectors, both complex.
};

std::string_view name_of(LapackRoutine routine);

/// The operands have the shape (matrices, columns, rows, parts), which is LAPACK's order, with two parts for
/// a complex number. The result has a row for each matrix: a status, which is 0 if all is well, and the
/// fields.
struct LapackCall {
    /// A matrix in LAPACK's order.
    struct Field {
        std::int64_t rows = 0;
        std::int64_t columns = 0;
        std::int64_t parts = 1;
        std::int64_t start = 0;
    };

    LapackCall() = default;
    LapackCall(LapackRoutine which, const Shape& matrices, const Shape& last_operand);

    LapackRoutine routine = LapackRoutine::solve;
    Field matrix;
    std::vector<Field> fields;
    std::int64_t row_length = 1;
};

}  // namespace vgpu::ir
