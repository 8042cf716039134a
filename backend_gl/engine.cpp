#include "backend_gl/engine.hpp"

#include <algorithm>
#include <utility>

namespace vgpu::gl {
namespace {

/// At most two batches are in flight: enough to keep the GPU busy, while the driver's memory stays flat.
constexpr int dispatches_per_batch = 256;

}  // namespace

Engine::Engine(std::unique_ptr<Driver> driver)
    : driver_(std::move(driver)),
      gl_(driver_->gl),
      transfers_(*driver_),
      bound_(driver_->info().limits.buffers),
      last_batch_(*driver_) {}

GLuint Engine::create_buffer(std::size_t bytes) {
    const GLuint buffer = driver_->create_buffer(bytes, 0, GL_DYNAMIC_COPY);
    buffer_bytes_[buffer] = bytes;
    return buffer;
}

void Engine::delete_buffer(GLuint buffer) {
    gl_.DeleteBuffers(1, &buffer);
    buffer_bytes_.erase(buffer);
    std::ranges::replace(bound_, buffer, GLuint{0});  // The next buffer may get the same name.
}

void Engine::upload(GLuint buffer, std::span<const std::byte> data) {
    prepare_copy();
    transfers_.upload(buffer, data);
}

void Engine::download(GLuint buffer, std::span<std::byte> data) {
    prepare_copy();
    transfers_.download(buffer, data);
}

GLuint Engine::add_program(std::unique_ptr<LinkedProgram> program) {
    const GLuint name = program->name();
    programs_[name] = std::move(program);
    return name;
}

void Engine::delete_program(GLuint program) {
    if (in_use_ != nullptr && in_use_->name() == program) in_use_ = nullptr;
    programs_.erase(program);
}

void Engine::dispatch(const DispatchCommand& command) {
    if (in_use_ == nullptr || in_use_->name() != command.program) {
        in_use_ = programs_.at(command.program).get();
        gl_.UseProgram(command.program);
    }
    in_use_->set_uniforms(command.uniforms);
    const std::span buffers(command.buffers);
    for (GLuint binding = 0; binding < buffers.size(); ++binding) bind(binding, buffers[binding]);
    if (hazards_.before_dispatch(buffers.first(command.input_count), buffers.subspan(command.input_count))) {
        gl_.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    }
    gl_.DispatchCompute(command.groups, 1, 1);
    limit_work_in_flight();
}

void Engine::finish() {
    last_batch_.place();
    last_batch_.wait();
    batch_size_ = 0;
}

void Engine::bind(GLuint binding, GLuint buffer) {
    if (std::exchange(bound_.at(binding), buffer) == buffer) return;
    // An array that fits a storage block may lie in an allocation that does not.
    const auto bytes =
        std::min(static_cast<std::int64_t>(buffer_bytes_.at(buffer)), driver_->info().limits.buffer_bytes);
    gl_.BindBufferRange(GL_SHADER_STORAGE_BUFFER, binding, buffer, 0, bytes);
}

void Engine::prepare_copy() {
    if (hazards_.before_copy()) gl_.MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
}

void Engine::limit_work_in_flight() {
    if (++batch_size_ < dispatches_per_batch) return;
    batch_size_ = 0;
    last_batch_.wait();
    last_batch_.place();
}

}  // namespace vgpu::gl
