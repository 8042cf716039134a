#include "ir/graph/faults.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vgpu::ir {
namespace {

/// A fault that covers more is taken for a new check, which keeps a merge cheap.
constexpr std::size_t most_checks = 32;

Checks checks_of(Node& fault) { return fault.checks ? *fault.checks : Checks{{identity_of(fault), 0}}; }

}  // namespace

std::string describe_fault(Bits fault) {
    if (fault == fault_of(Defect::singular)) return "linalg: the matrix is singular";
    if (fault == fault_of(Defect::indefinite)) return "cholesky: the matrix is not positive definite";
    if (fault == fault_of(Defect::unconverged))
        return "linalg: the factorisation did not converge: the matrix may hold NaN or an infinity";
    const Bits width = fault % (Bits{1} << FaultLayout::width_bits);
    const auto extent = static_cast<std::int64_t>((fault >> FaultLayout::width_bits) % (Bits{1} << width));
    const FaultLayout layout(extent);
    const std::int64_t index = static_cast<std::int64_t>(fault) >> layout.index_shift;
    std::string text = fmt::format("index: an index array is out of range for an axis of size {}", extent);
    if (std::abs(index) < layout.greatest_index) return fmt::format("{}: it holds {}", text, index);
    if (layout.greatest_index <= extent) return text;
    return fmt::format("{}: it holds {} or {}", text, index, index < 0 ? "less" : "more");
}

void name_fault(Node& fault, Node& indices, std::int64_t extent) {
    fault.checks = std::make_unique<const Checks>(Checks{{identity_of(indices), extent}});
}

NodeRef merge_faults(const NodeRef& a, const NodeRef& b) {
    if (!a || a == b) return b;
    if (!b) return a;
    if (b->serial < a->serial) return merge_faults(b, a);  // The older is likelier to be evaluated already.
    const Checks first = checks_of(*a);
    const Checks second = checks_of(*b);
    Checks both;
    std::ranges::set_union(first, second, std::back_inserter(both));
    if (both == first) return a;
    if (both == second) return b;
    NodeRef merged = make_node({.op = Op::maximum, .type = fault_type}, std::array{a.get(), b.get()});
    if (both.size() <= most_checks) merged->checks = std::make_unique<const Checks>(std::move(both));
    return merged;
}

}  // namespace vgpu::ir
