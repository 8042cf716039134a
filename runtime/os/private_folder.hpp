#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace vgpu::os {

/// An open file descriptor, or a negative number.
class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    ~Descriptor();

    int number() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_;
};

struct FileStatus {
    std::int64_t bytes = 0;
    std::int64_t modified_ns = 0;  ///< Since 1970.
};

/// A folder that only this user can write. Files are reached
/// through the descriptor that was checked, so replacing the path afterwards gains nobody anything.
class PrivateFolder {
public:
    /// Nothing if there is no such folder. Throws if it cannot be opened, or if others can write to it.
    static std::optional<PrivateFolder> open(const std::string& path);
    /// The same, but makes the folder and its parents where they are missing.
    static PrivateFolder create(const std::string& path);

    std::vector<std::string> names() const;
    std::optional<FileStatus> status(const std::string& name) const;
    /// Nothing unless this is a plain file of at most `most_bytes` that only this user can write.
    std::optional<std::string> read(const std::string& name, std::int64_t most_bytes) const;

    /// Replaces a file in one step, so that a reader sees the old one or the new one. Throws if it cannot.
    void write(const std::string& name, std::string_view contents) const;
    void touch(const std::string& name) const;
    void remove(const std::string& name) const;
    /// Removes `name` if it is what a `write` left behind when its process was killed.
    void remove_if_abandoned(const std::string& name) const;

    /// Excludes other threads and processes that ask for the same lock.
    class Lock {
    public:
        /// Throws after a few seconds without the lock, since its holder may be a stopped process.
        Lock(const PrivateFolder& folder, const std::string& name);
        ~Lock();

    private:
        Descriptor file_;
    };

private:
    explicit PrivateFolder(Descriptor descriptor) : descriptor_(std::move(descriptor)) {}

    Descriptor open_file(const std::string& name, int flags) const;

    Descriptor descriptor_;
};

}  // namespace vgpu::os
