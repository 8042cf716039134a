#include "frontend/linalg/lapack.hpp"

#include "frontend/complex/pair.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/operators.hpp"

namespace vgpu::frontend {
namespace {

Array in_lapack_order(const Array& a) { return stack(real_parts(swapaxes(a, 1, 2)), -1); }

std::optional<ir::Defect> defect_of(LapackRoutine routine) {
    using enum LapackRoutine;
    if (routine == pivots || routine == qr || routine == complete_qr) return std::nullopt;
    if (routine == cholesky) return ir::Defect::indefinite;
    return routine == solve || routine == solve_lower || routine == tridiagonal ? ir::Defect::singular
                                                                                : ir::Defect::unconverged;
}

}  // namespace

std::vector<Array> run_lapack(LapackRoutine routine, const Array& a, const std::optional<Array>& b) {
    const std::int64_t matrices = shape_of(a)[0];
    const Array first = in_lapack_order(a);
    const Array last = b ? in_lapack_order(*b) : first;
    const ir::LapackCall call(routine, shape_of(first), shape_of(last));
    constexpr std::int64_t most_numbers = 1 << 30;
    if (std::max(call.row_length, first.size() / std::max<std::int64_t>(matrices, 1)) > most_numbers)
        fail("{}: a matrix of {} x {} is too large for LAPACK's 32-bit sizes", name_of(routine),
             call.matrix.rows, call.matrix.columns);

    const ir::Operation operation{.op = Op::lapack,
                                  .type = type_of(first),
                                  .runs = static_cast<int>(routine),
                                  .shape = {matrices, call.row_length}};
    const bool is_empty = last.size() == 0;
    Array rows = is_empty ? primitive::constant(0, operation.type, operation.shape, place_of(a))
                 : b      ? primitive::record(operation, first, last)
                          : primitive::record(operation, first);
    if (const auto defect = defect_of(routine)) rebind(rows, unless(rows(slice(), 0) != 0, *defect, rows));

    std::vector<Array> fields;
    for (const ir::LapackCall::Field& field : call.fields) {
        const auto part = [&](int number) {
            return primitive::restride(rows, {matrices, field.rows, field.columns},
                                       {call.row_length, field.parts, field.rows * field.parts},
                                       field.start + number);
        };
        fields.push_back(field.parts == 2 ? complex_of(part(0), part(1)) : part(0));
        if (is_empty) rebind(fields.back(), identity_like(fields.back()));
    }
    return fields;
}

}  // namespace vgpu::frontend
