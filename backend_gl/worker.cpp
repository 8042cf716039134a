#include "backend_gl/worker.hpp"

#include <exception>

#include "backend_gl/process.hpp"
#include "backend_gl/selection.hpp"
#include "ir/base/errors.hpp"

namespace vgpu::gl {
namespace {

/// How long the queue may be empty before the GPU is sent what it has. A flush after every dispatch of a busy
/// loop would cost more than the dispatches.
constexpr std::chrono::microseconds flush_delay{10};

void execute(Engine& engine, const Command& command) {
    using enum Command::Kind;
    if (engine.driver().failed() && command.kind != call) return;
    switch (command.kind) {
        case dispatch: return engine.dispatch(command.dispatch);
        case upload: return engine.upload(command.object, command.data);
        case delete_buffer: return engine.delete_buffer(command.object);
        case delete_program: return engine.delete_program(command.object);
        case call: return command.call(engine);
        case stop: return;
    }
}

void execute_or_fail(Engine& engine, const Command& command) {
    try {
        execute(engine, command);
    } catch (const std::exception& error) {
        engine.driver().mark_failed(error.what());
    }
}

}  // namespace

std::shared_ptr<Worker> Worker::start(const Request& request) {
    require_living_drivers();
    // A forked child has a copy of the worker but not its thread, so it could wait for ever in the
    // destructor.
    std::shared_ptr<Worker> worker(new Worker(request), [](Worker* old) {
        if (!in_forked_child()) delete old;
    });
    worker->exit_action_ = before_exit([weak = std::weak_ptr(worker)] {
        if (const auto living = weak.lock()) living->stop();
    });
    return worker;
}

std::shared_ptr<Worker> Worker::adopt(Loader loader) {
    require_living_drivers();
    return {new Worker(loader), [](Worker* old) { delete old; }};
}

Worker::Worker(Loader loader) : is_guest_(true), guest_(loader) { info_ = guest_->info(); }

bool Worker::is_reachable() {
    if (!is_guest_) return true;
    const std::scoped_lock lock(queue_mutex_);
    return guest_ && guest_->is_current();
}

Worker::Worker(const Request& request) {
    std::promise<DriverInfo> started;
    auto info = started.get_future();
    thread_ = std::thread(&Worker::live, this, request, std::move(started));
    try {
        info_ = info.get();
    } catch (...) {
        thread_.join();
        throw;
    }
}

void Worker::call(const std::function<void(Engine&)>& function) {
    std::exception_ptr error;
    std::uint64_t ticket = 0;
    post([&](Command& command) {
        ticket = submitted_.count() + 1;
        command.kind = Command::Kind::call;
        command.call = [&function, &error](Engine& engine) {
            try {
                engine.driver().check();
                function(engine);
            } catch (...) {
                error = std::current_exception();
            }
        };
    });
    completed_.wait(ticket);
    if (error) std::rethrow_exception(error);
}

void Worker::release(Command::Kind deletion, GLuint object) noexcept {
    if (in_forked_child()) return;
    const std::scoped_lock lock(queue_mutex_);
    if (stopped_) return;
    if (is_guest_) return deletions_.push_back({.kind = deletion, .object = object});
    Command& command = next_place();
    command.kind = deletion;
    command.object = object;
    submitted_.advance();
}

void Worker::stop() {
    if (in_forked_child()) return;
    const std::scoped_lock lock(queue_mutex_);
    if (stopped_.exchange(true)) return;
    if (is_guest_) return guest_.reset();
    next_place().kind = Command::Kind::stop;
    submitted_.advance();
    thread_.join();
}

std::unique_lock<std::mutex> Worker::lock_queue() {
    require_living_drivers();
    std::unique_lock lock(queue_mutex_);
    if (stopped_) fail("{} has been closed", info_.description);
    if (is_guest_ && !guest_->is_current())
        fail(
            "this array belongs to a GlContext whose context is not current on this thread, or has been "
            "lost");
    return lock;
}

Command& Worker::next_place() {
    const std::uint64_t next = submitted_.count();
    // Waiting for half of the queue, not for one place, spares the worker a wake-up call per command.
    if (next - completed_.count() >= queue_.size()) completed_.wait(next - queue_.size() / 2);
    return queue_[next % queue_.size()];
}

void Worker::live(const Request& request, std::promise<DriverInfo> started) {
    std::optional<Engine> engine;
    try {
        engine.emplace(open_driver(request));
    } catch (...) {
        return started.set_exception(std::current_exception());
    }
    started.set_value(engine->driver().info());
    serve(*engine);
}

void Worker::serve(Engine& engine) {
    for (std::uint64_t next = 0;; ++next) {
        if (!submitted_.poll(next + 1, flush_delay)) {
            engine.driver().gl.Flush();
            submitted_.wait(next + 1);
        }
        const Command& command = queue_[next % queue_.size()];
        if (command.kind == Command::Kind::stop) return;
        if (stopped_) engine.driver().mark_failed("it has been closed");
        execute_or_fail(engine, command);
        completed_.advance();
    }
}

void Worker::serve_as_guest() {
    const Command& command = queue_[completed_.count() % queue_.size()];
    completed_.advance();
    const std::size_t bindings =
        command.kind == Command::Kind::dispatch ? command.dispatch.buffers.size() : 0;
    guest_->visit(bindings, [&](Engine& engine) {
        for (const Command& deletion : std::exchange(deletions_, {})) execute_or_fail(engine, deletion);
        execute_or_fail(engine, command);
    });
}

}  // namespace vgpu::gl
