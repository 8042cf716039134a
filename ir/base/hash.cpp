#include "ir/base/hash.hpp"

#include <fmt/core.h>
#include <xxhash.h>

namespace vgpu::ir {

Hash hash_bytes(std::span<const std::byte> bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return {hash.low64, hash.high64};
}

std::string to_hex(const Hash& hash) { return fmt::format("{:016x}{:016x}", hash.high, hash.low); }

}  // namespace vgpu::ir
