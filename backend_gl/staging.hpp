#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "backend_gl/driver.hpp"

namespace vgpu::gl {

enum class Direction : std::uint8_t { upload, download };

/// A buffer in host memory that the GPU copies from or to. Touching a device buffer directly is many times
/// slower, and NVIDIA's driver then moves it out of the GPU's memory for good.
class StagingBuffer {
public:
    static constexpr std::size_t capacity = std::size_t{4} << 20;

    StagingBuffer(Driver& driver, Direction direction)
        : driver_(driver), direction_(direction), fence_(driver) {}
    StagingBuffer(const StagingBuffer&) = delete;
    StagingBuffer& operator=(const StagingBuffer&) = delete;
    ~StagingBuffer() { driver_.gl.DeleteBuffers(1, &buffer_); }

    /// Submits a copy of `data` to `target`, through the part of the stage that starts at `position`.
    void send(std::span<const std::byte> data, std::size_t position, GLuint target, std::size_t offset);
    /// Submits a copy from `source` to the stage.
    void fetch(GLuint source, std::size_t offset, std::size_t bytes);
    /// Waits for the last `fetch`, and gives its bytes.
    void receive(std::span<std::byte> data);

    Fence& fence() { return fence_; }

private:
    void bind(GLenum target);
    std::byte* map(GLenum target, std::size_t position, std::size_t bytes, GLbitfield access);
    void unmap(GLenum target);

    Driver& driver_;
    Direction direction_;
    Fence fence_;
    GLuint buffer_ = 0;                ///< Made on first use.
    std::byte* persistent_ = nullptr;  ///< Null if the driver cannot keep it mapped.
};

/// Moves data between the host and the start of a buffer. Each direction has two stages, so that the host
/// works on one while the GPU works on the other.
class Transfers {
public:
    explicit Transfers(Driver& driver);

    /// Waits only when both stages are full.
    void upload(GLuint buffer, std::span<const std::byte> data);
    void download(GLuint buffer, std::span<std::byte> data);

private:
    std::array<StagingBuffer, 2> uploads_;
    std::array<StagingBuffer, 2> downloads_;
    std::size_t filling_ = 0;  ///< Which of `uploads_`.
    std::size_t filled_ = 0;   ///< Its bytes in use.
};

}  // namespace vgpu::gl
