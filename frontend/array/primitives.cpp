#include "frontend/array/primitives.hpp"

#include "frontend/array/checks.hpp"
#include "frontend/array/elements.hpp"
#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/autodiff/tape.hpp"
#include "frontend/complex/pair.hpp"
#include "runtime/record/folding.hpp"
#include "runtime/record/record.hpp"

namespace vgpu::primitive {

using namespace frontend;

namespace {

Array convert(Op op, const Array& a, DType type) {
    return type_of(a) == type ? a : record({.op = op, .type = type, .shape = shape_of(a)}, a);
}

/// A reduction or a scan, in a type that those take.
Array accumulate(Op op, const Array& a, Op combine, AxisSet axes, const Shape& shape) {
    const DType type = type_of(a);
    if (type == bool_ && combine == Op::add) combine = Op::maximum;
    if (type == bool_ && combine == Op::multiply) combine = Op::minimum;
    const DType wide = type == bool_ ? bool_ : at_least_32_bits(type);
    return cast(
        record({.op = op, .type = wide, .combine = combine, .axes = axes, .shape = shape}, cast(a, wide)),
        type);
}

ir::NodeRef folded(const ir::Operation& operation, std::span<ir::Node* const> operands) {
    if (!operation.shape.empty()) return {};
    if (operation.op == Op::reduce) return runtime::fold_total(operation, *operands.front());
    return ir::is_elementwise(operation.op) ? runtime::fold_arithmetic(operation, operands) : ir::NodeRef();
}

}  // namespace

Array record(const ir::Operation& operation, std::span<ir::Node* const> operands) {
    for (const ir::Node* operand : operands)
        check_same_device(ir::info(operation.op).name, *operands.front(), *operand);
    if (ir::is_complex(operation.type) || operands.front()->operation.op == Op::pair)
        return record_complex(operation, operands);
    if (ir::NodeRef element = folded(operation, operands)) return Access::wrap(std::move(element));
    Array result = Access::wrap(runtime::record(operation, operands));
    Tape::note(result, operands);
    return result;
}

Array constant(const Scalar& number, DType type, const Shape& shape, ir::Place* place) {
    if (ir::is_complex(type))
        return complex_of(constant(number, ir::part_type(type), shape, place),
                          constant(number.imag, ir::part_type(type), shape, place));
    return Access::wrap(ir::make_leaf(
        {.op = Op::scalar, .type = type, .bits = to_bits(number, type), .shape = shape}, place));
}

Array constant_like(const Array& like, const Scalar& number) {
    return constant(number, type_of(like), shape_of(like), place_of(like));
}

Array iota(const Shape& shape, ir::Place* place) {
    return iota(shape, index_type(ir::element_count(shape)), place);
}

Array iota(const Shape& shape, DType type, ir::Place* place) {
    return Access::wrap(ir::make_leaf({.op = Op::iota, .type = type, .shape = shape}, place));
}

Array cast(const Array& a, DType type) { return convert(Op::cast, a, type); }
Array bitcast(const Array& a, DType type) { return convert(Op::bitcast, a, type); }
Array materialise(const Array& a) {
    return record({.op = Op::materialise, .type = type_of(a), .shape = shape_of(a)}, a);
}

Array view(const Array& a, const Shape& shape, const ir::AxisMap& map) {
    return record({.op = Op::view, .type = type_of(a), .shape = shape, .map = map}, a);
}

Array restride(const Array& a, const Shape& shape, const ir::PerAxis& strides, std::int64_t start) {
    return record(
        {.op = Op::restride, .type = type_of(a), .shape = shape, .map = {.start = {start}, .step = strides}},
        a);
}

Array update(const Array& base, const Array& value, const ir::AxisMap& map) {
    return record({.op = Op::update, .type = type_of(base), .shape = shape_of(base), .map = map}, base,
                  value);
}

Array overlay(const Array& base, const Array& value, const ir::AxisMap& map) {
    return record({.op = Op::overlay, .type = type_of(base), .shape = shape_of(base), .map = map}, base,
                  value);
}

Array gather(const Array& a, const Array& positions) {
    return record({.op = Op::gather, .type = type_of(a), .shape = shape_of(positions)}, a, positions);
}

Array scatter(const Array& base, const Array& positions, const Array& values, Repeats repeats) {
    const DType type = type_of(base);
    if (const DType wide = at_least_32_bits(type); repeats == Repeats::add_up && wide != type) {
        return cast(scatter(cast(base, wide), positions, cast(values, wide), repeats), type);
    }
    // Flattening would keep a broadcast from fusing. Only an assignment needs it, for the order of its
    // writes.
    const Shape flat =
        repeats == Repeats::add_up && positions.ndim() > 0 ? shape_of(positions) : Shape{positions.size()};
    return record({.op = Op::scatter,
                   .type = type,
                   .combine = repeats == Repeats::add_up ? Op::add : ir::no_combination,
                   .unique = repeats == Repeats::none,
                   .shape = shape_of(base)},
                  base, reshaped(positions, flat), reshaped(values, flat));
}

Array reduce(const Array& a, Op combine, AxisSet axes) {
    return axes == 0 ? a : accumulate(Op::reduce, a, combine, axes, without_axes(shape_of(a), axes));
}

Array scan(const Array& a, Op combine, int axis) {
    return accumulate(Op::scan, a, combine, only(axis), shape_of(a));
}

Array sort(const Array& a) {
    const DType wide = at_least_32_bits(type_of(a));
    return cast(record({.op = Op::sort, .type = wide, .shape = shape_of(a)}, cast(a, wide)), type_of(a));
}

Array argsort(const Array& a) {
    return record({.op = Op::argsort, .type = int32, .shape = shape_of(a)},
                  cast(a, at_least_32_bits(type_of(a))));
}

Array matmul(const Array& a, const Array& b) {
    Shape shape = shape_of(a);
    shape[-1] = shape_of(b)[-1];
    return record({.op = Op::matmul, .type = type_of(a), .shape = shape}, a, b);
}

}  // namespace vgpu::primitive
