#pragma once

#include "frontend/array/checks.hpp"
#include "vgpu/sparse.hpp"

namespace vgpu::detail {

/// Where a matrix has entries. Each entry has a slot, and a matrix's values have the shape of the slots.
///
/// Rows of about one length are padded: the slots are (entries of the longest row, rows), so that
/// neighbouring rows are neighbours in memory, and a product is one kernel. Otherwise the slots are the
/// entries in order, and a product is a segmented sum.
struct Sparsity {
    using Matrix = sparse::Matrix;

    /// Takes the entries in order, with no repeats.
    Sparsity(const Shape& extents, const Array& entry_rows, const Array& entry_columns);

    static const std::shared_ptr<const Sparsity>& of(const Matrix& a) { return a.sparsity_; }
    static const Array& values_of(const Matrix& a) { return a.values_; }
    static Matrix matrix(std::shared_ptr<const Sparsity> sparsity, Array values) {
        return {std::move(sparsity), std::move(values)};
    }

    bool is_padded() const { return columns.ndim() == 2; }
    Array rows_of_entries() const;
    Array slots_of_entries() const;
    Array rows_of_slots() const;
    /// The sum of each row's terms, which have the shape of the slots. Padding must be zero.
    Array row_sums(const Array& terms) const;

    Shape shape;
    std::int64_t entries = 0;
    Array starts;   ///< Of each row's entries, and their end.
    Array columns;  ///< Of each slot, or -1 for padding.
    Array layout;   ///< As `ir::Segments` takes it, unless it is padded.
};

}  // namespace vgpu::detail

namespace vgpu::sparse {

using detail::Sparsity;

/// The product of the transpose with a vector or a matrix, for which no new pattern is needed.
Array transposed_product(const Matrix& a, const Array& dense);

}  // namespace vgpu::sparse
