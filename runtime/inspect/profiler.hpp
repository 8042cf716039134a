#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/kernel/work.hpp"
#include "runtime/execute/backend.hpp"

namespace vgpu::runtime {

/// The times of one device's launches.
struct Profile {
    /// The totals of one kernel over one domain.
    struct Row {
        std::string kernel;  ///< The start of its hash.
        std::string domain;  ///< Its kind and extents.
        std::string formula;
        std::int64_t calls = 0;
        double seconds = 0;
        ir::Work work;
    };
    struct Call {
        int row = 0;
        Timer::Time start;
        double seconds = 0;
        ir::Work work;
    };

    std::string clock;  ///< How the times were taken.
    std::vector<Row> rows;
    std::vector<Call> calls;   ///< The first ones, if there were very many.
    std::int64_t untimed = 0;  ///< Launches during which the clock was disturbed. They count nowhere else.
};

/// Makes every device forget its profile and begin a new one.
void start_profile();
void stop_profile();

/// While one lives, its thread's launches stay out of the profile.
class Unprofiled {
public:
    Unprofiled();
    Unprofiled(const Unprofiled&) = delete;
    Unprofiled& operator=(const Unprofiled&) = delete;
    ~Unprofiled();
};

/// Whether this thread's launches are to be timed.
bool profiling();

/// Times the launches of one back end, whose lock the caller holds. Its memory is bounded.
class Profiler {
public:
    explicit Profiler(Backend& backend) : backend_(backend) {}

    /// These go on either side of a dispatch.
    void begin();
    void end(const ir::Kernel& kernel, const ir::Launch& launch);

    Profile read();

private:
    struct Pending {
        int row;
        std::size_t last_mark;
        ir::Work work;
    };

    void forget_old_profile();
    int row_for(const ir::Kernel& kernel, const ir::Launch& launch);
    void mark();
    void collect();

    Backend& backend_;
    std::unique_ptr<Timer> timer_;
    int restarts_seen_ = 0;
    Profile profile_;
    std::unordered_map<ir::Hash, int, ir::Hash::Hasher> rows_;
    std::vector<Pending> pending_;  ///< Launches whose times the timer still has.
    std::size_t marks_ = 0;
};

}  // namespace vgpu::runtime
