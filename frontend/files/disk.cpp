#include "frontend/files/disk.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>

#include "frontend/files/contents.hpp"
#include "ir/base/errors.hpp"

namespace vgpu::files {
namespace {

namespace fs = std::filesystem;
using File = std::shared_ptr<std::FILE>;
using Parts = std::initializer_list<std::span<const std::byte>>;

constexpr std::size_t pipe_limit = std::size_t{1} << 30;

/// Throws with the system's reason unless a call succeeded.
void check(bool succeeded, std::string_view action) {
    if (!succeeded) fail("cannot {}: {}", action, std::generic_category().message(errno));
}

File open_file(const std::string& path, const char* mode, std::string_view action) {
    if (path.find('\0') != std::string::npos) fail("a file's name cannot hold a null character");
    std::FILE* const file = std::fopen(path.c_str(), mode);
    check(file != nullptr, action);
    return {file, std::fclose};
}

std::size_t read_some(std::FILE* file, std::span<std::byte> bytes) {
    const std::size_t count = std::fread(bytes.data(), 1, bytes.size(), file);
    check(std::ferror(file) == 0, "read it");
    return count;
}

std::string read_pipe(std::FILE* file) {
    std::string text;
    std::array<char, 1 << 16> piece;
    while (const std::size_t count = read_some(file, std::as_writable_bytes(std::span(piece)))) {
        if (text.size() + count > pipe_limit) fail("it is past the limit of 1 GiB for a pipe or a device");
        text.append(piece.data(), count);
    }
    return text;
}

void write_parts(std::FILE* file, Parts parts) {
    for (const auto part : parts) {
        check(part.empty() || std::fwrite(part.data(), 1, part.size(), file) == part.size(), "write it");
    }
    check(std::fflush(file) == 0, "write it");
}

/// The file that a path names after all links, even if it does not exist yet.
fs::path link_target(fs::path path) {
    std::error_code not_a_link;
    for (fs::path next; next = fs::read_symlink(path, not_a_link), !not_a_link;)
        path = path.parent_path() / next;
    return path;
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
    const File file = open_file(path, "rbe", "open it");
    struct stat status {};
    check(fstat(fileno(file.get()), &status) == 0, "read it");
    if (!S_ISREG(status.st_mode)) return Source(read_pipe(file.get()));
    return {static_cast<std::uint64_t>(status.st_size),
            [file](std::span<std::byte> bytes) { return read_some(file.get(), bytes); }};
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

void replace_file(const std::string& path, Parts parts) {
    struct stat old {};
    const bool exists = stat(path.c_str(), &old) == 0;
    check(exists ? access(path.c_str(), W_OK) == 0 : errno == ENOENT, "write it");
    if (path.find('\0') != std::string::npos || (exists && !S_ISREG(old.st_mode))) {
        return write_parts(open_file(path, "wbe", "write it").get(), parts);
    }
    const fs::path target = link_target(path);
    const fs::path draft =
        target.parent_path() / fmt::format(".vgpu-{}-{:x}", getpid(), std::random_device()());
    const File file = open_file(draft, "wbxe", "write in its folder");
    try {
        if (exists) fchmod(fileno(file.get()), old.st_mode & ACCESSPERMS);  // Some file systems have none.
        write_parts(file.get(), parts);
        check(fsync(fileno(file.get())) == 0 || errno == EINVAL, "write it");
        check(std::rename(draft.c_str(), target.c_str()) == 0, "replace it");
    } catch (...) {
        unlink(draft.c_str());
        throw;
    }
}

}  // namespace vgpu::files
