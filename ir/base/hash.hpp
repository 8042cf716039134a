#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vgpu::ir {

/// A 128-bit xxHash: wide enough to stand for the thing that was hashed.
struct Hash {
    std::uint64_t low = 0;
    std::uint64_t high = 0;

    friend bool operator==(const Hash&, const Hash&) = default;

    /// Lets a Hash key an unordered container.
    struct Hasher {
        std::size_t operator()(const Hash& hash) const { return hash.low; }
    };
};

Hash hash_bytes(std::span<const std::byte> bytes);
inline Hash hash_text(std::string_view text) { return hash_bytes(std::as_bytes(std::span(text))); }
inline Hash hash_words(std::span<const std::int64_t> words) { return hash_bytes(std::as_bytes(words)); }

/// Collects the numbers that make up a hash.
class Key {
public:
    void add(auto... numbers) { (words_.push_back(static_cast<std::int64_t>(numbers)), ...); }
    Hash hash() const { return hash_words(words_); }

private:
    std::vector<std::int64_t> words_;
};

/// 32 hexadecimal digits.
std::string to_hex(const Hash& hash);

}  // namespace vgpu::ir
