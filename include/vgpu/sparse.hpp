#pragma once

// Sparse matrices, and iterative solvers for them or for any linear function.

#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "vgpu/array.hpp"
#include "vgpu/files.hpp"

namespace vgpu::detail {
struct Sparsity;
}

namespace vgpu::sparse {

/// A matrix that stores only some entries, like SciPy's `csr_array`. It is a value, and cheap to copy.
/// Its values are an array like any other, so they may depend on a loop's state and have gradients.
class Matrix {
public:
    Shape shape() const;
    /// The number of stored entries.
    std::int64_t nnz() const;
    DType dtype() const { return values_.dtype(); }
    std::string device() const { return values_.device(); }

    /// Where each row starts, and each entry's column and value. Columns ascend within a row.
    Array indptr() const;
    Array indices() const;
    Array data() const;

    Array toarray() const;
    Array diagonal() const;
    /// It waits, as `from_coo` does.
    Matrix transpose() const;

private:
    friend detail::Sparsity;

    Matrix(std::shared_ptr<const detail::Sparsity> sparsity, Array values)
        : sparsity_(std::move(sparsity)), values_(std::move(values)) {}

    std::shared_ptr<const detail::Sparsity> sparsity_;
    Array values_;
};

/// The matrix with values[k] at (rows[k], columns[k]). The three broadcast, and repeats add up. Integer
/// values become floats. It waits for the rows and the columns, but not for the values.
Matrix from_coo(const Array& rows, const Array& columns, const Operand& values, const Shape& shape);
/// The same, where row i has the entries from indptr[i] up to indptr[i + 1].
Matrix from_csr(const Array& indptr, const Array& columns, const Operand& values, const Shape& shape);
/// The entries of a matrix that are not zero.
Matrix from_dense(const Array& a);

/// Reads a Matrix Market file, which may be compressed with gzip. The type is float32 or float64, and a
/// complex file gives the complex type of that precision.
Matrix load_mtx(const detail::Path& path, DType type = float32);
/// Writes one, with all the digits of its type, as safely as `save` does.
void save_mtx(const detail::Path& path, const Matrix& a);

/// The product with a dense vector or matrix.
Array matmul(const Matrix& a, const Array& dense);
Array matmul(const Array& dense, const Matrix& a);

/// A linear function of an array, such as a stencil, which gives one of the same shape.
using LinearOperator = std::function<Array(const Array&)>;

/// The preconditioner that divides by a diagonal, except where that is zero.
LinearOperator jacobi(const Array& diagonal);
LinearOperator jacobi(const Matrix& a);

struct SolverOptions {
    std::optional<Array> x0 = {};  ///< The first guess, by default zeros.
    /// It ends once the residual's norm is at most max(rtol * norm(b), atol).
    double rtol = 1e-5;
    double atol = 0;
    /// By default ten for each unknown. In a body of `iterate` it must be set, and all of them run.
    std::optional<std::int64_t> maxiter = {};
    /// An approximate inverse. By default a matrix gets `jacobi`, and a function none.
    LinearOperator preconditioner = {};
};

/// As in SciPy: `auto [x, info] = cg(a, b)`.
struct Solution {
    Array x;
    Array info;  ///< 0 if it converged, and else the number of iterations.
};

/// Conjugate gradients, for a symmetric or Hermitian matrix that is positive definite.
Solution cg(const Matrix& a, const Array& b, const SolverOptions& options = {});
Solution cg(const LinearOperator& a, const Array& b, const SolverOptions& options = {});
/// BiCGSTAB, for any square matrix.
Solution bicgstab(const Matrix& a, const Array& b, const SolverOptions& options = {});
Solution bicgstab(const LinearOperator& a, const Array& b, const SolverOptions& options = {});

}  // namespace vgpu::sparse
