#include "progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vgpu/devices.hpp>

namespace example {

ProgressBar::ProgressBar(int total, std::FILE* out, Seconds patience)
    : total_(total), out_(out), terminal_(isatty(fileno(out)) != 0), patience_(patience) {}

void ProgressBar::advance(int amount) {
    done_ += amount;
    const int grain = terminal_ ? 1 : 10;
    const int percent = static_cast<int>(std::int64_t{100} * done_ / total_) / grain * grain;
    if (std::exchange(percent_, percent) == percent) return;
    vgpu::synchronize();
    const Seconds elapsed = std::chrono::steady_clock::now() - start_;
    if (elapsed >= patience_) draw(percent, elapsed);
}

void ProgressBar::erase() {
    if (std::exchange(visible_, false)) fmt::print(out_, "\r\033[K");
}

void ProgressBar::draw(int percent, Seconds elapsed) {
    constexpr int width = 40;
    erase();
    std::fflush(stdout);
    fmt::print(out_, "[{:<{}}] {:3}%, {:.0f} s left{}", std::string(percent * width / 100, '#'), width,
               percent, elapsed.count() * (total_ - done_) / done_, terminal_ ? "" : "\n");
    visible_ = terminal_;
}

void in_batches(int total, const std::function<void(int)>& advance) {
    // A batch is long enough for the compiler to fuse its steps.
    const int batch = std::max(total / 50, 64);
    ProgressBar bar(total);
    for (int left = total; left > 0; left -= batch) {
        advance(std::min(batch, left));
        bar.advance(std::min(batch, left));
    }
}

}  // namespace example
