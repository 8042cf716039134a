#pragma once

// The loops whose bodies are being traced, on any thread.

#include <optional>
#include <span>
#include <thread>
#include <unordered_set>

#include "frontend/array/access.hpp"

namespace vgpu::frontend {

/// A loop is open while this lives. One that opens inside another has a higher number.
class OpenLoop {
public:
    /// While this lives, the thread's work belongs to none of the loops that it has open.
    class Apart {
    public:
        Apart();
        Apart(const Apart&) = delete;
        Apart& operator=(const Apart&) = delete;
        ~Apart();

        static bool is_active();

    private:
        std::vector<const OpenLoop*> hidden_;
    };

    /// `steps_before` is set if the loop continues an earlier one, whose draws it must not repeat.
    OpenLoop(ir::Place* place, std::int64_t steps, std::optional<std::int64_t> steps_before);
    OpenLoop(const OpenLoop&) = delete;
    OpenLoop& operator=(const OpenLoop&) = delete;
    ~OpenLoop();

    std::uint64_t number() const { return number_; }
    std::int64_t steps() const { return steps_; }
    const Array& step() const { return step_; }
    /// What the body gets for a state.
    Array stand_in(const Shape& shape, DType type) const;

    /// A word of a draw's key, made to differ on each step.
    Array varied(const Array& key) const;
    /// Whether another thread made this draw while the loop was open, and so left its key as it was.
    bool missed(ir::Node& draw) const;

    static bool is_open(std::uint64_t number);
    /// This thread's loops, the outermost first.
    static std::span<const OpenLoop* const> of_this_thread();
    /// Tells the loops of other threads of a draw, since their bodies may yet use it.
    static void announce(ir::Node& draw);

private:
    ir::Place* place_;
    std::uint64_t number_;
    Array step_;
    std::int64_t steps_;
    std::optional<std::int64_t> steps_before_;
    std::thread::id thread_ = std::this_thread::get_id();
    std::unordered_set<std::uint64_t> missed_draws_;  ///< By identity.
};

}  // namespace vgpu::frontend
