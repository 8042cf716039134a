#include "backend_gl/engine.hpp"

#include <algorithm>
#include <utility>

#include "ir/base/errors.hpp"

namespace vgpu::gl {
namespace {

/// At most two batches are in flight: enough to keep the GPU busy, while the driver's memory stays flat.
constexpr int dispatches_per_batch = 256;

constexpr GLbitfield mapped_access =
    GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;

}  // namespace

Engine::Engine(std::unique_ptr<Driver> driver)
    : driver_(std::move(driver)),
      gl_(driver_->gl),
      transfers_(*driver_),
      bound_(driver_->info().limits.buffers),
      last_batch_(*driver_) {}

GLuint Engine::create_buffer(std::size_t bytes) {
    const GLuint buffer =
        driver_->create_buffer(bytes, driver_->info().shares_memory ? mapped_access : 0, GL_DYNAMIC_COPY);
    buffer_bytes_[buffer] = bytes;
    return buffer;
}

void Engine::delete_buffer(GLuint buffer) {
    gl_.DeleteBuffers(1, &buffer);
    buffer_bytes_.erase(buffer);
    std::ranges::replace(bound_, buffer, GLuint{0});  // The next buffer may get the same name.
}

void Engine::delete_all_buffers() {
    while (!buffer_bytes_.empty()) delete_buffer(buffer_bytes_.begin()->first);
}

void Engine::upload(GLuint buffer, std::span<const std::byte> data) {
    prepare_copy();
    transfers_.upload(buffer, data);
}

void Engine::download(GLuint buffer, std::span<std::byte> data) {
    prepare_copy();
    transfers_.download(buffer, data);
}

void Engine::copy(GLuint from, GLuint to, std::size_t bytes) {
    prepare_copy();
    gl_.BindBuffer(GL_COPY_READ_BUFFER, from);
    gl_.BindBuffer(GL_COPY_WRITE_BUFFER, to);
    gl_.CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, static_cast<GLsizeiptr>(bytes));
}

std::byte* Engine::map(GLuint buffer) {
    gl_.MemoryBarrier(GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT);
    finish();
    gl_.BindBuffer(GL_COPY_READ_BUFFER, buffer);
    void* address = nullptr;
    gl_.GetBufferPointerv(GL_COPY_READ_BUFFER, GL_BUFFER_MAP_POINTER, &address);
    if (address == nullptr) {
        address = gl_.MapBufferRange(GL_COPY_READ_BUFFER, 0,
                                     static_cast<GLsizeiptr>(buffer_bytes_.at(buffer)), mapped_access);
    }
    if (address == nullptr) driver_->give_up("it cannot map a buffer");
    return static_cast<std::byte*>(address);
}

std::size_t Engine::foreign_bytes(GLuint buffer) {
    if (gl_.IsBuffer(buffer) == GL_FALSE) fail("borrow: the context has no buffer {}", buffer);
    gl_.BindBuffer(GL_COPY_READ_BUFFER, buffer);
    const auto ask = [&](GLenum name) {
        GLint64 value = 0;
        gl_.GetBufferParameteri64v(GL_COPY_READ_BUFFER, name, &value);
        return value;
    };
    if (ask(GL_BUFFER_MAPPED) != 0 && (ask(GL_BUFFER_ACCESS_FLAGS) & GL_MAP_PERSISTENT_BIT) == 0)
        fail("borrow: buffer {} is mapped: unmap it first", buffer);
    return ask(GL_BUFFER_SIZE);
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

void Engine::forget_bindings() {
    in_use_ = nullptr;
    std::ranges::fill(bound_, GLuint{0});
}

void Engine::bind(GLuint binding, GLuint buffer) {
    if (std::exchange(bound_.at(binding), buffer) == buffer) return;
    if (!buffer_bytes_.contains(buffer)) return gl_.BindBufferBase(GL_SHADER_STORAGE_BUFFER, binding, buffer);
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
