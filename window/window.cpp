#include "vgpu/window.hpp"

#include <algorithm>

#include "backend_gl/context/glfw.hpp"
#include "backend_gl/guest.hpp"
#include "backend_gl/process.hpp"
#include "ir/base/errors.hpp"
#include "vgpu/gl.hpp"
#include "window/pixels.hpp"

namespace vgpu {
namespace {

using gl::glfw;

/// What a window that is seen needs of GLFW, beside what a hidden one does.
struct Desktop {
    const os::SharedLibrary& library = glfw().library;
    decltype(&glfwPollEvents) poll_events = library["glfwPollEvents"];
    decltype(&glfwWaitEvents) wait_events = library["glfwWaitEvents"];
    decltype(&glfwSetKeyCallback) on_key = library["glfwSetKeyCallback"];
    decltype(&glfwSetWindowUserPointer) set_owner = library["glfwSetWindowUserPointer"];
    decltype(&glfwGetWindowUserPointer) owner = library["glfwGetWindowUserPointer"];
    decltype(&glfwWindowShouldClose) should_close = library["glfwWindowShouldClose"];
    decltype(&glfwSetWindowTitle) set_title = library["glfwSetWindowTitle"];
    decltype(&glfwHideWindow) hide = library["glfwHideWindow"];
    decltype(&glfwGetFramebufferSize) size = library["glfwGetFramebufferSize"];
    decltype(&glfwSwapInterval) swap_interval = library["glfwSwapInterval"];
    decltype(&glfwSwapBuffers) swap_buffers = library["glfwSwapBuffers"];
};

const Desktop& desktop() {
    static const Desktop functions;
    return functions;
}

gl::GlfwWindow open_with_either_api(const gl::Appearance& appearance) {
    try {
        return gl::open_window(gl::Api::desktop, appearance);
    } catch (const Error&) {
        return gl::open_window(gl::Api::es, appearance);
    }
}

/// A texture that is copied to the screen. It goes with the context.
class Picture {
public:
    explicit Picture(const GladGLContext& gl) : gl_(gl) {
        gl_.GenTextures(1, &texture_);
        gl_.GenFramebuffers(1, &framebuffer_);
        gl_.GetIntegerv(GL_MAX_TEXTURE_SIZE, &longest_side_);
    }

    int longest_side() const { return std::min(longest_side_, 4096); }

    void take(const Array& pixels) {
        const GlBuffer buffer(pixels);
        height_ = static_cast<int>(pixels.shape()[0]);
        width_ = static_cast<int>(pixels.shape()[1]);
        gl_.BindTexture(GL_TEXTURE_2D, texture_);
        gl_.BindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer.name());
        gl_.TexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width_, height_, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
        gl_.BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
        gl_.BindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer_);
        gl_.FramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture_, 0);
    }

    /// As large as it fits, with square pixels and row 0 at the top.
    void draw(int room_width, int room_height) const {
        gl_.ClearColor(0, 0, 0, 1);
        gl_.Clear(GL_COLOR_BUFFER_BIT);
        if (width_ == 0) return;
        const int width = std::clamp(width_ * room_height / height_, 1, std::max(room_width, 1));
        const int height = std::clamp(height_ * room_width / width_, 1, std::max(room_height, 1));
        const int left = (room_width - width) / 2, bottom = (room_height - height) / 2;
        gl_.BlitFramebuffer(0, 0, width_, height_, left, bottom + height, left + width, bottom,
                            GL_COLOR_BUFFER_BIT, width < width_ ? GL_LINEAR : GL_NEAREST);
    }

private:
    const GladGLContext& gl_;
    GLuint texture_ = 0;
    GLuint framebuffer_ = 0;
    int longest_side_ = 0;
    int width_ = 0;
    int height_ = 0;
};

}  // namespace

struct Window::State {
    explicit State(const gl::Appearance& appearance)
        : title(appearance.title), window(open_with_either_api(appearance)) {
        desktop().swap_interval(1);
        desktop().set_owner(window.get(), this);
        desktop().on_key(window.get(),
                         [](GLFWwindow* source, int key, int /*code*/, int action, int /*mods*/) {
                             if (action == GLFW_PRESS)
                                 static_cast<State*>(desktop().owner(source))->press(key);
                         });
    }

    void press(int key) {
        if (key == GLFW_KEY_ESCAPE || key == GLFW_KEY_Q) closed = true;
        if (key != GLFW_KEY_SPACE) return;
        paused = !paused;
        desktop().set_title(window.get(), (paused ? title + " (paused)" : title).c_str());
    }

    bool is_open() const { return !closed && desktop().should_close(window.get()) == GLFW_FALSE; }

    void draw() const {
        int width = 0, height = 0;
        desktop().size(window.get(), &width, &height);
        picture.draw(width, height);
        desktop().swap_buffers(window.get());
    }

    /// Draws, and again after each event for as long as `holds` and the window is open.
    bool draw_while(const bool& holds) const {
        draw();
        for (desktop().poll_events(); holds && is_open(); desktop().wait_events()) draw();
        if (!is_open()) desktop().hide(window.get());
        return is_open();
    }

    std::string title;
    gl::GlfwWindow window;
    GlContext context{glfw().get_proc_address};
    std::unique_ptr<gl::Driver> driver = gl::driver_of_current_context(glfw().get_proc_address);
    Picture picture{driver->gl};
    bool paused = false;
    bool closed = false;
};

Window::Window(const std::string& title, int width, int height) {
    if (std::min(width, height) < 1 || std::max(width, height) > 16384)
        fail("Window: the size is {} x {}, but each side must be from 1 to 16384", width, height);
    try {
        state_ = std::make_unique<State>(gl::Appearance{title, width, height, true});
    } catch (const Error& error) {
        fail("Window: {}", error.what());
    }
}

Window::~Window() {
    // The driver may have shut down before a global window's turn comes.
    if (gl::drivers_are_alive()) {
        glfw().make_current(state_->window.get());
    } else {
        [[maybe_unused]] const GLFWwindow* abandoned = state_->window.release();
    }
}

const std::string& Window::device() const { return state_->context.device(); }

bool Window::show(const Array& a, const ImageOptions& options) {
    glfw().make_current(state_->window.get());
    const Array pixels = window::pixels_of(a, options, state_->picture.longest_side());
    if (!state_->is_open()) return false;
    state_->picture.take(pixels.to(device()));
    return state_->draw_while(state_->paused);
}

void Window::wait() {
    glfw().make_current(state_->window.get());
    state_->draw_while(true);
}

}  // namespace vgpu
