#include <GLFW/glfw3.h>

#include <cstdlib>
#include <mutex>

#include "backend_gl/context/context.hpp"
#include "backend_gl/context/shared_library.hpp"

namespace vgpu::gl {
namespace {

struct Glfw {
    SharedLibrary library{"libglfw.so.3"};
    decltype(&glfwInit) init = library["glfwInit"];
    decltype(&glfwGetError) get_error = library["glfwGetError"];
    decltype(&glfwDefaultWindowHints) default_hints = library["glfwDefaultWindowHints"];
    decltype(&glfwWindowHint) hint = library["glfwWindowHint"];
    decltype(&glfwCreateWindow) create_window = library["glfwCreateWindow"];
    decltype(&glfwDestroyWindow) destroy_window = library["glfwDestroyWindow"];
    decltype(&glfwMakeContextCurrent) make_current = library["glfwMakeContextCurrent"];
    decltype(&glfwGetProcAddress) get_proc_address = library["glfwGetProcAddress"];
};

const Glfw& glfw() {
    static const Glfw functions;
    return functions;
}

/// GLFW's hints and its list of windows are global.
std::mutex glfw_mutex;

[[noreturn]] void fail_with_glfw_error() {
    const char* reason = nullptr;
    glfw().get_error(&reason);
    fail("{}", reason != nullptr ? reason : "GLFW gives no reason");
}

GLFWwindow* create_window(Api api) {
    glfw().default_hints();
    glfw().hint(GLFW_VISIBLE, GLFW_FALSE);
    glfw().hint(GLFW_CLIENT_API, api == Api::es ? GLFW_OPENGL_ES_API : GLFW_OPENGL_API);
    glfw().hint(GLFW_CONTEXT_VERSION_MAJOR, version_of(api).major);
    glfw().hint(GLFW_CONTEXT_VERSION_MINOR, version_of(api).minor);
    if (api == Api::desktop) glfw().hint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    GLFWwindow* window = glfw().create_window(1, 1, "vgpu", nullptr, nullptr);
    glfw().default_hints();  // Or the application's next window would be hidden too.
    return window;
}

/// GLFW is never terminated, since that would close the application's windows too.
class WindowContext final : public Context {
public:
    explicit WindowContext(Api api) {
        const std::scoped_lock lock(glfw_mutex);
        if (glfw().init() == GLFW_FALSE) fail_with_glfw_error();
        window_ = create_window(api);
        if (window_ == nullptr) fail_with_glfw_error();
        glfw().make_current(window_);
    }

    ~WindowContext() override {
        const std::scoped_lock lock(glfw_mutex);
        glfw().destroy_window(window_);
    }

    Function find_function(const char* name) const override { return glfw().get_proc_address(name); }

private:
    GLFWwindow* window_ = nullptr;
};

}  // namespace

Route hidden_window() {
    const auto open = [](Api api) {
        if (std::getenv("DISPLAY") == nullptr && std::getenv("WAYLAND_DISPLAY") == nullptr) {
            fail("there is no display");
        }
        return std::make_unique<WindowContext>(api);
    };
    return {.name = "hidden GLFW window", .open = open};
}

}  // namespace vgpu::gl
