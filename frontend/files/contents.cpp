#include "frontend/files/contents.hpp"

#include <algorithm>

#include "ir/base/errors.hpp"
#include "ir/base/types.hpp"
#include "runtime/os/machine.hpp"

namespace vgpu::files {

void check_size_limit(double bytes) {
    static const double limit = 0.5 * static_cast<double>(os::memory_bytes());
    if (bytes > limit) {
        fail("{:.0f} bytes are past the limit of {:.0f}, half of this machine's memory", bytes, limit);
    }
}

HostArray::HostArray(const Shape& extents, DType element_type) : shape(extents), type(element_type) {
    const double bytes = bytes_needed(shape, type);
    check_size_limit(bytes);
    size_ = static_cast<std::size_t>(bytes);
    data_.reset(new std::byte[size_]);
}

double HostArray::bytes_needed(const Shape& shape, DType type) {
    double bytes = ir::bytes_of(type);
    for (const std::int64_t extent : shape) bytes *= static_cast<double>(extent);
    return bytes;
}

std::string in_quotes(std::string_view text) {
    constexpr std::size_t longest = 60;
    std::size_t length = std::min(text.size(), longest);
    while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80)
        --length;  // Within a character.
    std::string shown(text.substr(0, length));
    std::ranges::replace_if(
        shown, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
    return fmt::format("'{}{}'", shown, length < text.size() ? "..." : "");
}

}  // namespace vgpu::files
