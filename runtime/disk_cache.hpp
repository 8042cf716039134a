#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/hash.hpp"

namespace vgpu::runtime {

/// Names a compiled kernel. The source is part of the key, so a changed generator never meets an old entry.
struct CacheKey {
    ir::Hash kernel;
    std::string_view toolchain;  ///< The API and driver, or the compiler, its flags and the CPU.
    std::string_view source;
};

/// Compiled kernels in a folder that processes and threads share. A fault costs time: no call throws.
class DiskCache {
public:
    /// An empty `folder` gives a cache that holds nothing.
    explicit DiskCache(std::string folder);

    /// What `store` was given for this key, if it is there and whole.
    std::optional<std::vector<std::byte>> load(const CacheKey& key);
    void store(const CacheKey& key, std::span<const std::byte> payload);

private:
    std::string folder_;
};

/// The cache that the settings name.
DiskCache& disk_cache();

}  // namespace vgpu::runtime
