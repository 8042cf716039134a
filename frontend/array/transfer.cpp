#include "frontend/array/transfer.hpp"

#include <algorithm>
#include <cstring>

#include "frontend/array/elements.hpp"
#include "frontend/autodiff/tape.hpp"
#include "frontend/devices/device_list.hpp"
#include "ir/grids/footing.hpp"

namespace vgpu {

using namespace frontend;

namespace {

template <class T>
runtime::ValueRange range_of(std::span<const std::byte> data) {
    T least = std::numeric_limits<T>::max();
    T greatest = std::numeric_limits<T>::min();
    std::vector<std::int64_t> elements;
    for (std::size_t offset = 0; offset < data.size(); offset += sizeof(T)) {
        T element;
        std::memcpy(&element, &data[offset], sizeof(T));
        least = std::min(least, element);
        greatest = std::max(greatest, element);
        if (data.size() <= ir::most_planes * sizeof(T)) elements.push_back(element);
    }
    return {least, greatest, std::move(elements)};
}

/// Only the usual types of indices are worth a pass over the data.
std::optional<runtime::ValueRange> index_range(std::span<const std::byte> data, DType type) {
    if (data.empty()) return std::nullopt;
    if (type == int32) return range_of<std::int32_t>(data);
    if (type == uint32) return range_of<std::uint32_t>(data);
    if (type == int64) return range_of<std::int64_t>(data);
    return std::nullopt;
}

void download_as(Name name, const Array& a, DType type, void* elements) {
    const DType source = type_of(a);
    if (type == source) return download_to(name, a, elements);
    convert(download(name, a), source, elements, type);
}

}  // namespace

Array frontend::upload(runtime::Device& device, const Shape& shape, DType type,
                       std::span<const std::byte> data) {
    return Access::wrap(device.upload(shape, type, data, index_range(data, type)));
}

void frontend::download_to(Name name, const Array& a, void* data) {
    check_closed(name, a);
    const auto bytes = static_cast<std::size_t>(ir::byte_count(node_of(a).operation));
    device_of(a).read(share(a), {static_cast<std::byte*>(data), bytes});
}

std::vector<std::byte> frontend::download(Name name, const Array& a) {
    check_closed(name, a);
    // Evaluating first lets the device refuse an array that is too large before the host tries to hold it.
    device_of(a).evaluate(std::array{share(a)});
    std::vector<std::byte> data(ir::byte_count(node_of(a).operation));
    download_to(name, a, data.data());
    return data;
}

void Array::read(DType type, void* elements) const { download_as("to_vector", *this, type, elements); }

void Array::read_item(DType type, void* element) const {
    if (size() != 1) fail("item: the array must have one element, but its shape is {}", to_string(shape()));
    download_as("item", *this, type, element);
}

Array::operator bool() const {
    if (const ir::Node& node = node_of(*this); node.is_element && node.operation.type == bool_ && !node.fault)
        return node.operation.bits != 0;
    if (size() != 1) {
        fail("bool: an array of shape {} is neither true nor false: use any or all", to_string(shape()));
    }
    bool truth = false;
    download_as("bool", *this, bool_, &truth);
    return truth;
}

Array Array::to(std::string_view device) const {
    runtime::Device& target = open_device("to", device);
    if (&target == place_of(*this)) return *this;
    Array moved = upload(target, shape(), dtype(), download("to", *this));
    Tape::note(moved, std::array{&node_of(*this)});
    return moved;
}

}  // namespace vgpu
