#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/sparse/sparsity.hpp"
#include "vgpu/iterate.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/operators.hpp"

namespace vgpu::sparse {

using namespace frontend;

namespace {

/// The positions of whole rows of a vector or a matrix. Those of row -1 are negative.
Array positions_of_rows(const Array& rows, const Shape& shape) {
    if (shape.size() == 1) return rows;
    return expand_dims(rows, -1).astype(index_type(ir::element_count(shape))) * shape[1] +
           primitive::iota({shape[1]}, place_of(rows));
}

Array terms_of(const Array& values, const Array& rows, const Array& dense) {
    return (dense.ndim() == 1 ? values : expand_dims(values, -1)) *
           primitive::gather(dense, positions_of_rows(rows, shape_of(dense)));
}

Array padded_terms_of(const Array& values, const Array& columns, const Array& dense) {
    return where((dense.ndim() == 1 ? columns : expand_dims(columns, -1)) >= 0,
                 terms_of(values, columns, dense), 0);
}

Array padded_product(const Sparsity& sparsity, const Array& values, const Array& dense) {
    // Written out, the product fuses with the work around it.
    constexpr std::int64_t most_unrolled_terms = 12;
    const std::int64_t width = shape_of(values)[0];
    if (width == 0 || width > most_unrolled_terms)
        return sparsity.row_sums(padded_terms_of(values, sparsity.columns, dense));
    Array total = padded_terms_of(values(0), sparsity.columns(0), dense);
    for (std::int64_t k = 1; k < width; ++k)
        rebind(total, total + padded_terms_of(values(k), sparsity.columns(k), dense));
    return total;
}

void check_inner_sizes(const Matrix& a, const Array& dense, bool dense_is_first) {
    check_axes_between("matmul", dense, 1, 2);
    check_same_device("matmul", Sparsity::values_of(a), dense);
    const Shape left = dense_is_first ? shape_of(dense) : a.shape();
    const Shape right = dense_is_first ? a.shape() : shape_of(dense);
    if (left[-1] != right[0])
        fail("matmul: cannot multiply {} by {}: the inner sizes {} and {} differ", to_string(left),
             to_string(right), left[-1], right[0]);
}

}  // namespace

Array matmul(const Matrix& a, const Array& dense) {
    check_inner_sizes(a, dense, false);
    const Sparsity& sparsity = *Sparsity::of(a);
    const Array& values = Sparsity::values_of(a);
    if (sparsity.is_padded()) return padded_product(sparsity, values, dense);
    if (dense.ndim() == 1) return sparsity.row_sums(terms_of(values, sparsity.columns, dense));

    const Array vectors = transpose(dense);
    const Array products = primitive::constant(0, common_type(values, dense),
                                               {shape_of(dense)[1], a.shape()[0]}, place_of(dense));
    const auto multiply_one = [&](const Array& k, Array now) {
        now(k) = matmul(a, vectors(k));
        return now;
    };
    return transpose(products.size() == 0 ? products
                                          : iterate_indexed(shape_of(dense)[1], multiply_one, products));
}

Array transposed_product(const Matrix& a, const Array& dense) {
    const Sparsity& sparsity = *Sparsity::of(a);
    const Array terms = terms_of(Sparsity::values_of(a), sparsity.rows_of_slots(), dense);
    const Shape shape = with_extent(shape_of(dense), 0, a.shape()[1]);
    return primitive::scatter(primitive::constant(0, type_of(terms), shape, place_of(dense)),
                              positions_of_rows(sparsity.columns, shape), terms, primitive::Repeats::add_up);
}

Array matmul(const Array& dense, const Matrix& a) {
    check_inner_sizes(a, dense, true);
    return transpose(transposed_product(a, transpose(dense)));
}

}  // namespace vgpu::sparse
