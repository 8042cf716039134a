#include "ir/graph/lapack.hpp"

#include <algorithm>

namespace vgpu::ir {
namespace {

std::vector<LapackCall::Field> fields_of(LapackRoutine routine, const LapackCall::Field& matrix,
                                         std::int64_t right_sides) {
    const auto [m, n, parts, start] = matrix;
    const std::int64_t k = std::min(m, n);
    switch (routine) {
        using enum LapackRoutine;
        case solve:
        case solve_lower:
        case tridiagonal: return {{m, right_sides, parts}};
        case pivots: return {{n, 1, parts}};
        case cholesky: return {matrix};
        case qr: return {{m, k, parts}, matrix};
        case complete_qr: return {{m, m, parts}, matrix};
        case singular_values:
        case eigvalsh: return {{1, k}};
        case svd: return {{1, k}, {m, k, parts}, {k, n, parts}};
        case full_svd: return {{1, k}, {m, m, parts}, {n, n, parts}};
        case eigh: return {{1, n}, matrix};
        case eig: return {{1, n, 2}, {n, n, 2}};
    }
    return {};
}

}  // namespace

std::string_view name_of(LapackRoutine routine) {
    constexpr std::array names{"solve",
                               "solve_triangular",
                               "solve_tridiagonal",
                               "det",
                               "cholesky",
                               "qr",
                               "qr",
                               "svd",
                               "svd",
                               "svd",
                               "eigh",
                               "eigh",
                               "eig"};
    return names.at(static_cast<std::size_t>(routine));
}

LapackCall::LapackCall(LapackRoutine which, const Shape& matrices, const Shape& last_operand)
    : routine(which),
      matrix{matrices[2], matrices[1], matrices[3]},
      fields(fields_of(which, matrix, last_operand[1])) {
    for (Field& field : fields) {
        field.start = row_length;
        row_length += field.rows * field.columns * field.parts;
    }
}

}  // namespace vgpu::ir
