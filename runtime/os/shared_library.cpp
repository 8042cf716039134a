#include "runtime/os/shared_library.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <string>
#include <system_error>

#include "ir/base/errors.hpp"

namespace vgpu::os {
namespace {

/// A path to an open file, spelled as none before it. The loader takes a name that it knows for a library
/// that it has, and descriptors are reused; so a serial number goes into the path, with "/." for 1 and "//"
/// for 0.
std::string fresh_path(int descriptor) {
    static std::atomic<std::uint64_t> serial = 0;
    std::string path = "/proc/self/fd";
    for (std::uint64_t bits = ++serial; bits != 0; bits /= 2) path += bits % 2 == 1 ? "/." : "//";
    return fmt::format("{}/{}", path, descriptor);
}

}  // namespace

SharedLibrary::SharedLibrary(const char* name)
    : name_(name), handle_(dlopen(name, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)) {
    if (handle_ == nullptr) fail("{}", dlerror());
}

SharedLibrary::SharedLibrary(std::span<const std::byte> image) : name_("a compiled kernel") {
    const int file = memfd_create("vgpu-kernel", MFD_CLOEXEC);
    const bool written = file >= 0 && write(file, image.data(), image.size()) == std::ssize(image);
    const int error = errno;
    if (written) handle_ = dlopen(fresh_path(file).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (file >= 0) close(file);
    if (handle_ == nullptr) {
        fail("cannot load a kernel: {}", written ? dlerror() : std::generic_category().message(error));
    }
}

SharedLibrary::~SharedLibrary() { dlclose(handle_); }

SharedLibrary::Symbol SharedLibrary::operator[](const char* function) const {
    void* const address = dlsym(handle_, function);
    if (address == nullptr) fail("{} has no {}", name_, function);
    return {address};
}

}  // namespace vgpu::os
