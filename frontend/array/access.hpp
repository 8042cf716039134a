#pragma once

// The way from the public types to the nodes behind them.

#include <functional>
#include <optional>
#include <utility>

#include "ir/graph/node.hpp"
#include "vgpu/array.hpp"

namespace vgpu::detail {

struct Access {
    using Origin = Selection::Origin;
    using SubscriptKind = Subscript::Kind;

    /// Null for a default-constructed array, and a placeholder for a deferred one.
    static ir::Node* held(const Array& a) { return static_cast<ir::Node*>(a.node_); }
    static ir::Node& node(const Array& a) {
        return held(a) != nullptr && held(a)->place != nullptr ? *held(a) : resolve(a);
    }
    static Array wrap(ir::NodeRef node) {
        Array a;
        a.node_ = node.release();
        return a;
    }
    static bool is_untouched_copy(const Array& a) { return a.is_untouched_copy_; }
    static void swap(Array& a, Array& b) { std::swap(a.node_, b.node_); }

    static const Array* array(const Operand& operand) { return operand.array_; }
    static const Scalar& scalar(const Operand& operand) { return operand.scalar_; }
    static Operand operand(const Scalar& scalar) {
        Operand operand(false);
        operand.scalar_ = scalar;
        return operand;
    }

    static SubscriptKind kind(const Subscript& subscript) { return subscript.kind_; }
    static const slice& range(const Subscript& subscript) { return subscript.range_; }
    static const Array& array(const Subscript& subscript) { return subscript.array_; }

    static Selection selection(Array value, Origin&& origin) { return {std::move(value), std::move(origin)}; }
    static Origin& origin(Selection& selection) { return selection.origin_; }

private:
    /// The node of an array that is default-constructed or deferred.
    static ir::Node& resolve(const Array& a);
};

}  // namespace vgpu::detail

namespace vgpu::frontend {

using detail::Access;
using detail::AnyInteger;
using detail::Scalar;
using ir::Op;

inline ir::Node& node_of(const Array& a) { return Access::node(a); }
inline ir::NodeRef share(const Array& a) { return ir::NodeRef(&node_of(a)); }
inline Array array_of(ir::Node& node) { return Access::wrap(ir::NodeRef(&node)); }
inline const Shape& shape_of(const Array& a) { return node_of(a).operation.shape; }
inline DType type_of(const Array& a) {
    return Access::held(a) != nullptr ? Access::held(a)->operation.type : float32;
}

/// What an uncounted selection stands for: see indexing/masked.hpp.
struct Masked {
    bool can_be_counted() const { return node_of(mask).open_loop == 0; }

    Array mask;
    int later_axes = 0;  ///< Of the whole, after the mask's.
    int operations = 0;  ///< Those that `whole` has to record.
    /// The array that it selects from. None if a selection that it is made of has been counted since.
    std::function<std::optional<Array>()> whole;
};

/// An array that `make` builds when its shape or its elements are first needed, if ever.
Array deferred(DType type, std::function<Array()> make, std::optional<Masked> masked = {});
std::shared_ptr<const Masked> masked_of_deferred(const Array& a);

/// Null for an array like any other.
inline std::shared_ptr<const Masked> masked_of(const Array& a) {
    return Access::held(a) != nullptr && Access::held(a)->place == nullptr ? masked_of_deferred(a) : nullptr;
}

inline ir::Place* place_of(const Array& a) {
    const auto masked = masked_of(a);
    return node_of(masked != nullptr ? masked->mask : a).place;
}

/// Tells the runtime that the value is a variable of the user's program, and so may be a solver's state.
inline void mark_as_variable(const Array& a) {
    ir::Node* const node = Access::held(a);
    if (node == nullptr) return;
    node->assigned.store(true, std::memory_order_relaxed);
    if (node->operation.op != Op::pair) return;
    for (const ir::NodeRef& part : node->operands()) part->assigned.store(true, std::memory_order_relaxed);
}

/// Assigns without telling the runtime that the value is a variable of the user's program.
inline void rebind(Array& a, Array value) { Access::swap(a, value); }

/// The variable that this thread last took a selection of. A function that returns `auto` can pass the
/// selection on after the variable has ended.
struct LastSelected {
    const Array* variable = nullptr;
    bool has_ended = false;
    /// This thread's activity just after a write through the selection, if that was the first to a copy.
    std::optional<std::uint64_t> first_write;
};
inline thread_local constinit LastSelected last_selected;

}  // namespace vgpu::frontend
