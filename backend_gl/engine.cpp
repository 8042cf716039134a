#include "backend_gl/engine.hpp"

#include <algorithm>
#include <utility>

#include "ir/base/errors.hpp"
#include "runtime/settings.hpp"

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
    for (BufferRange& range : bound_) {
        if (range.buffer == buffer) range = {};  // The next buffer may get the same name.
    }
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
    check_tally();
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
    make_room_in_batch(command.work);
    if (command.is_counted) expect_groups(command.groups);
    if (in_use_ == nullptr || in_use_->name() != command.program) {
        in_use_ = programs_.at(command.program).get();
        gl_.UseProgram(command.program);
    }
    in_use_->set_uniforms(command.uniforms);
    const std::span buffers(command.buffers);
    for (GLuint binding = 0; binding < buffers.size(); ++binding)
        bind(binding, {buffers[binding], binding < command.starts.size() ? command.starts[binding] : 0});
    if (hazards_.before_dispatch(buffers.first(command.input_count), buffers.subspan(command.input_count))) {
        gl_.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    }
    gl_.DispatchCompute(command.groups, 1, 1);
}

void Engine::finish() {
    last_batch_.place();
    last_batch_.wait();
    batch_ = {};
    check_tally();
}

void Engine::forget_bindings() {
    in_use_ = nullptr;
    std::ranges::fill(bound_, BufferRange{});
    tally_.is_bound = false;
}

void Engine::bind(GLuint binding, const BufferRange& range) {
    if (std::exchange(bound_.at(binding), range) == range) return;
    const auto own = buffer_bytes_.find(range.buffer);
    if (own == buffer_bytes_.end() && range.start == 0)
        return gl_.BindBufferBase(GL_SHADER_STORAGE_BUFFER, binding, range.buffer);
    const auto size =
        static_cast<std::int64_t>(own != buffer_bytes_.end() ? own->second : foreign_bytes(range.buffer));
    gl_.BindBufferRange(GL_SHADER_STORAGE_BUFFER, binding, range.buffer, range.start,
                        std::min(size - range.start, driver_->info().limits.buffer_bytes));
}

void Engine::prepare_copy() {
    if (hazards_.before_copy()) gl_.MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
}

// A fence ends a submission. AMD's watchdog times a whole one, and a desktop gets its turn between two.
void Engine::make_room_in_batch(std::int64_t work) {
    const bool is_full = batch_.dispatches == dispatches_per_batch ||
                         batch_.work + work > driver_->info().limits.family.dispatch_work;
    if (is_full && batch_.dispatches > 0) {
        last_batch_.wait();
        last_batch_.place();
        batch_ = {};
    }
    ++batch_.dispatches;
    batch_.work += work;
}

void Engine::expect_groups(GLuint groups) {
    if (tally_.buffer == 0) {
        tally_.buffer = create_buffer(sizeof tally_.expected);
        upload(tally_.buffer, std::as_bytes(std::span(&tally_.expected, 1)));
    }
    if (!std::exchange(tally_.is_bound, true)) gl_.BindBufferBase(GL_ATOMIC_COUNTER_BUFFER, 0, tally_.buffer);
    tally_.expected += groups;
    tally_.is_checked = false;
}

void Engine::check_tally() {
    if (std::exchange(tally_.is_checked, true) || runtime::settings().ignores_lost_work) return;
    GLuint counted = 0;
    download(tally_.buffer, std::as_writable_bytes(std::span(&counted, 1)));
    if (counted != tally_.expected)
        driver_->give_up(
            "some of its work did not run, as after a reset or a kernel that was too large for it");
}

}  // namespace vgpu::gl
