#pragma once

// The only calls that make nodes. All else is composed from them, and so has a gradient with no further work.
// They trust their arguments to be as `ir::Operation` describes them.

#include <array>
#include <span>

#include "frontend/array/access.hpp"

namespace vgpu::primitive {

using ir::Op;

/// Bit k stands for axis k.
using AxisSet = std::uint8_t;

constexpr AxisSet only(int axis) { return static_cast<AxisSet>(1U << axis); }
constexpr bool contains(AxisSet axes, int axis) { return (axes & only(axis)) != 0; }
constexpr AxisSet every_axis(int rank) { return static_cast<AxisSet>((1U << rank) - 1); }

/// Records an operation in the graph and on the tapes that are running.
Array record(const ir::Operation& operation, std::span<ir::Node* const> operands);
template <class... Operands>
Array record(const ir::Operation& operation, const Array& first, const Operands&... others) {
    return record(operation, std::array{&frontend::node_of(first), &frontend::node_of(others)...});
}

Array constant(const detail::Scalar& number, DType type, const Shape& shape, ir::Place* place);
/// A constant with the shape, type and device of `like`.
Array constant_like(const Array& like, const detail::Scalar& number);
/// Each element's row-major position, by default in the narrowest index type that holds it.
Array iota(const Shape& shape, ir::Place* place);
Array iota(const Shape& shape, DType type, ir::Place* place);

/// These give `a` itself if it has the type already.
Array cast(const Array& a, DType type);
Array bitcast(const Array& a, DType type);
Array materialise(const Array& a);

Array view(const Array& a, const Shape& shape, const ir::AxisMap& map);
Array restride(const Array& a, const Shape& shape, const ir::PerAxis& strides, std::int64_t start = 0);
Array update(const Array& base, const Array& value, const ir::AxisMap& map);
Array overlay(const Array& base, const Array& value, const ir::AxisMap& map);

/// What a scatter does with positions that occur more than once.
enum class Repeats : std::uint8_t { none, last_wins, add_up };

Array gather(const Array& a, const Array& positions);
/// `positions` and `values` have one shape. `Repeats::add_up` also adds to the base.
Array scatter(const Array& base, const Array& positions, const Array& values, Repeats repeats);

/// These two take any type and keep it. On bool, adding is `or` and multiplying is `and`.
Array reduce(const Array& a, Op combine, AxisSet axes);
Array scan(const Array& a, Op combine, int axis);

Array sort(const Array& a);
Array argsort(const Array& a);
Array matmul(const Array& a, const Array& b);

}  // namespace vgpu::primitive
