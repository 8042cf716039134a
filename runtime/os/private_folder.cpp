#include "runtime/os/private_folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <memory>
#include <system_error>
#include <thread>

#include "ir/base/errors.hpp"

namespace vgpu::os {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view temporary_suffix = ".vgpu-partial";

[[noreturn]] void fail_with(int error, std::string_view action) {
    fail("cannot {}: {}", action, std::generic_category().message(error));
}

bool is_private(const struct stat& status) {
    return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::chrono::nanoseconds now() { return std::chrono::system_clock::now().time_since_epoch(); }

/// Repeats `read` or `write` until all bytes have moved.
template <class Transfer, class Char>
bool transfer_all(Transfer transfer, const Descriptor& file, Char* data, std::size_t bytes) {
    for (std::size_t done = 0; done < bytes;) {
        const ssize_t moved = transfer(file.number(), data + done, bytes - done);
        if (moved < 0 && errno == EINTR) continue;
        if (moved <= 0) return false;
        done += moved;
    }
    return true;
}

}  // namespace

Descriptor::~Descriptor() {
    if (number_ >= 0) close(number_);
}

std::optional<PrivateFolder> PrivateFolder::open(const std::string& path) {
    Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!folder && errno == ENOENT) return std::nullopt;
    struct stat status {};
    if (!folder || fstat(folder.number(), &status) != 0) fail_with(errno, "open it");
    if (!is_private(status)) fail("others can write to it; it must be yours, and closed with chmod go-w");
    return PrivateFolder(std::move(folder));
}

PrivateFolder PrivateFolder::create(const std::string& path) {
    if (auto folder = open(path)) return std::move(*folder);
    for (std::size_t end = 0; end != std::string::npos;) {
        end = path.find('/', end + 1);
        if (mkdir(path.substr(0, end).c_str(), S_IRWXU) != 0 && errno != EEXIST) fail_with(errno, "make it");
    }
    if (auto folder = open(path)) return std::move(*folder);
    fail_with(ENOENT, "make it");
}

std::vector<std::string> PrivateFolder::names() const {
    const int number = openat(descriptor_.number(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(fdopendir(number), closedir);
    if (listing == nullptr) fail_with(errno, "list it");
    std::vector<std::string> names;
    while (const dirent* entry = readdir(listing.get())) names.emplace_back(entry->d_name);
    return names;
}

std::optional<FileStatus> PrivateFolder::status(const std::string& name) const {
    struct stat status {};
    if (fstatat(descriptor_.number(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return std::nullopt;
    return FileStatus{status.st_size,
                      std::int64_t{1'000'000'000} * status.st_mtim.tv_sec + status.st_mtim.tv_nsec};
}

std::optional<std::string> PrivateFolder::read(const std::string& name, std::int64_t most_bytes) const {
    const Descriptor file = open_file(name, O_RDONLY);
    struct stat status {};
    if (!file || fstat(file.number(), &status) != 0) return std::nullopt;
    if (!S_ISREG(status.st_mode) || !is_private(status) || status.st_size > most_bytes) return std::nullopt;
    std::string contents(status.st_size, '\0');
    if (!transfer_all(::read, file, contents.data(), contents.size())) return std::nullopt;
    return contents;
}

void PrivateFolder::write(const std::string& name, std::string_view contents) const {
    const std::string temporary = fmt::format("{}.{}-{}{}", name, gettid(), now().count(), temporary_suffix);
    const Descriptor file = open_file(temporary, O_WRONLY | O_CREAT | O_EXCL);
    if (!file) fail_with(errno, "write to it");
    // There is no fsync: a file that a power cut damages fails its own check.
    if (!transfer_all(::write, file, contents.data(), contents.size()) ||
        renameat(descriptor_.number(), temporary.c_str(), descriptor_.number(), name.c_str()) != 0) {
        const int error = errno;
        remove(temporary);
        fail_with(error, "write to it");
    }
}

void PrivateFolder::touch(const std::string& name) const {
    utimensat(descriptor_.number(), name.c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
}

void PrivateFolder::remove(const std::string& name) const { unlinkat(descriptor_.number(), name.c_str(), 0); }

void PrivateFolder::remove_if_abandoned(const std::string& name) const {
    if (!name.ends_with(temporary_suffix)) return;
    const auto file = status(name);
    if (file && now() - std::chrono::nanoseconds(file->modified_ns) > 1h) remove(name);
}

Descriptor PrivateFolder::open_file(const std::string& name, int flags) const {
    // Without O_NONBLOCK, a named pipe in the folder would hang its reader.
    return Descriptor(openat(descriptor_.number(), name.c_str(), flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK,
                             S_IRUSR | S_IWUSR));
}

PrivateFolder::Lock::Lock(const PrivateFolder& folder, const std::string& name)
    : file_(folder.open_file(name, O_RDWR | O_CREAT)) {
    if (!file_) fail_with(errno, "write to it");
    const auto deadline = std::chrono::steady_clock::now() + 3s;
    while (flock(file_.number(), LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK || std::chrono::steady_clock::now() > deadline) fail_with(errno, "lock it");
        std::this_thread::sleep_for(1ms);
    }
}

// Closing would not be enough: a child that was forked meanwhile shares the lock.
PrivateFolder::Lock::~Lock() { flock(file_.number(), LOCK_UN); }

}  // namespace vgpu::os
