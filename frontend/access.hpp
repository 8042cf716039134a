#pragma once

// The way from the public types to the nodes behind them.

#include <functional>
#include <utility>

#include "ir/node.hpp"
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

    static Selection selection(Array value, Origin origin) { return {std::move(value), std::move(origin)}; }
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
inline DType type_of(const Array& a) { return node_of(a).operation.type; }
inline ir::Place* place_of(const Array& a) { return node_of(a).place; }

/// Assigns without telling the runtime that the value is a variable of the user's program.
inline void rebind(Array& a, Array value) { Access::swap(a, value); }

/// The variable that this thread last took a selection of. A function that returns `auto` can pass the
/// selection on after the variable has ended.
struct LastSelected {
    const Array* variable = nullptr;
    bool has_ended = false;
};
inline thread_local constinit LastSelected last_selected;

/// An array that `make` builds when it is first used, if ever.
Array deferred(std::function<Array()> make);

}  // namespace vgpu::frontend
