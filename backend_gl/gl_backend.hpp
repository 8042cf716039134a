#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/execute/backend.hpp"

namespace vgpu::gl {

enum class Api : std::uint8_t { desktop, es };

struct Request {
    std::optional<Api> api;      ///< Without one: OpenGL 4.3 if the GPU has it, else ES 3.1.
    std::optional<int> adapter;  ///< An index into `adapters()`. Without one: the best, hardware first.
    bool allow_software = true;
};

/// Throws an `Error` that says why, if no context can be had.
std::unique_ptr<runtime::Backend> make_backend(const Request& request);

/// Finds a GL function by its name.
using Loader = void (*(*)(const char*))();

struct Adoption {
    std::unique_ptr<runtime::Backend> backend;
    std::function<void()> leave;  ///< Deletes all that the back end has made. It throws from then on.
};

/// A back end that works in the application's context, on any thread that has it current.
Adoption adopt_current_context(Loader loader);

struct Adapter {
    std::string description;
    bool software = false;
    bool desktop = false;  ///< Has OpenGL 4.3.
    bool es = false;       ///< Has ES 3.1.
};

/// Every GPU and software driver. Empty on a machine without GL.
std::vector<Adapter> adapters();

}  // namespace vgpu::gl
