#pragma once

// Needs the CMake target vgpu::window.

#include <memory>
#include <string>

#include "vgpu/array.hpp"
#include "vgpu/files.hpp"

namespace vgpu {

/// Shows arrays as they change. Space pauses; Escape or Q closes it.
/// Use it on the main thread only. It leaves its own GL context current there.
class Window {
public:
    /// Throws if there is no display, or no OpenGL 4.3 or ES 3.1 on it.
    explicit Window(const std::string& title = "vgpu", int width = 768, int height = 768);
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window();

    /// The window's own device, which ends with it. Its arrays are shown without leaving the GPU, and any
    /// other's go through the host.
    const std::string& device() const;

    /// Draws the picture that `save_image` would write, without its alpha, at the pace of the display.
    /// It does not return while the user has paused. False once the user has closed the window.
    bool show(const Array& a, const ImageOptions& options = {});
    /// Keeps the last picture up until the user closes the window.
    void wait();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace vgpu
