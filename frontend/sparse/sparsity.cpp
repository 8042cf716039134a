#include "frontend/sparse/sparsity.hpp"

#include "frontend/array/views.hpp"
#include "ir/base/limits.hpp"
#include "ir/schedules/segments.hpp"
#include "vgpu/devices.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/patterns.hpp"
#include "vgpu/reductions.hpp"

namespace vgpu::detail {

using namespace frontend;

Sparsity::Sparsity(const Shape& extents, const Array& entry_rows, const Array& entry_columns)
    : shape(extents), entries(entry_rows.size()), columns(entry_columns) {
    ir::Place* const place = place_of(columns);
    const std::int64_t rows = shape[0];
    starts = searchsorted(entry_rows, primitive::iota({rows + 1}, place));
    eval(starts, columns);
    const auto width = entries == 0 ? 0 : max(starts(slice(1, {})) - starts(slice(-1))).item<std::int64_t>();
    if (2 * width * rows <= 3 * entries && width * rows <= ir::largest_gpu_count) {
        columns = primitive::constant(-1, int32, {width, rows}, place);
        columns = primitive::scatter(columns, slots_of_entries(), entry_columns, primitive::Repeats::none);
        eval(columns);
        return;
    }
    const Array headings = starts(slice(-1)) + primitive::iota({rows}, place);
    const Array tiles = primitive::iota({ir::ceil_div(entries + rows, ir::Segments::tile) + 1}, place);
    layout = concatenate({starts, searchsorted(headings, tiles * ir::Segments::tile)});
    eval(layout);
}

Array Sparsity::rows_of_entries() const {
    return searchsorted(starts(slice(1, {})), primitive::iota({entries}, place_of(starts)), Side::right);
}

Array Sparsity::slots_of_entries() const {
    Array numbers = primitive::iota({entries}, place_of(starts));
    if (!is_padded()) return numbers;
    const Array rows = rows_of_entries();
    return (numbers - primitive::gather(starts, rows)) * shape[0] + rows;
}

Array Sparsity::rows_of_slots() const {
    return is_padded() ? coordinates(shape_of(columns), only(1), place_of(columns)) : rows_of_entries();
}

Array Sparsity::row_sums(const Array& terms) const {
    if (is_padded()) return primitive::reduce(terms, Op::add, only(0));
    const ir::Operation sums{
        .op = Op::segment_sum, .type = type_of(terms), .runs = shape[0], .shape = {layout.size() - 2}};
    // An empty row's sum is -0.
    return sliced(primitive::record(sums, layout, terms), 0, 0, shape[0]) + 0;
}

}  // namespace vgpu::detail
