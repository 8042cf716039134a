#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/plan/plan.hpp"
#include "runtime/execute/trials.hpp"

namespace vgpu::runtime {

/// Finds the `ir::TuningParameter` at which a large kernel is fastest on this GPU, and remembers
/// it in the disk cache.
///
/// Once the kernel is hot, a few of the launches that the program makes anyway each get another parameter,
/// and are timed. So tuning compiles nothing and repeats no work.
class Tuner {
public:
    /// What one tuner serves: a kernel at sizes of one order of magnitude. None if it needs no tuning.
    static std::optional<ir::Hash> subject_of(const ir::Step& step, const ir::Limits& limits);

    Tuner(const ir::Hash& subject, const ir::Step& step, const Backend& backend);

    /// That of the next launch. None stands for the planned one.
    std::optional<std::int64_t> next_parameter() const {
        return is_trying() ? candidates_[trials_->next()] : best_;
    }

    void dispatch(Backend& backend, const ir::Kernel& kernel, Program& program, const Dispatch& planned);

private:
    bool is_trying() const;
    void settle();

    ir::Hash subject_;
    std::string device_;
    std::vector<std::optional<std::int64_t>> candidates_{std::nullopt};
    std::optional<Trials> trials_;  ///< In seconds per point and step. None once settled.
    std::int64_t launches_ = 0;
    std::optional<std::int64_t> best_;
    ir::Launch launch_;
};

}  // namespace vgpu::runtime
