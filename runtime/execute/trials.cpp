#include "runtime/execute/trials.hpp"

#include <algorithm>
#include <chrono>

namespace vgpu::runtime {

double seconds_on(Backend& backend, const std::function<void()>& submit) {
    backend.synchronize();
    const auto start = std::chrono::steady_clock::now();
    submit();
    backend.synchronize();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void Trials::note(double seconds) {
    double& best = seconds_[next()];
    best = std::min(best, seconds);
    ++turns_;
}

std::size_t Trials::winner() const {
    constexpr double margin = 0.95;
    const auto best = std::ranges::min_element(seconds_);
    return seconds_.front() != untimed && *best < margin * seconds_.front() ? best - seconds_.begin() : 0;
}

}  // namespace vgpu::runtime
