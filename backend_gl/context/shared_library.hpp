#pragma once

#include <dlfcn.h>

#include "ir/base/errors.hpp"

namespace vgpu::gl {

/// A library that is loaded at run time, so that a program starts without it. Drivers do not survive being
/// unloaded, so it stays.
class SharedLibrary {
public:
    explicit SharedLibrary(const char* name) : name_(name), handle_(dlopen(name, RTLD_NOW | RTLD_LOCAL)) {
        if (handle_ == nullptr) fail("{}", dlerror());
    }

    /// A function's address, which converts to the function pointer that it initialises.
    struct Symbol {
        void* address;

        template <class Function>
        operator Function*() const {
            return reinterpret_cast<Function*>(address);
        }
    };

    Symbol operator[](const char* function) const {
        void* address = dlsym(handle_, function);
        if (address == nullptr) fail("{} has no {}", name_, function);
        return {address};
    }

private:
    const char* name_;
    void* handle_;
};

}  // namespace vgpu::gl
