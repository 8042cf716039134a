#pragma once

// Each call throws with the system's reason if it fails.

#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace vgpu::os {

using File = std::shared_ptr<std::FILE>;

File open_to_read(const std::string& path);
/// Empty for a pipe or a device.
std::optional<std::uint64_t> size_of(const File& file);
/// Fills less than all of `bytes` only at the end of the file.
std::size_t read_some(const File& file, std::span<std::byte> bytes);

/// Writes the parts to a new file, which takes the place of the one at `path` only once it is whole on disk.
/// It follows links and keeps permissions. A pipe or a device is written directly.
void replace_file(const std::string& path, std::initializer_list<std::span<const std::byte>> parts);

bool may_read_and_write(const char* path);

/// A new folder that only this user can enter, removed with all that it holds.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    std::string file(std::string_view name) const;

private:
    std::string path_;
};

}  // namespace vgpu::os
