#pragma once

// Within this folder, matrices have the shape (matrices, rows, columns), and a type of 32 or 64 bits for each
// part.

#include "frontend/array/checks.hpp"
#include "ir/graph/faults.hpp"

namespace vgpu::frontend {

/// The axes of the user's arrays that come before those of a matrix.
class Batch {
public:
    /// Checks that there are matrices.
    Batch(Name name, const Array& a);
    Batch(Name name, const Array& a, const Array& b);

    std::int64_t count() const { return ir::element_count(shape_); }
    Array matrices(const Array& a) const;
    /// The reverse. The result's last axes may be given, to drop those of extent 1.
    Array restored(const Array& matrices) const;
    Array restored(const Array& matrices, const Shape& each) const;

private:
    Shape shape_;
    DType type_;
};

void check_square(Name name, const Array& a);

/// The conjugate transpose.
Array adjoint(const Array& a);
/// Whether each element of the last two axes is on the diagonal.
Array on_diagonal(const Array& a);
Array identity_like(const Array& a);

/// `a`, but reading anything that is computed from it throws if any element of `failed` is true.
Array unless(const Array& failed, ir::Defect defect, const Array& a);

/// Whether the solvers for these matrices run on a GPU. Otherwise they are LAPACK's.
bool is_for_gpu(const Array& a);

}  // namespace vgpu::frontend
