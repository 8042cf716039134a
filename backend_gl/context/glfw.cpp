#include "backend_gl/context/glfw.hpp"

#include <cstdlib>
#include <mutex>

#include "backend_gl/context/context.hpp"
#include "ir/base/errors.hpp"

namespace vgpu::gl {
namespace {

/// GLFW's hints and its list of windows are global.
std::mutex glfw_mutex;

[[noreturn]] void fail_with_glfw_error() {
    const char* reason = nullptr;
    glfw().get_error(&reason);
    fail("{}", reason != nullptr ? reason : "GLFW gives no reason");
}

GLFWwindow* create_window(Api api, const Appearance& appearance) {
    glfw().default_hints();
    glfw().hint(GLFW_VISIBLE, appearance.visible ? GLFW_TRUE : GLFW_FALSE);
    glfw().hint(GLFW_CLIENT_API, api == Api::es ? GLFW_OPENGL_ES_API : GLFW_OPENGL_API);
    glfw().hint(GLFW_CONTEXT_VERSION_MAJOR, version_of(api).major);
    glfw().hint(GLFW_CONTEXT_VERSION_MINOR, version_of(api).minor);
    if (api == Api::desktop) glfw().hint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    GLFWwindow* window =
        glfw().create_window(appearance.width, appearance.height, appearance.title.c_str(), nullptr, nullptr);
    glfw().default_hints();  // Or the application's next window would be hidden too.
    return window;
}

class WindowContext final : public Context {
public:
    explicit WindowContext(Api api) : window_(open_window(api, {})) {}

    Function find_function(const char* name) const override { return glfw().get_proc_address(name); }

private:
    GlfwWindow window_;
};

}  // namespace

const Glfw& glfw() {
    static const Glfw functions;
    return functions;
}

/// GLFW is never terminated, since that would close the application's windows too.
void CloseWindow::operator()(GLFWwindow* window) const {
    const std::scoped_lock lock(glfw_mutex);
    glfw().destroy_window(window);
}

GlfwWindow open_window(Api api, const Appearance& appearance) {
    if (std::getenv("DISPLAY") == nullptr && std::getenv("WAYLAND_DISPLAY") == nullptr)
        fail("there is no display");
    const std::scoped_lock lock(glfw_mutex);
    if (glfw().init() == GLFW_FALSE) fail_with_glfw_error();
    GlfwWindow window(create_window(api, appearance));
    if (window == nullptr) fail_with_glfw_error();
    glfw().make_current(window.get());
    return window;
}

Route hidden_window() {
    return {.name = "hidden GLFW window",
            .open = [](Api api) { return std::make_unique<WindowContext>(api); }};
}

}  // namespace vgpu::gl
