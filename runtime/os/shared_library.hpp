#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace vgpu::os {

/// A library that is loaded at run time. Each call throws if it cannot do its work.
class SharedLibrary {
public:
    /// One of the system's, so that a program starts without it. Drivers do not survive being unloaded, so it
    /// stays.
    explicit SharedLibrary(const char* name);
    /// One in memory, so that no folder has to be trusted or to allow execution.
    explicit SharedLibrary(std::span<const std::byte> image);
    SharedLibrary(const SharedLibrary&) = delete;
    SharedLibrary& operator=(const SharedLibrary&) = delete;
    ~SharedLibrary();

    /// A function's address, which converts to the function pointer that it initialises.
    struct Symbol {
        void* address;

        template <class Function>
        operator Function*() const {
            return reinterpret_cast<Function*>(address);
        }
    };

    Symbol operator[](const char* function) const;

private:
    std::string name_;
    void* handle_ = nullptr;
};

}  // namespace vgpu::os
