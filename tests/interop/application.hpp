#pragma once

#include "backend_gl/selection.hpp"
#include "runtime/settings.hpp"
#include "support.hpp"

/// An application with a context of its own, which is current on the thread that makes it.
struct Application {
    static vg::GlContext::Function load(const char* name) { return latest->find_function(name); }

    GLuint buffer_of(const std::vector<float>& elements) const {
        GLuint buffer = 0;
        gl.GenBuffers(1, &buffer);
        gl.BindBuffer(GL_ARRAY_BUFFER, buffer);
        gl.BufferData(GL_ARRAY_BUFFER, std::ssize(elements) * 4, elements.data(), GL_DYNAMIC_DRAW);
        return buffer;
    }

    /// Through a copy, since an array's buffer need not be one that can be mapped.
    std::vector<float> read(GLuint buffer, int count) const {
        const GLuint copy = buffer_of(std::vector<float>(count));
        gl.BindBuffer(GL_COPY_READ_BUFFER, buffer);
        gl.CopyBufferSubData(GL_COPY_READ_BUFFER, GL_ARRAY_BUFFER, 0, 0, GLsizeiptr{count} * 4);
        const auto* first =
            static_cast<float*>(gl.MapBufferRange(GL_ARRAY_BUFFER, 0, count * 4, GL_MAP_READ_BIT));
        REQUIRE(first != nullptr);
        std::vector<float> elements(first, first + count);
        gl.UnmapBuffer(GL_ARRAY_BUFFER);
        gl.DeleteBuffers(1, &copy);
        return elements;
    }

    static inline const vg::gl::Driver* latest = nullptr;
    std::unique_ptr<vg::gl::Driver> driver = [] {
        auto opened = vg::gl::open_driver(
            {.api = vg::runtime::settings().device == "gles" ? vg::gl::Api::es : vg::gl::Api::desktop});
        latest = opened.get();
        return opened;
    }();
    const GladGLContext& gl = driver->gl;
};
