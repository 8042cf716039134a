#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "backend_gl/driver.hpp"
#include "backend_gl/hazards.hpp"
#include "backend_gl/program.hpp"
#include "backend_gl/staging.hpp"

namespace vgpu::gl {

/// One glDispatchCompute, with all that it needs.
struct DispatchCommand {
    GLuint program = 0;
    GLuint groups = 0;
    std::size_t input_count = 0;
    std::vector<GLuint> buffers;  ///< The inputs, then the outputs.
    std::vector<ir::Bits> uniforms;
};

/// Turns commands into GL calls, with the barriers that they need and no call that changes nothing.
/// It owns the context's buffers and programs, and lives on the context's thread.
class Engine {
public:
    explicit Engine(std::unique_ptr<Driver> driver);

    Driver& driver() { return *driver_; }

    GLuint create_buffer(std::size_t bytes);
    void delete_buffer(GLuint buffer);
    void delete_all_buffers();
    void upload(GLuint buffer, std::span<const std::byte> data);
    void download(GLuint buffer, std::span<std::byte> data);
    void copy(GLuint from, GLuint to, std::size_t bytes);
    /// Maps a buffer until it is deleted. The driver must share memory.
    std::byte* map(GLuint buffer);
    /// The size of one of the application's buffers. Throws if it cannot be read.
    std::size_t foreign_bytes(GLuint buffer);

    GLuint add_program(std::unique_ptr<LinkedProgram> program);
    void delete_program(GLuint program);

    void dispatch(const DispatchCommand& command);
    /// Waits for the GPU.
    void finish();
    /// Stops relying on what it has bound, since the application may have changed that.
    void forget_bindings();

private:
    void bind(GLuint binding, GLuint buffer);
    void prepare_copy();
    void limit_work_in_flight();

    std::unique_ptr<Driver> driver_;
    const GladGLContext& gl_;
    Transfers transfers_;
    Hazards hazards_;
    std::unordered_map<GLuint, std::size_t> buffer_bytes_;
    std::unordered_map<GLuint, std::unique_ptr<LinkedProgram>> programs_;

    LinkedProgram* in_use_ = nullptr;
    std::vector<GLuint> bound_;  ///< The buffer at each storage binding.

    Fence last_batch_;
    int batch_size_ = 0;  ///< The dispatches since `last_batch_`.
};

}  // namespace vgpu::gl
