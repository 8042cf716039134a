#pragma once

#include <chrono>
#include <cstdio>
#include <functional>

namespace example {

/// Shows how far a long run has come: as a bar on a terminal, and as a line per tenth in a log.
class ProgressBar {
public:
    using Seconds = std::chrono::duration<double>;

    /// A run that is shorter than `patience` shows nothing.
    explicit ProgressBar(int total, std::FILE* out = stderr, Seconds patience = Seconds(1));
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar() { erase(); }

    /// Counts work that has been submitted. Now and then it waits for the device, or it would run ahead.
    void advance(int amount = 1);
    /// Makes room on the terminal for other output. The next `advance` draws the bar again.
    void erase();

private:
    void draw(int percent, Seconds elapsed);

    int total_;
    std::FILE* out_;
    bool terminal_;
    Seconds patience_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    int done_ = 0;
    int percent_ = 0;
    bool visible_ = false;
};

/// Calls `advance(steps)` until the steps add up to `total`, under a progress bar.
void in_batches(int total, const std::function<void(int)>& advance);

}  // namespace example
