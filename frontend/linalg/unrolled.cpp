#include "frontend/linalg/unrolled.hpp"

#include "frontend/array/primitives.hpp"
#include "frontend/complex/pair.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"

namespace vgpu::frontend {

Array pivot_size(const Array& a) {
    if (!is_complex(a)) return abs(a);
    const auto [re, im] = pair_of(a);
    return abs(re) + abs(im);
}

Array as_divisor(const Array& pivot) { return where(pivot == 0, 1, pivot); }

std::vector<Array> eliminate(std::vector<Equation>& rows, std::size_t columns) {
    std::vector<Array> pivots;
    for (std::size_t k = 0; k < columns; ++k) {
        Equation& top = rows[k];
        Array negates = primitive::constant(false, bool_, {}, place_of(top[k]));
        for (Equation& row : std::span(rows).subspan(k + 1)) {
            const Array leads = pivot_size(row[k]) > pivot_size(top[k]);
            rebind(negates, negates ^ leads);
            for (std::size_t j = k; j < row.size(); ++j) {
                const Array lower = where(leads, top[j], row[j]);
                rebind(top[j], where(leads, row[j], top[j]));
                rebind(row[j], lower);
            }
        }
        pivots.push_back(where(negates, -top[k], top[k]));
        for (Equation& row : std::span(rows).subspan(k + 1)) {
            const Array factor = row[k] / as_divisor(top[k]);
            for (std::size_t j = k + 1; j < row.size(); ++j) rebind(row[j], row[j] - factor * top[j]);
        }
    }
    return pivots;
}

std::vector<Array> substitute_back(const std::vector<Equation>& rows, const std::vector<Array>& known) {
    const std::size_t count = rows.front().size() - 1 - known.size();
    std::vector<Array> unknowns(count);
    unknowns.insert(unknowns.end(), known.begin(), known.end());
    for (std::size_t k = count; k-- > 0;) {
        Array rest = rows[k].back();
        for (std::size_t j = k + 1; j < unknowns.size(); ++j) rebind(rest, rest - rows[k][j] * unknowns[j]);
        rebind(unknowns[k], rest / rows[k][k]);
    }
    unknowns.resize(count);
    return unknowns;
}

}  // namespace vgpu::frontend
