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

/// What a kernel sees of a buffer: as much from `start` on as a storage block holds.
struct BufferRange {
    GLuint buffer = 0;
    GLintptr start = 0;

    friend bool operator==(const BufferRange&, const BufferRange&) = default;
};

/// One glDispatchCompute, with all that it needs.
struct DispatchCommand {
    GLuint program = 0;
    GLuint groups = 0;
    std::size_t input_count = 0;
    std::vector<GLuint> buffers;  ///< The inputs, then the outputs.
    std::vector<ir::Bits> uniforms;
    std::vector<GLintptr> starts;  ///< The bytes at which the first buffers are bound. The rest are 0.
    std::int64_t work = 0;         ///< In simple instructions.
    bool is_counted = false;       ///< Its groups add themselves to the tally.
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
    struct Batch {
        int dispatches = 0;
        std::int64_t work = 0;
    };
    /// An atomic counter. Both counts wrap around.
    struct Tally {
        GLuint buffer = 0;  ///< Made on first use.
        GLuint expected = 0;
        bool is_bound = false;
        bool is_checked = true;
    };

    void bind(GLuint binding, const BufferRange& range);
    void prepare_copy();
    void make_room_in_batch(std::int64_t work);
    void expect_groups(GLuint groups);
    /// Gives the driver up if fewer groups have run than were dispatched.
    void check_tally();

    std::unique_ptr<Driver> driver_;
    const GladGLContext& gl_;
    Transfers transfers_;
    Hazards hazards_;
    std::unordered_map<GLuint, std::size_t> buffer_bytes_;
    std::unordered_map<GLuint, std::unique_ptr<LinkedProgram>> programs_;

    LinkedProgram* in_use_ = nullptr;
    std::vector<BufferRange> bound_;  ///< For each storage binding.

    Fence last_batch_;
    Batch batch_;  ///< What was dispatched since `last_batch_`.
    Tally tally_;
};

}  // namespace vgpu::gl
