#pragma once

// NumPy's `linalg`. The last two axes are a matrix, and any before them a batch. A singular or indefinite
// matrix throws no later than the next read of what is computed from it.

#include <optional>

#include "vgpu/array.hpp"
#include "vgpu/reductions.hpp"

namespace vgpu::linalg {

using vgpu::norm;

/// The x for which `matmul(a, x)` is `b`. That is a vector if it has one axis, and else matrices.
Array solve(const Array& a, const Array& b);
/// The same from one triangle of `a`, as in SciPy. With `unit_diagonal`, its diagonal is taken for ones.
Array solve_triangular(const Array& a, const Array& b, bool lower = false, bool unit_diagonal = false);
/// Solves below[i] x[i - 1] + diagonal[i] x[i] + above[i] x[i + 1] = b[i] along an axis of `b`. The three
/// broadcast against `b`, and the first of `below` and the last of `above` along the axis are ignored.
Array solve_tridiagonal(const Operand& below, const Operand& diagonal, const Operand& above, const Array& b,
                        detail::AnyInteger axis = -1);
/// The inverse.
Array inv(const Array& a);
/// `a` times itself `n` times. A negative power is one of the inverse.
Array matrix_power(const Array& a, detail::AnyInteger n);

/// The determinant.
Array det(const Array& a);
struct Slogdet {
    Array sign;
    Array logabsdet;
};
/// The same in a form that cannot overflow.
Slogdet slogdet(const Array& a);

/// The lower L for which L L* is `a`, from the lower triangle of `a`.
Array cholesky(const Array& a);

// The calls below run on the CPU, wherever their arrays are.

struct Qr {
    Array q;
    Array r;
};
/// For a matrix of m x n, Q has min(m, n) columns, or m if it is `complete`.
enum class QrMode : std::uint8_t { reduced, complete };
Qr qr(const Array& a, QrMode mode = QrMode::reduced);

struct Svd {
    Array u;
    Array s;  ///< In descending order.
    Array vh;
};
/// Without `full_matrices`, `u` and `vh` have only one vector for each singular value.
Svd svd(const Array& a, bool full_matrices = true);
Array svdvals(const Array& a);

struct Eig {
    Array eigenvalues;
    Array eigenvectors;  ///< In the columns, with length 1.
};
/// Of a symmetric or Hermitian matrix, from its lower triangle. The values ascend.
Eig eigh(const Array& a);
Array eigvalsh(const Array& a);
/// Of any square matrix. The results are always complex.
Eig eig(const Array& a);
Array eigvals(const Array& a);

// Singular values up to `rcond` times the greatest count as zero. By default that is max(m, n) rounding
// errors. An array gives one for each matrix.

/// The pseudo-inverse.
Array pinv(const Array& a, const std::optional<Operand>& rcond = {});
/// The number of singular values that are not zero.
Array matrix_rank(const Array& a, const std::optional<Operand>& rcond = {});
/// The greatest singular value over the least.
Array cond(const Array& a);

struct Lstsq {
    /// So that `Array x = lstsq(a, b)` takes the solution alone.
    operator Array() const { return x; }

    Array x;
    Array residuals;  ///< The sum of their squares, for each column of `b`.
    Array rank;
    Array s;
};
/// The shortest x that brings `matmul(a, x)` as near to `b` as it can be.
Lstsq lstsq(const Array& a, const Array& b, std::optional<double> rcond = {});

}  // namespace vgpu::linalg
