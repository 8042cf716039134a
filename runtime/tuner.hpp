#pragma once

#include <string>
#include <vector>

#include "ir/plan.hpp"
#include "runtime/backend.hpp"

namespace vgpu::runtime {

/// Finds the length of run at which a large map is fastest on this GPU, and remembers it in the disk cache.
///
/// Once the kernel is hot, a few of the launches that the program makes anyway each get another length, and
/// are timed. So tuning compiles nothing and repeats no work, and it cannot change a result: a map's points
/// are independent.
class Tuner {
public:
    /// What one tuner serves: a kernel at sizes of one order of magnitude. None if it needs no tuning.
    static std::optional<ir::Hash> subject_of(const ir::Step& step, const ir::Limits& limits);

    Tuner(const ir::Hash& subject, const ir::Step& step, const Backend& backend);

    void dispatch(Backend& backend, Program& program, const Dispatch& planned);

private:
    struct Trial {
        std::int64_t run;
        double seconds;
    };

    void launch(Backend& backend, Program& program, const Dispatch& planned, std::int64_t run);
    void settle();

    ir::Hash subject_;
    std::string device_;
    std::int64_t points_per_turn_;
    std::vector<Trial> trials_;  ///< The planned length first. Empty once settled.
    std::int64_t launches_ = 0;
    std::int64_t best_run_ = 0;  ///< 0 for the planned one.
    ir::Launch launch_;
};

}  // namespace vgpu::runtime
