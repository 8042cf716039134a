#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace vgpu::files {

/// Bytes that are read once, in order, and whose number is known beforehand.
class Source {
public:
    /// Fills the start of its argument, and returns how much it filled. 0 means the end.
    using Reader = std::function<std::size_t(std::span<std::byte>)>;

    Source(std::uint64_t size, Reader reader) : remaining_(size), reader_(std::move(reader)) {}
    explicit Source(std::string bytes);

    /// Opens a file. A pipe is read whole at once, up to 1 GiB.
    static Source open(const std::string& path);

    std::uint64_t remaining() const { return remaining_; }

    /// These throw if the source ends first.
    void read(std::span<std::byte> bytes);
    std::string read_text(std::uint64_t count);
    std::string read_rest() { return read_text(remaining_); }

private:
    std::uint64_t remaining_;
    Reader reader_;
};

inline std::span<const std::byte> bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

}  // namespace vgpu::files
