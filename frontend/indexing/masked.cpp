#include "frontend/indexing/masked.hpp"

#include <algorithm>
#include <set>

#include "frontend/ops/elementwise.hpp"
#include "ir/graph/graph.hpp"
#include "runtime/execute/device.hpp"

namespace vgpu::frontend {
namespace {

/// Whether two values are the same expression of the same arrays and numbers.
bool is_same_expression(const Array& a, const Array& b) {
    using Pair = std::pair<const ir::Node*, const ir::Node*>;
    if (place_of(a) != place_of(b)) return false;
    const auto lock = runtime::device_of(node_of(a)).lock_graph();
    std::set<Pair> compared;
    for (std::vector<Pair> waiting{{&node_of(a), &node_of(b)}}; !waiting.empty();) {
        const auto [x, y] = waiting.back();
        waiting.pop_back();
        if (x == y || !compared.emplace(x, y).second) continue;
        if (x->storage || y->storage || x->operation.op == Op::state ||
            x->operation.bits != y->operation.bits || x->operands().size() != y->operands().size() ||
            !ir::same_operation(x->operation, y->operation))
            return false;
        for (std::size_t k = 0; k < x->operands().size(); ++k)
            waiting.emplace_back(x->operands()[k].get(), y->operands()[k].get());
    }
    return true;
}

}  // namespace

Array fail_on_unknown_count() {
    fail(
        "index: in a body of iterate, a mask that depends on the state selects an unknown number of "
        "elements. They can only "
        "go through elementwise functions and be assigned under the same mask: for anything else use where");
}

bool suits_any_count(const Operand& value, const Array& mask, int rank) {
    const Array* array = Access::array(value);
    return array == nullptr || array->size() == 1 || array->ndim() + mask.ndim() <= rank;
}

Array masked_selection(const Array& whole, const Array& mask) {
    return deferred(type_of(whole), fail_on_unknown_count, Masked{whole, mask});
}

const Array* whole_under(const Operand& value, const Array& mask, int rank) {
    const Masked* masked = Access::array(value) != nullptr ? masked_of(*Access::array(value)) : nullptr;
    const bool fits =
        masked != nullptr && masked->whole.ndim() == rank && is_same_expression(masked->mask, mask);
    return fits ? &masked->whole : nullptr;
}

Array apply_to_masked(Name name, Op op, DType type, std::span<const Operand> operands) {
    const auto is_masked = [](const Operand& x) {
        return Access::array(x) != nullptr && masked_of(*Access::array(x)) != nullptr;
    };
    const auto& [whole, mask] = *masked_of(*Access::array(*std::ranges::find_if(operands, is_masked)));
    std::vector<Operand> wholes;
    for (const Operand& operand : operands) {
        const Array* selected_from = whole_under(operand, mask, whole.ndim());
        if (selected_from == nullptr && !suits_any_count(operand, mask, whole.ndim()))
            fail_on_unknown_count();
        wholes.push_back(selected_from != nullptr ? *selected_from : operand);
    }
    return masked_selection(apply(name, op, type, wholes), mask);
}

}  // namespace vgpu::frontend
