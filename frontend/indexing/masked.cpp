#include "frontend/indexing/masked.hpp"

#include <algorithm>
#include <set>
#include <variant>

#include "frontend/array/primitives.hpp"
#include "frontend/array/views.hpp"
#include "frontend/autodiff/tape.hpp"
#include "ir/graph/graph.hpp"
#include "runtime/execute/device.hpp"
#include "vgpu/math.hpp"

namespace vgpu::frontend {
namespace {

/// Whether two values are the same expression of the same arrays and numbers.
bool is_same_expression(const Array& a, const Array& b) {
    using Nodes = std::pair<const ir::Node*, const ir::Node*>;
    if (place_of(a) != place_of(b)) return false;
    const auto lock = runtime::device_of(node_of(a)).lock_graph();
    std::set<Nodes> compared;
    for (std::vector<Nodes> waiting{{&node_of(a), &node_of(b)}}; !waiting.empty();) {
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

/// Beyond this, recording the wholes might take far longer than the selections, since it shares nothing.
constexpr int most_uncounted_operations = 64;

/// What a value is at every place of the whole, whichever of them a mask selects.
std::optional<Array> whole_of(const Array& value, const Array& mask, int later_axes) {
    if (const auto masked = masked_of(value);
        masked != nullptr && masked->later_axes == later_axes && is_same_expression(masked->mask, mask))
        return masked->whole();
    if (value.ndim() <= later_axes) return value;
    return value.size() == 1 ? std::optional(reshaped(value, {})) : std::nullopt;
}

/// Operands that outlive the call that they were given to.
class KeptOperands {
public:
    explicit KeptOperands(std::span<const Operand> operands) {
        for (const Operand& operand : operands) {
            const Array* const array = Access::array(operand);
            array != nullptr ? kept_.emplace_back(*array) : kept_.emplace_back(Access::scalar(operand));
        }
    }

    Array apply(const OfOperands& function) const {
        std::vector<Operand> operands;
        for (const auto& operand : kept_) {
            const Array* const array = std::get_if<Array>(&operand);
            operands.push_back(array != nullptr ? Operand(*array)
                                                : Access::operand(std::get<Scalar>(operand)));
        }
        return function(operands);
    }

    Array apply_to_counted(const OfOperands& function) const {
        for (const auto& operand : kept_) {
            if (const Array* const array = std::get_if<Array>(&operand)) node_of(*array);
        }
        return apply(function);
    }

    std::optional<Array> apply_to_wholes(const OfOperands& function, const Array& mask,
                                         int later_axes) const {
        KeptOperands wholes = *this;
        for (auto& operand : wholes.kept_) {
            Array* const array = std::get_if<Array>(&operand);
            if (array == nullptr) continue;
            std::optional<Array> whole = whole_of(*array, mask, later_axes);
            if (!whole) return std::nullopt;
            rebind(*array, std::move(*whole));
        }
        return wholes.apply(function);
    }

private:
    std::vector<std::variant<Array, Scalar>> kept_;
};

[[noreturn]] Array fail_on_unknown_count() {
    fail(
        "index: in a body of iterate, a mask that depends on the state selects an unknown number of "
        "elements. They can only go through elementwise functions, be summed or averaged, and be assigned "
        "under the same mask: for anything else use where");
}

}  // namespace

void require_countable(const Array& mask) {
    if (node_of(mask).open_loop != 0) fail_on_unknown_count();
}

Array masked_selection(const Array& a, const std::shared_ptr<const detail::MaskedRegion>& region) {
    const auto count = [a, region] {
        require_countable(region->mask);
        return primitive::gather(a, select_positions("index", a, region->subscripts).positions);
    };
    const auto whole = [a, region] { return std::optional(region->part_of(a)); };
    // A selection that is built later would miss its tape, and a slope at an unselected place may be NaN.
    if (Tape::any_has(a) && node_of(region->mask).open_loop == 0) return count();
    return deferred(type_of(a), count, Masked{region->mask, region->later_axes, 0, whole});
}

Array apply_to_masked(DType result, std::span<const Operand> operands, const OfOperands& function) {
    std::optional<Masked> masked;
    bool may_wait = true;
    for (const Operand& operand : operands) {
        const Array* const array = Access::array(operand);
        if (array == nullptr) continue;
        if (const auto own = masked_of(*array); own == nullptr) {
            may_wait = may_wait && !Tape::any_has(*array);
        } else if (!masked) {
            masked = Masked{own->mask, own->later_axes, own->operations + 1};
        } else {
            masked->operations += own->operations;
            may_wait = may_wait && is_same_expression(own->mask, masked->mask);
        }
    }
    const KeptOperands kept(operands);
    const auto counted = [kept, function] { return kept.apply_to_counted(function); };
    if (!masked) return counted();
    const auto whole = [kept, function, mask = masked->mask, later_axes = masked->later_axes] {
        return kept.apply_to_wholes(function, mask, later_axes);
    };
    if (!masked->can_be_counted()) {
        masked->whole = [at_once = whole()] { return at_once; };
        masked->operations = 0;
        if (!masked->whole()) fail_on_unknown_count();
        return deferred(result, fail_on_unknown_count, masked);
    }
    const auto needs_count = [&](const Operand& operand) {
        const Array* const array = Access::array(operand);
        return array != nullptr && masked_of(*array) == nullptr &&
               !whole_of(*array, masked->mask, masked->later_axes);
    };
    if (!may_wait || masked->operations > most_uncounted_operations ||
        std::ranges::any_of(operands, needs_count))
        return counted();
    masked->whole = whole;
    return deferred(result, counted, masked);
}

std::optional<UncountedSelection> in_their_places(const Array& selection) {
    const auto masked = masked_of(selection);
    const std::optional<Array> whole =
        masked != nullptr && masked->later_axes == 0 ? masked->whole() : std::nullopt;
    if (!whole || shape_of(*whole) != shape_of(masked->mask)) return std::nullopt;
    return UncountedSelection{where(masked->mask, *whole, false), masked->mask};
}

std::optional<Array> over_whole_region(const Array& value, const detail::MaskedRegion& region) {
    std::optional<Array> whole = whole_of(value, region.mask, region.later_axes);
    const bool is_selection = masked_of(value) != nullptr;
    return whole && is_selection && !broadcasts_to(shape_of(*whole), region.shape) ? std::nullopt : whole;
}

}  // namespace vgpu::frontend
