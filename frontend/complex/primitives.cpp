// What each primitive means for pairs of real arrays.

#include <bit>
#include <cmath>

#include "frontend/array/views.hpp"
#include "frontend/complex/formulas.hpp"
#include "frontend/ops/order.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/patterns.hpp"

namespace vgpu::frontend {
namespace {

/// For an operation that only moves or adds elements.
Array record_for_each_part(ir::Operation operation, std::span<ir::Node* const> operands) {
    operation.type = ir::part_type(operation.type);
    const auto record_part = [&](std::size_t part) {
        std::array<ir::Node*, 3> parts{};
        for (std::size_t k = 0; k < operands.size(); ++k)
            parts.at(k) =
                operands[k]->operation.op == Op::pair ? operands[k]->operands()[part].get() : operands[k];
        return primitive::record(operation, std::span(parts).first(operands.size()));
    };
    const Array re = record_part(0);
    return complex_of(re, record_part(1));
}

Array converted(const Array& a, DType type) {
    const DType part = ir::part_type(type);
    if (!is_complex(a)) return complex_of(pair_of(a.astype(part)));
    const auto [re, im] = pair_of(a);
    if (type == bool_) return (re != 0) | (im != 0);
    return ir::is_complex(type) ? complex_of(re.astype(part), im.astype(part)) : re.astype(type);
}

Array product_by_halves(Array z, int axis) {
    if (shape_of(z)[axis] == 0)
        return primitive::constant(1, type_of(z), without_axes(shape_of(z), only(axis)), place_of(z));
    for (std::int64_t n = shape_of(z)[axis]; n > 1; n -= n / 2) {
        const Array products = sliced(z, axis, 0, n / 2) * sliced(z, axis, n - n / 2, n / 2);
        rebind(z, n % 2 == 0 ? products : concatenate({products, sliced(z, axis, n / 2, 1)}, axis));
    }
    return reshaped(z, without_axes(shape_of(z), only(axis)));
}

Array running_by_doubling(Array z, Op combine, int axis) {
    const std::int64_t n = shape_of(z)[axis];
    for (std::int64_t reach = 1; reach < n; reach *= 2) {
        const Array earlier = sliced(z, axis, 0, n - reach);
        const Array combined =
            primitive::record({.op = combine, .type = type_of(z), .shape = shape_of(earlier)}, earlier,
                              sliced(z, axis, reach, n - reach));
        rebind(z, primitive::materialise(primitive::overlay(z, combined, along(z.ndim(), axis, reach))));
    }
    return z;
}

Array reduced(Array z, Op combine, AxisSet axes) {
    if (combine == Op::multiply) {
        for (int axis = z.ndim() - 1; axis >= 0; --axis) {
            if (contains(axes, axis)) rebind(z, product_by_halves(z, axis));
        }
        return z;
    }
    return complex_of(primitive::reduce(pair_of(z).re, combine, axes),
                      primitive::reduce(tie_breakers(z, combine, axes), combine, axes));
}

Array order_of(const Array& z) {
    const auto [re, im] = pair_of(z);
    const Array by_imaginary = primitive::argsort(im);
    // Whatever has a NaN comes last.
    const Array keys = where(isnan(im), NAN, re);
    return take_along_axis(by_imaginary, primitive::argsort(take_along_axis(keys, by_imaginary)));
}

Array complex_matmul(const Pair& a, const Pair& b) {
    constexpr auto matmul = primitive::matmul;
    if (is_from_reals(a)) return complex_of(matmul(a.re, b.re), matmul(a.re, b.im));
    if (is_from_reals(b)) return complex_of(matmul(a.re, b.re), matmul(a.im, b.re));
    return complex_of(matmul(a.re, b.re) - matmul(a.im, b.im), matmul(a.re, b.im) + matmul(a.im, b.re));
}

}  // namespace

Array record_complex(const ir::Operation& operation, std::span<ir::Node* const> operands) {
    const Op op = operation.op;
    const bool combines_otherwise = operation.combine != ir::no_combination && operation.combine != Op::add;
    const bool only_moves =
        !ir::is_elementwise(op) && op != Op::matmul && !ir::is_sort(op) && !combines_otherwise;
    if (only_moves || op == Op::where) return record_for_each_part(operation, operands);

    const Array first = array_of(*operands.front());
    switch (op) {
        case Op::cast: return converted(first, operation.type);
        case Op::reduce: return reduced(first, operation.combine, operation.axes);
        case Op::scan: return running_by_doubling(first, operation.combine, std::countr_zero(operation.axes));
        case Op::argsort: return order_of(first);
        case Op::sort: return take_along_axis(first, order_of(first));
        default: break;
    }
    const std::array pairs{pair_of(first), pair_of(array_of(*operands.back()))};
    if (op == Op::matmul) return complex_matmul(pairs[0], pairs[1]);
    if (auto result = apply_to_pairs(op, pairs)) return std::move(*result);
    fail_on_complex(ir::info(op).name);
}

}  // namespace vgpu::frontend
