#include "runtime/host/short_totals.hpp"

#include "ir/graph/index.hpp"
#include "runtime/host/elements.hpp"

namespace vgpu::runtime {
namespace {

constexpr std::size_t most_temporaries = 8;
constexpr std::size_t bytes_per_temporary = Calculator::most_terms * sizeof(double) + Calculator::slack;

}  // namespace

std::optional<ir::Bits> ShortTotals::operator()(const ir::Operation& reduction, ir::Node& terms) {
    temporaries_.resize(most_temporaries * bytes_per_temporary);
    used_ = 0;
    is_in_a_loop_ = false;
    const Calculator::Operand operand{&terms.operation, elements_of(terms)};
    if (operand.data == nullptr || !is_in_a_loop_) return std::nullopt;
    ir::Bits total = 0;
    host_.calculator->compute(reduction, {&operand, 1}, reinterpret_cast<std::byte*>(&total));
    return total;
}

const std::byte* ShortTotals::stored_elements_of(ir::Node& node) {
    settle_writes(host_, node);
    if (!node.storage || buffer_of(node).allocation.is_borrowed()) return nullptr;
    return host_.data_of(buffer_of(node));
}

const std::byte* ShortTotals::elements_of(ir::Node& node) {
    const ir::Operation& operation = node.operation;
    const bool is_view = operation.op == ir::Op::view;
    if (node.storage || !(is_view || operation.op == ir::Op::scalar || ir::is_elementwise(operation.op)))
        return stored_elements_of(node);
    std::byte* const result = next_temporary();
    if (result == nullptr) return nullptr;
    std::array<Calculator::Operand, 3> operands;
    std::size_t count = 0;
    for (const ir::NodeRef& operand : node.operands()) {
        operands[count] = {&operand->operation,
                           is_view ? stored_elements_of(*operand) : elements_of(*operand)};
        if (operands[count++].data == nullptr) return nullptr;
    }
    if (is_view) {
        const ir::Node& source = *node.operands().front();
        is_in_a_loop_ |= buffer_of(source).is_in_tiny_work;
        const ir::Affine address = ir::address_of({operation.map}, source.operation.shape);
        if (ir::rank_of(operation.shape) == 1 && address.strides[0] == 1 && address.offset >= 0 &&
            address.offset + operation.shape[0] <= ir::element_count(source.operation.shape))
            return operands[0].data + address.offset * ir::bytes_of(operation.type);
    }
    host_.calculator->compute(operation, std::span(operands).first(count), result);
    return result;
}

std::byte* ShortTotals::next_temporary() {
    return used_ < most_temporaries ? &temporaries_[used_++ * bytes_per_temporary] : nullptr;
}

}  // namespace vgpu::runtime
