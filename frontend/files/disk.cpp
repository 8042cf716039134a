#include "frontend/files/disk.hpp"

#include <algorithm>
#include <array>

#include "frontend/files/contents.hpp"
#include "ir/base/errors.hpp"
#include "runtime/os/files.hpp"

namespace vgpu::files {
namespace {

constexpr std::size_t pipe_limit = std::size_t{1} << 30;

std::string read_pipe(const os::File& file) {
    std::string text;
    std::array<char, 1 << 16> piece;
    while (const std::size_t count = os::read_some(file, std::as_writable_bytes(std::span(piece)))) {
        if (text.size() + count > pipe_limit) fail("it is past the limit of 1 GiB for a pipe or a device");
        text.append(piece.data(), count);
    }
    return text;
}

}  // namespace

Source::Source(std::string bytes) : remaining_(bytes.size()) {
    reader_ = [text = std::move(bytes), position = std::size_t{0}](std::span<std::byte> into) mutable {
        const std::size_t count = text.copy(reinterpret_cast<char*>(into.data()), into.size(), position);
        position += count;
        return count;
    };
}

Source Source::open(const std::string& path) {
    const os::File file = os::open_to_read(path);
    const auto size = os::size_of(file);
    if (!size) return Source(read_pipe(file));
    return {*size, [file](std::span<std::byte> bytes) { return os::read_some(file, bytes); }};
}

void Source::read(std::span<std::byte> bytes) {
    while (!bytes.empty()) {
        const std::size_t count = bytes.size() <= remaining_ ? reader_(bytes) : 0;
        if (count == 0) fail("it is truncated");
        bytes = bytes.subspan(count);
        remaining_ -= count;
    }
}

std::string Source::read_text(std::uint64_t count) {
    if (count > remaining_) fail("it is truncated");
    check_size_limit(static_cast<double>(count));
    std::string text(count, '\0');
    read(std::as_writable_bytes(std::span(text)));
    return text;
}

}  // namespace vgpu::files
