// Making sparse matrices, and taking them apart.

#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/ops/elementwise.hpp"
#include "frontend/sparse/sparsity.hpp"
#include "ir/base/limits.hpp"
#include "vgpu/devices.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/patterns.hpp"
#include "vgpu/reductions.hpp"

namespace vgpu::sparse {

using namespace frontend;

namespace {

void check_integers(Name name, std::string_view what, const Array& a) {
    if (!ir::is_integer(type_of(a)) && a.size() > 0)
        fail("{}: the {} must be integers, but their type is {}", name, what, to_string(type_of(a)));
    check_closed(name, a);
}

void check_numbers(Name name, std::string_view what, const Array& numbers, std::int64_t count) {
    check_integers(name, what, numbers);
    if (numbers.size() == 0) return;
    const std::vector<Array> extremes{min(numbers), max(numbers)};
    eval(extremes);
    for (const Array& extreme : extremes) {
        if (const auto number = extreme.item<double>(); number < 0 || number >= static_cast<double>(count))
            fail("{}: one of the {} is {}, but the matrix has {} of them", name, what, number, count);
    }
}

void check_extents(Name name, const Shape& shape, std::int64_t entries) {
    if (shape.size() != 2 || shape[0] < 0 || shape[1] < 0)
        fail("{}: {} is not the shape of a matrix", name, to_string(shape));
    if (std::max(shape[0], shape[1]) > ir::largest_gpu_count - entries)
        fail("{}: a matrix of {} with {} entries is too large for 32-bit indices", name, to_string(shape),
             entries);
}

Matrix assembled(Name name, const Array& rows, const Array& columns, const Operand& values,
                 const Shape& shape) {
    const Array given = to_array(name, values, working_type(common_type(values)), place_of(rows));
    check_same_device(name, rows, columns);
    check_same_device(name, rows, given);
    const Shape terms = broadcast_together(name, broadcast_together(name, shape_of(rows), shape_of(columns)),
                                           shape_of(given));
    check_extents(name, shape, ir::element_count(terms));
    check_numbers(name, "rows", rows, shape[0]);
    check_numbers(name, "columns", columns, shape[1]);

    const DType wide = index_type(ir::element_count(shape));
    const auto [keys, entry_of_term] =
        unique_inverse(broadcast(rows.astype(wide) * shape[1] + columns.astype(wide), terms));
    const auto sparsity = std::make_shared<const Sparsity>(shape, floor_divide(keys, shape[1]).astype(int32),
                                                           (keys % shape[1]).astype(int32));
    const Array slots = primitive::gather(sparsity->slots_of_entries(), entry_of_term);
    eval(slots);
    const Array zeros = primitive::constant(0, type_of(given), shape_of(sparsity->columns), place_of(rows));
    const auto repeats = keys.size() == slots.size() ? primitive::Repeats::none : primitive::Repeats::add_up;
    return Sparsity::matrix(sparsity, primitive::scatter(zeros, slots, broadcast(given, terms), repeats));
}

}  // namespace

Shape Matrix::shape() const { return sparsity_->shape; }
std::int64_t Matrix::nnz() const { return sparsity_->entries; }
Array Matrix::indptr() const { return sparsity_->starts; }
Array Matrix::indices() const { return primitive::gather(sparsity_->columns, sparsity_->slots_of_entries()); }
Array Matrix::data() const { return primitive::gather(values_, sparsity_->slots_of_entries()); }

Array Matrix::toarray() const {
    check_shape("toarray", shape());
    const Array positions =
        sparsity_->rows_of_entries().astype(index_type(ir::element_count(shape()))) * shape()[1] + indices();
    return primitive::scatter(primitive::constant(0, dtype(), shape(), place_of(values_)), positions, data(),
                              primitive::Repeats::none);
}

Array Matrix::diagonal() const {
    return sparsity_->row_sums(where(sparsity_->columns == sparsity_->rows_of_slots(), values_, 0))(
        slice(shape()[1]));
}

Matrix Matrix::transpose() const {
    return assembled("transpose", indices(), sparsity_->rows_of_entries(), data(), {shape()[1], shape()[0]});
}

Matrix from_coo(const Array& rows, const Array& columns, const Operand& values, const Shape& shape) {
    return assembled("from_coo", rows, columns, values, shape);
}

Matrix from_csr(const Array& indptr, const Array& columns, const Operand& values, const Shape& shape) {
    constexpr Name name = "from_csr";
    check_extents(name, shape, columns.size());
    check_integers(name, "starts of the rows, which come first,", indptr);
    check_axes_between(name, columns, 1, 1);
    if (shape_of(indptr) != Shape{shape[0] + 1})
        fail("{}: {} rows need an indptr of shape ({},), not {}", name, shape[0], shape[0] + 1,
             to_string(shape_of(indptr)));
    if (!((indptr(0) == 0) & (indptr(-1) == columns.size()) & all(indptr(slice(-1)) <= indptr(slice(1, {})))))
        fail("{}: indptr must ascend from 0 to {}, the number of entries", name, columns.size());
    const Array rows =
        searchsorted(indptr(slice(1, {})), primitive::iota(shape_of(columns), place_of(indptr)), Side::right);
    return assembled(name, rows, columns, values, shape);
}

Matrix from_dense(const Array& a) {
    check_axes_between("from_dense", a, 2, 2);
    const std::vector<Array> places = nonzero(a);
    return assembled("from_dense", places[0], places[1], a(places), shape_of(a));
}

}  // namespace vgpu::sparse
