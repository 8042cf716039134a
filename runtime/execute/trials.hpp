#pragma once

#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "runtime/execute/backend.hpp"

namespace vgpu::runtime {

/// Waits for earlier work, and times what `submit` gives the device.
double seconds_on(Backend& backend, const std::function<void()>& submit);

/// Some ways to make a launch take turns, and the best time of each counts. Number 0 is the planned way.
class Trials {
public:
    static constexpr double untimed = std::numeric_limits<double>::infinity();

    Trials(std::size_t candidates, std::size_t rounds) : seconds_(candidates, untimed), rounds_(rounds) {}

    std::size_t next() const { return turns_ % seconds_.size(); }
    /// Ends the turn of `next()`.
    void note(double seconds);
    bool is_over() const { return turns_ == rounds_ * seconds_.size(); }
    /// The planned way, unless another beat it by more than the noise.
    std::size_t winner() const;
    std::span<const double> seconds() const { return seconds_; }

private:
    std::vector<double> seconds_;
    std::size_t rounds_;
    std::size_t turns_ = 0;
};

}  // namespace vgpu::runtime
