#include "runtime/record/folding.hpp"

#include <algorithm>

#include "runtime/execute/device.hpp"
#include "runtime/host/elements.hpp"
#include "runtime/record/record.hpp"

namespace vgpu::runtime {
namespace {

ir::NodeRef element_of(std::optional<ir::Bits> bits, DType type, ir::Place* place) {
    if (!bits) return {};
    note_activity();
    ir::NodeRef element = ir::make_leaf({.op = ir::Op::scalar, .type = type, .bits = *bits}, place);
    element->is_element = true;
    return element;
}

}  // namespace

ir::NodeRef fold_element(ir::Node& array, std::int64_t position) {
    if (!is_plain(array)) return {};
    return element_of(device_of(array).known_element(array, position), array.operation.type, array.place);
}

ir::NodeRef fold_arithmetic(const ir::Operation& operation, std::span<ir::Node* const> operands) {
    if (std::ranges::none_of(operands, &ir::Node::is_element)) return {};
    Device& device = device_of(*operands.front());
    std::array<ir::Bits, 3> elements{};
    for (std::size_t k = 0; k < operands.size(); ++k) {
        ir::Node& operand = *operands[k];
        if (!is_plain(operand)) return {};
        const auto bits = operand.operation.op == ir::Op::scalar ? operand.operation.bits
                                                                 : device.known_element(operand, 0);
        if (!bits) return {};
        elements[k] = *bits;
    }
    return fold_arithmetic(operation.op, operands.back()->operation.type, operation.type, elements, &device);
}

ir::NodeRef fold_arithmetic(ir::Op op, DType from, DType to, const std::array<ir::Bits, 3>& operands,
                            ir::Place* place) {
    const auto plain = plain_arithmetic(op, from, operands[0], operands[1]);
    return element_of(plain ? plain : static_cast<Device*>(place)->calculate(op, from, to, operands), to,
                      place);
}

ir::NodeRef fold_total(const ir::Operation& reduction, ir::Node& terms) {
    if (!is_plain(terms) || ir::element_count(terms.operation.shape) > Calculator::most_terms) return {};
    return element_of(device_of(terms).short_total(reduction, terms), reduction.type, terms.place);
}

ir::NodeRef fold_write(ir::Node& array, std::int64_t position, const ir::Node& value) {
    if (value.operation.op != ir::Op::scalar || !is_plain(array) || !is_plain(value)) return {};
    return device_of(array).overwrite(array, position, value.operation.bits);
}

}  // namespace vgpu::runtime
