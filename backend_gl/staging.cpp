#include "backend_gl/staging.hpp"

#include <algorithm>
#include <cstring>

#include "ir/base/types.hpp"

namespace vgpu::gl {
namespace {

/// Copy engines are fastest between aligned addresses.
constexpr std::int64_t alignment = 256;

void copy_bound_buffers(const GladGLContext& gl, std::size_t from, std::size_t to, std::size_t bytes) {
    gl.CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, static_cast<GLintptr>(from),
                         static_cast<GLintptr>(to), static_cast<GLsizeiptr>(bytes));
}

/// As much of `data` from `offset` on as a stage holds.
template <class Byte>
std::span<Byte> chunk_at(std::span<Byte> data, std::size_t offset) {
    return data.subspan(offset, std::min(StagingBuffer::capacity, data.size() - offset));
}

}  // namespace

void StagingBuffer::send(std::span<const std::byte> data, std::size_t position, GLuint target,
                         std::size_t offset) {
    constexpr GLbitfield access = GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_RANGE_BIT | GL_MAP_UNSYNCHRONIZED_BIT;
    bind(GL_COPY_READ_BUFFER);
    std::memcpy(map(GL_COPY_READ_BUFFER, position, data.size(), access), data.data(), data.size());
    unmap(GL_COPY_READ_BUFFER);
    driver_.gl.BindBuffer(GL_COPY_WRITE_BUFFER, target);
    copy_bound_buffers(driver_.gl, position, offset, data.size());
}

void StagingBuffer::fetch(GLuint source, std::size_t offset, std::size_t bytes) {
    bind(GL_COPY_WRITE_BUFFER);
    driver_.gl.BindBuffer(GL_COPY_READ_BUFFER, source);
    copy_bound_buffers(driver_.gl, offset, 0, bytes);
    fence_.place();
}

void StagingBuffer::receive(std::span<std::byte> data) {
    fence_.wait();
    bind(GL_COPY_WRITE_BUFFER);
    std::memcpy(data.data(), map(GL_COPY_WRITE_BUFFER, 0, data.size(), GL_MAP_READ_BIT), data.size());
    unmap(GL_COPY_WRITE_BUFFER);
}

void StagingBuffer::bind(GLenum target) {
    if (buffer_ == 0) {
        const bool upload = direction_ == Direction::upload;
        const GLbitfield access =
            (upload ? GL_MAP_WRITE_BIT : GL_MAP_READ_BIT) | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
        buffer_ = driver_.create_buffer(capacity, access | GL_CLIENT_STORAGE_BIT,
                                        upload ? GL_STREAM_DRAW : GL_STREAM_READ);
        if (driver_.info().buffer_storage) persistent_ = map(GL_COPY_WRITE_BUFFER, 0, capacity, access);
    }
    driver_.gl.BindBuffer(target, buffer_);
}

std::byte* StagingBuffer::map(GLenum target, std::size_t position, std::size_t bytes, GLbitfield access) {
    if (persistent_ != nullptr) return persistent_ + position;
    void* memory = driver_.gl.MapBufferRange(target, static_cast<GLintptr>(position),
                                             static_cast<GLsizeiptr>(bytes), access);
    if (memory == nullptr) driver_.give_up("it cannot map a staging buffer");
    return static_cast<std::byte*>(memory);
}

void StagingBuffer::unmap(GLenum target) {
    if (persistent_ == nullptr && driver_.gl.UnmapBuffer(target) == GL_FALSE) {
        driver_.give_up("it lost the contents of a staging buffer");
    }
}

Transfers::Transfers(Driver& driver)
    : uploads_{{{driver, Direction::upload}, {driver, Direction::upload}}},
      downloads_{{{driver, Direction::download}, {driver, Direction::download}}} {}

void Transfers::upload(GLuint buffer, std::span<const std::byte> data) {
    for (std::size_t offset = 0; offset < data.size(); offset += StagingBuffer::capacity) {
        const auto chunk = chunk_at(data, offset);
        if (filled_ + chunk.size() > StagingBuffer::capacity) {
            uploads_[filling_].fence().place();
            filling_ = 1 - filling_;
            filled_ = 0;
            uploads_[filling_].fence().wait();
        }
        uploads_[filling_].send(chunk, filled_, buffer, offset);
        filled_ += ir::round_up(std::ssize(chunk), alignment);
    }
}

void Transfers::download(GLuint buffer, std::span<std::byte> data) {
    const auto stage_at = [&](std::size_t offset) -> StagingBuffer& {
        return downloads_[offset / StagingBuffer::capacity % 2];
    };
    const auto fetch = [&](std::size_t offset) {
        if (offset < data.size()) stage_at(offset).fetch(buffer, offset, chunk_at(data, offset).size());
    };
    fetch(0);
    for (std::size_t offset = 0; offset < data.size(); offset += StagingBuffer::capacity) {
        fetch(offset + StagingBuffer::capacity);
        stage_at(offset).receive(chunk_at(data, offset));
    }
}

}  // namespace vgpu::gl
