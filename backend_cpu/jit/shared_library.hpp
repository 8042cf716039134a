#pragma once

#include <cstddef>
#include <span>

namespace vgpu::cpu {

/// A shared library loaded from memory, so that no folder has to be trusted or to allow execution.
class SharedLibrary {
public:
    /// Throws if `image` cannot be loaded.
    explicit SharedLibrary(std::span<const std::byte> image);
    SharedLibrary(const SharedLibrary&) = delete;
    SharedLibrary& operator=(const SharedLibrary&) = delete;
    ~SharedLibrary();

    /// Throws if there is no such symbol.
    void* symbol(const char* name) const;

private:
    void* handle_ = nullptr;
};

}  // namespace vgpu::cpu
