#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "backend_gl/engine.hpp"
#include "backend_gl/guest.hpp"
#include "backend_gl/progress.hpp"

namespace vgpu::gl {

/// A place in the worker's queue. Places are reused, so their vectors soon stop allocating.
struct Command {
    enum class Kind : std::uint8_t { dispatch, upload, delete_buffer, delete_program, call, stop };

    Kind kind = Kind::stop;
    DispatchCommand dispatch;
    GLuint object = 0;            ///< For upload and delete.
    std::vector<std::byte> data;  ///< For upload.
    std::function<void(Engine&)> call;
};

/// The thread that holds a context, and its queue. Any thread may use it, and none has its own current
/// context disturbed. Commands run in order; the failure of one that nobody waits for is thrown by every
/// later `call`.
///
/// In the application's context there is no thread: whoever posts a command runs it.
class Worker {
public:
    /// Throws if no driver meets the request.
    static std::shared_ptr<Worker> start(const Request& request);

    static std::shared_ptr<Worker> adopt(Loader loader);

    const DriverInfo& info() const { return info_; }
    bool is_guest() const { return is_guest_; }
    /// Whether this thread may post commands, if the worker has not been stopped.
    bool is_reachable();

    /// Queues the command that `fill` writes, and waits only if the queue is full.
    template <class Fill>
    void post(const Fill& fill) {
        const auto lock = lock_queue();
        fill(next_place());
        submitted_.advance();
        if (is_guest_) serve_as_guest();
    }

    /// Runs `function` after all earlier commands, waits for it, and throws what it throws.
    void call(const std::function<void(Engine&)>& function);

    /// Queues the deletion of a buffer or a program, unless it has gone with the context.
    void release(Command::Kind deletion, GLuint object) noexcept;

    /// Drops the queued work, destroys the context and ends the thread.
    void stop();

private:
    explicit Worker(const Request& request);
    explicit Worker(Loader loader);
    ~Worker() { stop(); }

    /// Throws if the worker takes no more commands.
    std::unique_lock<std::mutex> lock_queue();
    Command& next_place();

    void live(const Request& request, std::promise<DriverInfo> started);
    void serve(Engine& engine);
    void serve_as_guest();

    std::array<Command, 256> queue_;
    Progress submitted_;
    Progress completed_;
    std::mutex queue_mutex_;  ///< Among those who submit. The worker never takes it.
    std::atomic<bool> stopped_ = false;
    DriverInfo info_;
    std::thread thread_;
    std::shared_ptr<void> exit_action_;

    const bool is_guest_ = false;
    std::optional<Guest> guest_;
    std::vector<Command> deletions_;  ///< A guest's, which wait for a thread that has the context.
};

}  // namespace vgpu::gl
