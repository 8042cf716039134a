#pragma once

#include <cstdint>

#include "runtime/os/private_folder.hpp"

namespace vgpu::runtime::cache {

/// Whether index.json is as it was written. This parses nothing, so it is quick for any size.
bool index_is_whole(const os::PrivateFolder& folder);

/// Whether there is an index.json that starts as ours do, whole or not.
bool has_own_index(const os::PrivateFolder& folder);
/// Removes the index and its lock, unless that name holds someone else's file.
void remove_own_index(const os::PrivateFolder& folder);

/// About how many entries index.json lists, judged by its size.
std::int64_t estimate_indexed_entries(const os::PrivateFolder& folder);

/// Under the folder's lock, makes index.json list the entries that are there, whoever wrote them. If they
/// take more than `most_bytes`, the least recently used are removed first.
void update_index(const os::PrivateFolder& folder, std::int64_t most_bytes);

}  // namespace vgpu::runtime::cache
