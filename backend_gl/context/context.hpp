#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "backend_gl/gl_backend.hpp"

namespace vgpu::gl {

/// A GL context. It is current on the thread that made it, and that thread must destroy it.
class Context {
public:
    using Function = void (*)();

    Context() = default;
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    virtual ~Context() = default;

    virtual Function find_function(const char* name) const = 0;
};

/// The oldest version of an API that has compute shaders.
struct ApiVersion {
    const char* name;
    int major;
    int minor;
};

constexpr ApiVersion version_of(Api api) {
    return api == Api::es ? ApiVersion{"OpenGL ES", 3, 1} : ApiVersion{"OpenGL", 4, 3};
}

/// One way to reach a driver.
struct Route {
    std::string name;
    bool software = false;                              ///< Known beforehand to lead to a software driver.
    std::function<std::unique_ptr<Context>(Api)> open;  ///< Throws an `Error` that says why it cannot.
};

/// The devices that EGL lists, if there is an EGL. Listing them starts no driver.
std::vector<Route> egl_devices();
/// The driver that EGL picks when there is no display.
Route egl_surfaceless();
/// The driver of the desktop, through a window that is never shown.
Route hidden_window();

}  // namespace vgpu::gl
