#pragma once

#include <functional>
#include <memory>
#include <string>

#include "backend_gl/engine.hpp"

namespace vgpu::gl {

/// Throws unless a context with compute shaders is current. The application goes on owning it.
std::unique_ptr<Driver> driver_of_current_context(Loader loader);

/// An engine in the application's context. It works on whichever thread has that context current.
class Guest {
public:
    /// Moves into the current context, or throws.
    explicit Guest(Loader loader);
    Guest(const Guest&) = delete;
    Guest& operator=(const Guest&) = delete;
    /// Deletes its objects if the context is current. Otherwise they go when the context does.
    ~Guest();

    const DriverInfo& info() const { return engine_->driver().info(); }
    bool is_current() const;

    /// Does work that uses the first `bindings` storage bindings, and puts the application's state back.
    void visit(std::size_t bindings, const std::function<void(Engine&)>& work);

private:
    std::unique_ptr<Engine> engine_;
    // GL cannot say which context is current, so a shader that is never compiled marks ours with its text.
    GLuint marker_ = 0;
    std::string mark_;
};

}  // namespace vgpu::gl
