#pragma once

#include <glad/gl.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "backend_gl/context/context.hpp"
#include "ir/base/limits.hpp"

namespace vgpu::gl {

/// What never changes about a driver.
struct DriverInfo {
    Api api = Api::desktop;
    std::string description;
    std::string toolchain;  ///< All that a program binary depends on, besides its source.
    bool software = false;
    bool buffer_storage = false;  ///< Buffers can stay mapped while the GPU uses them.
    bool shares_memory = false;   ///< The GPU has no memory of its own, so mapping a buffer is free.
    bool program_binaries = false;
    bool timer_queries = false;
    ir::Limits limits;
};

/// A context with its functions and its health. Only the thread that made it may use it.
class Driver {
public:
    /// Throws if the route gives no context with compute shaders, or one that is known to compute wrongly.
    Driver(const Route& route, Api api);

    GladGLContext gl{};

    const DriverInfo& info() const { return info_; }
    Context::Function find_function(const char* name) const { return context_->find_function(name); }

    /// Throws if anything has gone wrong so far. No result can be trusted after that, so it throws for good.
    void check();
    /// Makes every later `check` throw. The first cause is kept.
    void mark_failed(std::string_view cause);
    /// Marks the driver as failed, and throws as `check` does.
    [[noreturn]] void give_up(std::string_view cause);
    /// Marks the driver as failed, unless `error` is GL_NO_ERROR.
    void note_error(GLenum error);
    bool failed() const { return !failure_.empty(); }

    /// Makes a buffer that is bound to GL_COPY_WRITE_BUFFER, or throws `runtime::OutOfMemory`.
    /// `flags` are those of glBufferStorage, and `usage` serves a driver that lacks it.
    GLuint create_buffer(std::size_t bytes, GLbitfield flags, GLenum usage);

private:
    void load_functions(Api api);

    std::unique_ptr<Context> context_;
    DriverInfo info_;
    std::string failure_;
};

/// A point in the stream of commands that the host can wait for.
class Fence {
public:
    explicit Fence(Driver& driver) : driver_(driver) {}
    Fence(const Fence&) = delete;
    Fence& operator=(const Fence&) = delete;
    ~Fence() { clear(); }

    /// Moves the fence behind all commands so far.
    void place();
    /// Waits until the GPU has passed the fence, if it was placed. Throws if the driver has failed.
    void wait();

private:
    void clear();

    Driver& driver_;
    GLsync sync_ = nullptr;
};

}  // namespace vgpu::gl
