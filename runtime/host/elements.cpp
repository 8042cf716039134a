#include "runtime/host/elements.hpp"

#include <bit>
#include <cstring>

#include "ir/graph/index.hpp"

namespace vgpu::runtime {
namespace {

using ir::Op;

/// Of pending writes, and of views.
constexpr int longest_chain = 8;

/// Calls of memcpy with a length that is not constant would take longer than all the rest.
void copy_element(void* to, const void* from, int bytes) {
    switch (bytes) {
        case 1: return void(std::memcpy(to, from, 1));
        case 2: return void(std::memcpy(to, from, 2));
        case 4: return void(std::memcpy(to, from, 4));
        default: return void(std::memcpy(to, from, 8));
    }
}

std::int64_t position_in_source(const ir::Operation& view, const Shape& source, std::int64_t position) {
    const ir::Affine address = ir::address_of({view.map}, source);
    std::int64_t sum = address.offset;
    for (int axis = ir::rank_of(view.shape) - 1; axis >= 0; position /= view.shape[axis--])
        sum += position % view.shape[axis] * address.strides[axis];
    return sum;
}

std::optional<ir::Bits> element_within(const Host& host, ir::Node& node, std::int64_t position, int depth);

void settle_within(const Host& host, ir::Node& update, int depth) {
    if (update.storage || update.operation.op != Op::update || depth == longest_chain) return;
    ir::Node& base = *update.operands()[0];
    ir::Node& value = *update.operands()[1];
    if (!value.operation.shape.empty() || base.references.load(std::memory_order_acquire) > 1) return;
    const auto bits = element_within(host, value, 0, longest_chain);
    if (!bits) return;
    settle_within(host, base, depth + 1);
    if (overwrite_element(host, base, ir::address_of({update.operation.map}, base.operation.shape).offset,
                          *bits))
        ir::set_storage(update, std::move(base.storage));
}

std::optional<ir::Bits> element_within(const Host& host, ir::Node& node, std::int64_t position, int depth) {
    const ir::Operation& operation = node.operation;
    if (operation.op == Op::scalar) return operation.bits;
    if (!node.storage && operation.op == Op::view && depth < longest_chain) {
        ir::Node& source = *node.operands().front();
        return element_within(host, source, position_in_source(operation, source.operation.shape, position),
                              depth + 1);
    }
    settle_within(host, node, depth);
    const std::byte* const data = node.storage ? host.data_of(buffer_of(node)) : nullptr;
    if (data == nullptr || position < 0 || position >= ir::element_count(operation.shape))
        return std::nullopt;
    const int bytes = ir::bytes_of(operation.type);
    ir::Bits bits = 0;
    copy_element(&bits, data + position * bytes, bytes);
    return bits;
}

template <class Float, class Word>
std::optional<ir::Bits> float_arithmetic(Op op, ir::Bits first, ir::Bits second) {
    const auto a = std::bit_cast<Float>(static_cast<Word>(first));
    const auto b = std::bit_cast<Float>(static_cast<Word>(second));
    switch (op) {
        case Op::add: return std::bit_cast<Word>(a + b);
        case Op::subtract: return std::bit_cast<Word>(a - b);
        case Op::multiply: return std::bit_cast<Word>(a * b);
        case Op::divide: return std::bit_cast<Word>(a / b);
        case Op::less: return a < b;
        case Op::less_equal: return a <= b;
        default: return std::nullopt;
    }
}

}  // namespace

void settle_writes(const Host& host, ir::Node& array) { settle_within(host, array, 0); }

std::optional<ir::Bits> read_element(const Host& host, ir::Node& array, std::int64_t position) {
    return element_within(host, array, position, 0);
}

bool overwrite_element(const Host& host, ir::Node& array, std::int64_t position, ir::Bits bits) {
    if (array.references.load(std::memory_order_acquire) > 1 || array.storage.use_count() != 1) return false;
    Buffer& buffer = buffer_of(array);
    std::byte* const data = host.data_of(buffer);
    if (data == nullptr || buffer.allocation.is_borrowed()) return false;
    const int bytes = ir::bytes_of(array.operation.type);
    copy_element(data + position * bytes, &bits, bytes);
    if (buffer.origin.evaluation) buffer.origin = {};
    buffer.range.reset();
    return true;
}

std::optional<ir::Bits> plain_arithmetic(Op op, DType type, ir::Bits a, ir::Bits b) {
    if (type == float64) return float_arithmetic<double, std::uint64_t>(op, a, b);
    return type == float32 ? float_arithmetic<float, std::uint32_t>(op, a, b) : std::nullopt;
}

}  // namespace vgpu::runtime
