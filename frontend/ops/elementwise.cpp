#include "frontend/ops/elementwise.hpp"

#include "frontend/array/elements.hpp"
#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/devices/device_list.hpp"
#include "frontend/indexing/masked.hpp"
#include "frontend/ops/mixed.hpp"
#include "runtime/record/folding.hpp"

namespace vgpu::frontend {
namespace {

Array checked_constant(Name name, const Scalar& number, DType type, const Shape& shape, ir::Place* place) {
    if (number.kind == Scalar::Kind::complex && !fits(number, type)) fail_on_complex(name);
    if (!fits(number, type)) fail("{}: {} does not fit in {}", name, describe(number), to_string(type));
    return primitive::constant(number, type, shape, place);
}

/// Only `astype` may drop imaginary parts.
Array converted_whole(Name name, const Array& a, DType type) {
    if (!ir::is_complex(type) && type != bool_) check_real(name, a);
    return a.astype(type);
}

/// The type that an op computes in, given the common type of its operands.
DType type_for(Name name, Op op, DType common) {
    using enum ir::TypeRule;
    const ir::TypeRule rule = ir::info(op).rule;
    if (rule == floating) return real_type(common);
    if ((rule == bits || rule == integer) && ir::is_inexact(common)) {
        fail("{}: takes integers or bool, but the operands' type is {}", name, to_string(common));
    }
    if (common != bool_ || (rule != number && rule != integer)) return common;
    if (op == Op::subtract || op == Op::negative || op == Op::sign) {
        fail("{}: does not take bool: use the logical operators, or astype", name);
    }
    return int8;
}

/// A short cut for elements of the op's own type and numbers, which spares the numbers their nodes.
ir::NodeRef apply_to_elements(Op op, DType type, DType result, std::span<const Operand> operands) {
    std::array<ir::Bits, 3> bits{};
    ir::Place* place = nullptr;
    for (std::size_t k = 0; k < operands.size(); ++k) {
        const Array* const array = Access::array(operands[k]);
        if (array == nullptr) continue;
        const ir::Node* const node = Access::held(*array);
        if (node == nullptr || !node->is_element || node->operation.type != type ||
            !runtime::is_plain(*node) || (place != nullptr && place != node->place))
            return {};
        place = node->place;
        bits[k] = node->operation.bits;
    }
    if (place == nullptr || op == Op::where) return {};
    for (std::size_t k = 0; k < operands.size(); ++k) {
        if (Access::array(operands[k]) != nullptr) continue;
        if (!fits(Access::scalar(operands[k]), type)) return {};
        bits[k] = to_bits(Access::scalar(operands[k]), type);
    }
    return runtime::fold_arithmetic(op, type, result, bits, place);
}

}  // namespace

Array to_array(Name name, const Operand& operand, DType type, ir::Place* place) {
    const Array* array = Access::array(operand);
    return array != nullptr ? converted_whole(name, *array, type)
                            : checked_constant(name, Access::scalar(operand), type, {}, place);
}

Array to_array(Name name, const Operand& operand, DType type) {
    return to_array(name, operand, type, place_among({operand}));
}

Array fitted(Name name, const Operand& operand, DType type, const Shape& shape, const Array& target) {
    const Array* array = Access::array(operand);
    if (array == nullptr)
        return checked_constant(name, Access::scalar(operand), type, shape, place_of(target));
    check_same_device(name, target, *array);
    const Shape& given = shape_of(*array);
    if (given == shape) return converted_whole(name, *array, type);
    // As in NumPy, extra leading axes of extent 1 do no harm.
    const AxisSet extra = primitive::every_axis(std::max(0, ir::rank_of(given) - ir::rank_of(shape)));
    const Shape trimmed = without_axes(given, extra);
    if (with_unit_axes(given, extra) != given || !broadcasts_to(trimmed, shape)) {
        fail("{}: cannot broadcast {} to {}", name, to_string(given), to_string(shape));
    }
    return broadcast(reshaped(converted_whole(name, *array, type), trimmed), shape);
}

std::vector<Array> to_arrays(Name name, const detail::Operands& operands, const Shape& number_shape) {
    Promotion promotion;
    for (const Operand& operand : operands.list) promotion.add(operand);
    std::vector<Array> arrays;
    for (const Operand& operand : operands.list) {
        const Array* array = Access::array(operand);
        arrays.push_back(array != nullptr ? *array
                                          : checked_constant(name, Access::scalar(operand), promotion.type(),
                                                             number_shape, place_among(operands.list)));
    }
    return arrays;
}

ir::Place* place_among(std::span<const Operand> operands) {
    for (const Operand& operand : operands) {
        if (const Array* array = Access::array(operand)) return place_of(*array);
    }
    return &current_device();
}

Array apply(Name name, Op op, DType type, std::span<const Operand> operands) {
    const DType result = ir::info(op).rule == ir::TypeRule::predicate ? bool_ : type;
    if (ir::NodeRef element = apply_to_elements(op, type, result, operands))
        return Access::wrap(std::move(element));
    ir::Operation operation{.op = op, .type = result};
    std::array<ir::Node*, 3> nodes{};
    const ir::Node* first = nullptr;
    bool broadcasts = false;
    for (std::size_t k = 0; k < operands.size(); ++k) {
        const Array* array = Access::array(operands[k]);
        if (array == nullptr) continue;
        if (masked_of(*array) != nullptr)
            return apply_to_masked(op == Op::abs ? ir::part_type(type) : result, operands,
                                   [=](std::span<const Operand> x) { return apply(name, op, type, x); });
        nodes[k] = &node_of(*array);
        if (first == nullptr) first = nodes[k];
        check_same_device(name, *first, *nodes[k]);
        const Shape& shape = nodes[k]->operation.shape;
        if (operation.shape.empty()) {
            operation.shape = shape;
        } else if (!shape.empty() && shape != operation.shape) {
            operation.shape = broadcast_together(name, operation.shape, shape);
            broadcasts = true;
        }
    }

    ir::Place* place = first != nullptr ? first->place : &current_device();
    std::array<Array, 3> converted;
    for (std::size_t k = 0; k < operands.size(); ++k) {
        const DType wanted = op == Op::where && k == 0 ? bool_ : type;
        if (nodes[k] != nullptr && nodes[k]->operation.type == wanted && !broadcasts) continue;
        rebind(converted[k], to_array(name, operands[k], wanted, place));
        if (broadcasts && converted[k].ndim() > 0)
            rebind(converted[k], broadcast(converted[k], operation.shape));
        nodes[k] = &node_of(converted[k]);
    }
    return primitive::record(operation, std::span(nodes).first(operands.size()));
}

Array apply(Name name, Op op, std::initializer_list<Operand> operands) {
    Promotion promotion;
    for (const Operand& operand : operands) promotion.add(operand);
    const DType type = type_for(name, op, promotion.type());
    if (promotion.has_integer_arrays() && ir::is_float(type) && operands.size() == 2) {
        if (auto result = apply_mixed(name, op, type, operands.begin()[0], operands.begin()[1]))
            return std::move(*result);
    }
    return apply(name, op, type, operands);
}

}  // namespace vgpu::frontend
