#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/base/hash.hpp"
#include "runtime/os/private_folder.hpp"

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
    explicit DiskCache(std::string folder, std::int64_t most_bytes = std::int64_t{256} << 20);
    ~DiskCache() { flush(); }

    /// What `store` was given for this key, if it is there and whole.
    std::optional<std::vector<std::byte>> load(const CacheKey& key);
    void store(const CacheKey& key, std::span<const std::byte> payload);
    /// Brings the index up to date. In a large cache, `store` lets it fall a little behind.
    void flush();

private:
    /// Runs `action`, and turns the first fault into a warning.
    template <class Action>
    void attempt(const Action& action);
    void update_index(const os::PrivateFolder& folder);

    std::string folder_;
    std::int64_t most_bytes_;
    // Atomics and no mutex, which a forked child could inherit locked.
    std::atomic<std::int64_t> backlog_entries_ = 0;  ///< Stored, but not yet in the index.
    std::atomic<std::int64_t> backlog_bytes_ = 0;
    std::atomic<bool> index_checked_ = false;
    std::atomic<bool> warned_ = false;
};

/// The cache that the settings name.
DiskCache& disk_cache();

}  // namespace vgpu::runtime
