// The calls of patterns.hpp that take arrays for sets.

#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/ops/elementwise.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/patterns.hpp"
#include "vgpu/reductions.hpp"

namespace vgpu {

using namespace frontend;

namespace {

/// Whether each element of a sorted vector differs from the one before it.
Array starts_run(const Array& sorted, bool equal_nan) {
    if (sorted.size() < 2) return primitive::constant(true, bool_, shape_of(sorted), place_of(sorted));
    const Array earlier = sorted(slice(-1));
    const Array differs = sorted(slice(1, {})) != earlier;
    return pad(equal_nan ? differs & !isnan(earlier) : differs, {1, 0}, Pad::constant, true);
}

Array lengths_of_runs(const Array& starts, std::int64_t count) {
    return starts.size() == 0 ? starts : pad(starts(slice(1, {})), {0, 1}, Pad::constant, count) - starts;
}

}  // namespace

Array unique(const Array& a) {
    check_closed("unique", a);
    const Array sorted = sort(ravel(a));
    return primitive::gather(sorted, flatnonzero(starts_run(sorted, true)));
}

UniqueCounts unique_counts(const Array& a) {
    check_closed("unique_counts", a);
    const Array sorted = sort(ravel(a));
    const Array starts = flatnonzero(starts_run(sorted, false));
    return {primitive::gather(sorted, starts), lengths_of_runs(starts, a.size())};
}

UniqueInverse unique_inverse(const Array& a) {
    check_closed("unique_inverse", a);
    UniqueAll found = unique_all(a);
    return {std::move(found.values), std::move(found.inverse_indices)};
}

UniqueAll unique_all(const Array& a) {
    check_closed("unique_all", a);
    const Array order = argsort(ravel(a));
    const Array sorted = primitive::materialise(primitive::gather(a, order));
    const Array is_start = starts_run(sorted, false);
    const Array starts = flatnonzero(is_start);
    const Array inverse = primitive::scatter(primitive::constant(0, int32, shape_of(a), place_of(a)), order,
                                             cumsum(is_start) - 1, primitive::Repeats::none);
    return {primitive::gather(sorted, starts), primitive::gather(order, starts), inverse,
            lengths_of_runs(starts, a.size())};
}

Array isin(const Operand& elements, const Array& candidates) {
    if (const Array* const array = Access::array(elements)) check_same_device("isin", *array, candidates);
    const Array sorted = sort(ravel(candidates));
    return (primitive::gather(sorted, searchsorted(sorted, elements)) == elements) & (sorted.size() > 0);
}

}  // namespace vgpu
