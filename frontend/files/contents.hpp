#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "vgpu/dtype.hpp"
#include "vgpu/shape.hpp"

// The readers and writers of formats know no device. Their errors give the cause alone: the public call adds
// its own name and the file's.
namespace vgpu::files {

/// Throws if a file may not have `bytes` of contents: the limit is half the machine's memory, since loading
/// holds them twice.
void check_size_limit(double bytes);

/// Dense elements in the host's byte order.
class HostArray {
public:
    /// The elements hold anything. Throws past the size limit.
    HostArray(const Shape& extents, DType element_type);

    /// The bytes of such an array, as a number that cannot overflow.
    static double bytes_needed(const Shape& shape, DType type);

    std::span<std::byte> bytes() { return {data_.get(), size_}; }
    std::span<const std::byte> bytes() const { return {data_.get(), size_}; }

    Shape shape;
    DType type;
    bool transposed = false;  ///< The file means these elements with the order of the axes reversed.

private:
    std::size_t size_ = 0;
    std::unique_ptr<std::byte[]> data_;  // NOLINT(*-avoid-c-arrays): a vector would touch every page.
};

/// Why a sound part of a file cannot be an array.
struct Refusal {
    std::string reason;
};

using ArrayOrRefusal = std::variant<HostArray, Refusal>;

/// A member of an archive or a column of a table.
struct NamedEntry {
    std::string name;
    ArrayOrRefusal contents;
};

/// Text from a file in quotes, cut short and without control characters, for a message.
std::string in_quotes(std::string_view text);

}  // namespace vgpu::files
