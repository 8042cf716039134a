#include "frontend/array/transfer.hpp"

#include <algorithm>
#include <cstring>

#include "frontend/array/elements.hpp"
#include "frontend/autodiff/tape.hpp"
#include "frontend/complex/pair.hpp"
#include "frontend/devices/device_list.hpp"
#include "ir/grids/footing.hpp"
#include "vgpu/devices.hpp"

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

/// Copies `count` numbers of a float type, with a step in numbers on each side.
void copy_numbers(DType type, std::int64_t count, const std::byte* from, int from_step, std::byte* to,
                  int to_step) {
    const auto copy = [&](std::size_t bytes) {
        for (std::int64_t k = 0; k < count; ++k)
            std::memcpy(to + k * to_step * bytes, from + k * from_step * bytes, bytes);
    };
    type == float64 ? copy(sizeof(double)) : copy(sizeof(float));
}

Array upload_complex(runtime::Device& device, const Shape& shape, DType part,
                     std::span<const std::byte> data) {
    std::vector<std::byte> plane(data.size() / 2);
    const auto upload_part = [&](std::size_t first) {
        copy_numbers(part, ir::element_count(shape), data.subspan(data.empty() ? 0 : first).data(), 2,
                     plane.data(), 1);
        return upload(device, shape, part, plane);
    };
    const Array re = upload_part(0);
    return complex_of(re, upload_part(itemsize(part)));
}

void download_complex(Name name, const Array& z, std::byte* data) {
    eval(z);
    for (const Array& part : real_parts(z)) {
        copy_numbers(type_of(part), z.size(), download(name, part).data(), 1, data, 2);
        if (z.size() > 0) data += itemsize(type_of(part));
    }
}

void download_as(Name name, const Array& a, DType type, void* elements) {
    const DType source = type_of(a);
    if (type == source) return download_to(name, a, elements);
    if (ir::is_complex(source) && !ir::is_complex(type) && type != bool_)
        fail("{}: the array is {}, so ask for std::complex, or use real, imag or abs", name,
             to_string(source));
    convert(download(name, a), source, elements, type);
}

}  // namespace

Array frontend::upload(runtime::Device& device, const Shape& shape, DType type,
                       std::span<const std::byte> data) {
    if (ir::is_complex(type)) return upload_complex(device, shape, ir::part_type(type), data);
    return Access::wrap(device.upload(shape, type, data, index_range(data, type)));
}

Array frontend::uploaded(const std::vector<double>& numbers, DType type, const Array& beside) {
    std::vector<std::byte> data(numbers.size() * itemsize(type));
    convert(std::as_bytes(std::span(numbers)), float64, data.data(), type);
    return upload(device_of(beside), {numbers.size()}, type, data);
}

void frontend::download_to(Name name, const Array& a, void* data) {
    check_closed(name, a);
    if (is_complex(a)) return download_complex(name, a, static_cast<std::byte*>(data));
    const auto bytes = static_cast<std::size_t>(ir::byte_count(node_of(a).operation));
    device_of(a).read(share(a), {static_cast<std::byte*>(data), bytes});
}

std::vector<std::byte> frontend::download(Name name, const Array& a) {
    check_closed(name, a);
    // Evaluating first lets the device refuse an array that is too large before the host tries to hold it.
    if (!node_of(a).is_element) is_complex(a) ? eval(a) : device_of(a).evaluate(std::array{share(a)});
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
    check_closed("to", *this);
    eval(*this);
    return in_parts(*this, [&](const Array& part) {
        Array moved = upload(target, shape(), type_of(part), download("to", part));
        Tape::note(moved, std::array{&node_of(part)});
        return moved;
    });
}

}  // namespace vgpu
