#pragma once

#include <GLFW/glfw3.h>

#include <memory>
#include <string>

#include "backend_gl/gl_backend.hpp"
#include "runtime/os/shared_library.hpp"

namespace vgpu::gl {

struct Glfw {
    os::SharedLibrary library{"libglfw.so.3"};
    decltype(&glfwInit) init = library["glfwInit"];
    decltype(&glfwGetError) get_error = library["glfwGetError"];
    decltype(&glfwDefaultWindowHints) default_hints = library["glfwDefaultWindowHints"];
    decltype(&glfwWindowHint) hint = library["glfwWindowHint"];
    decltype(&glfwCreateWindow) create_window = library["glfwCreateWindow"];
    decltype(&glfwDestroyWindow) destroy_window = library["glfwDestroyWindow"];
    decltype(&glfwMakeContextCurrent) make_current = library["glfwMakeContextCurrent"];
    decltype(&glfwGetProcAddress) get_proc_address = library["glfwGetProcAddress"];
};

/// Loads the library on first use, or throws.
const Glfw& glfw();

struct CloseWindow {
    void operator()(GLFWwindow* window) const;
};
using GlfwWindow = std::unique_ptr<GLFWwindow, CloseWindow>;

struct Appearance {
    std::string title = "vgpu";
    int width = 1;
    int height = 1;
    bool visible = false;
};

/// Opens a window and makes its context current, or throws an `Error` that says why it cannot.
GlfwWindow open_window(Api api, const Appearance& appearance);

}  // namespace vgpu::gl
