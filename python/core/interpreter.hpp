#pragma once

// Recording keeps the interpreter's lock, which is cheap. A call lets go of it only once it turns to long
// work.

#include <nanobind/nanobind.h>

#include <utility>

namespace vgpu::python {

namespace nb = nanobind;

/// While this lives, the lock may be lost at any call of the library, so no Python object may be used.
/// Ctrl-C then stops an evaluation.
class MayUnlock {
public:
    MayUnlock();
    MayUnlock(const MayUnlock&) = delete;
    MayUnlock& operator=(const MayUnlock&) = delete;
    ~MayUnlock();
};

/// Within the above, holds the lock for a callback.
class KeepsLock {
public:
    KeepsLock();
    KeepsLock(const KeepsLock&) = delete;
    KeepsLock& operator=(const KeepsLock&) = delete;
    ~KeepsLock();
};

template <class Call>
auto unlocked(const Call& call) {
    const MayUnlock scope;
    return call();
}

void watch_long_work();

/// A function or a class of the package, which the module is given once it has been imported.
nb::handle package_item(const char* name);
void bind_package_items(nb::module_& module);

}  // namespace vgpu::python
