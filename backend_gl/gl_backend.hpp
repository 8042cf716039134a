#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/backend.hpp"

namespace vgpu::gl {

enum class Api : std::uint8_t { desktop, es };

struct Request {
    std::optional<Api> api;      ///< Without one: OpenGL 4.3 if the GPU has it, else ES 3.1.
    std::optional<int> adapter;  ///< An index into `adapters()`. Without one: the best, hardware first.
    bool allow_software = true;
};

/// Throws an `Error` that says why, if no context can be had.
std::unique_ptr<runtime::Backend> make_backend(const Request& request);

struct Adapter {
    std::string description;
    bool software = false;
    bool desktop = false;  ///< Has OpenGL 4.3.
    bool es = false;       ///< Has ES 3.1.
};

/// Every GPU and software driver. Empty on a machine without GL.
std::vector<Adapter> adapters();

}  // namespace vgpu::gl
