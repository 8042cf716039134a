#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ir/base/hash.hpp"
#include "runtime/cache/disk_cache.hpp"
#include "runtime/os/private_folder.hpp"

namespace vgpu::runtime::cache {

/// One compiled kernel, in a file that checks itself. docs/cache.md has the layout.
struct Entry {
    ir::Hash kernel;
    std::string toolchain;
    std::string payload;
};

/// The name of the file for a key.
std::string entry_name(const CacheKey& key);
bool is_entry_name(std::string_view name);

void write_entry(const os::PrivateFolder& folder, const CacheKey& key, std::span<const std::byte> payload);
/// Nothing unless the file is whole, of this version, and was written under this name.
std::optional<Entry> read_entry(const os::PrivateFolder& folder, const std::string& name);

}  // namespace vgpu::runtime::cache
