#include "runtime/host/elements.hpp"

#include <cstring>

namespace vgpu::runtime {
namespace {

constexpr int most_pending_writes = 8;

std::int64_t position_in(const Shape& shape, const ir::AxisMap& map) {
    std::int64_t position = 0;
    const std::int64_t* start = map.start.data();
    for (const std::int64_t extent : shape) position = position * extent + *start++;
    return position;
}

std::optional<ir::Bits> known_element(const Host& host, const ir::Node& node, std::int64_t position) {
    if (node.operation.op == ir::Op::scalar) return node.operation.bits;
    const std::byte* const data = node.storage ? host.data_of(buffer_of(node)) : nullptr;
    if (data == nullptr) return std::nullopt;
    const int bytes = ir::bytes_of(node.operation.type);
    ir::Bits bits = 0;
    std::memcpy(&bits, data + position * bytes, bytes);
    return bits;
}

void settle_writes(const Host& host, ir::Node& node, int depth) {
    if (node.storage || node.operation.op != ir::Op::update || depth == most_pending_writes) return;
    ir::Node& base = *node.operands()[0];
    const ir::Node& value = *node.operands()[1];
    const auto bits = value.operation.shape.empty() ? known_element(host, value, 0) : std::nullopt;
    if (!bits || base.references.load(std::memory_order_acquire) > 1) return;
    settle_writes(host, base, depth + 1);
    if (base.storage.use_count() != 1 || buffer_of(base).allocation.is_borrowed()) return;
    std::byte* const data = host.data_of(buffer_of(base));
    if (data == nullptr) return;
    const int bytes = ir::bytes_of(node.operation.type);
    std::memcpy(data + position_in(node.operation.shape, node.operation.map) * bytes, &*bits, bytes);
    buffer_of(base).origin = {};
    ir::set_storage(node, std::move(base.storage));
}

}  // namespace

std::optional<ir::Bits> fold_element(const Host& host, const ir::Operation& operation,
                                     std::span<ir::Node* const> operands) {
    if (operation.op == ir::Op::view) {
        ir::Node& source = *operands.front();
        if (ir::element_count(source.operation.shape) == 0) return std::nullopt;
        settle_writes(host, source, 0);
        return known_element(host, source, position_in(source.operation.shape, operation.map));
    }
    std::array<ir::Bits, 3> elements{};
    for (std::size_t k = 0; k < operands.size(); ++k) {
        const auto bits = known_element(host, *operands[k], 0);
        if (!bits) return std::nullopt;
        elements[k] = *bits;
    }
    return host.calculator->apply(operation.op, operands.back()->operation.type, operation.type, elements);
}

}  // namespace vgpu::runtime
