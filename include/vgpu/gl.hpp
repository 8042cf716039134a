#pragma once

// vgpu inside an application that has an OpenGL context of its own.

#include <memory>
#include <string>

#include "vgpu/sharing.hpp"

namespace vgpu {

/// Makes your context a device. It needs OpenGL 4.3 or ES 3.1, and its state is always left as it was found.
///
/// The context stays yours. It must be current on the calling thread whenever the device's arrays are
/// uploaded, evaluated or read, which throws otherwise, and when this object is destroyed.
class GlContext {
public:
    using Function = void (*)();
    /// Such as glfwGetProcAddress or eglGetProcAddress.
    using Loader = Function (*)(const char* name);

    /// Adopts the context that is current on this thread.
    explicit GlContext(Loader loader);
    GlContext(const GlContext&) = delete;
    GlContext& operator=(const GlContext&) = delete;
    /// Deletes all that vgpu made in the context. Using the device's arrays throws from then on.
    ~GlContext();

    /// The name for `set_default_device` and `Array::to`.
    const std::string& device() const;

    /// The start of one of the context's buffers, as a dense row-major array.
    Borrow borrow(unsigned buffer, const Shape& shape, DType type = float32) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// The buffer of an array on a `GlContext`, for you to read or draw from: dense and row-major, from its
/// start. It stays as it is while this object or a copy of it lives, whatever happens to the array. It
/// belongs to vgpu: do not write, map or delete it.
class GlBuffer {
public:
    /// Submits the array's work, ahead of your next GL commands.
    explicit GlBuffer(const Array& a);
    // A move copies, so that no name ever dangles.
    GlBuffer(const GlBuffer&) = default;
    GlBuffer& operator=(const GlBuffer&) = default;

    unsigned name() const { return name_; }

private:
    unsigned name_ = 0;
    std::shared_ptr<const void> keeper_;
};

}  // namespace vgpu
