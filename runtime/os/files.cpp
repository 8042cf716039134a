#include "runtime/os/files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <random>

#include "ir/base/errors.hpp"

namespace vgpu::os {
namespace {

namespace fs = std::filesystem;
using Parts = std::initializer_list<std::span<const std::byte>>;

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

File open_to_read(const std::string& path) { return open_file(path, "rbe", "open it"); }

std::optional<std::uint64_t> size_of(const File& file) {
    struct stat status {};
    check(fstat(fileno(file.get()), &status) == 0, "read it");
    return S_ISREG(status.st_mode) ? std::optional<std::uint64_t>(status.st_size) : std::nullopt;
}

std::size_t read_some(const File& file, std::span<std::byte> bytes) {
    const std::size_t count = std::fread(bytes.data(), 1, bytes.size(), file.get());
    check(std::ferror(file.get()) == 0, "read it");
    return count;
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

bool may_read_and_write(const char* path) { return access(path, R_OK | W_OK) == 0; }

TemporaryFolder::TemporaryFolder() : path_(fs::temp_directory_path() / "vgpu-XXXXXX") {
    const std::string action = "make " + path_;
    check(mkdtemp(path_.data()) != nullptr, action);
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

std::string TemporaryFolder::file(std::string_view name) const { return fmt::format("{}/{}", path_, name); }

}  // namespace vgpu::os
