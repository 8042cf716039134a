#include "runtime/inspect/profiler.hpp"

#include <fmt/format.h>

#include <atomic>
#include <utility>

#include "codegen/text/expression.hpp"
#include "runtime/settings.hpp"

namespace vgpu::runtime {
namespace {

constexpr std::size_t most_rows = 1000;
constexpr std::size_t most_calls = 100'000;
/// Collecting waits for the device, so it is done seldom.
constexpr std::size_t most_marks = 2048;
constexpr std::size_t longest_formula = 200;

std::atomic<int> restarts = 0;
thread_local int exemptions = 0;

std::atomic<bool>& switched_on() {
    static std::atomic<bool> flag = settings().profile;
    return flag;
}

class HostTimer final : public Timer {
public:
    explicit HostTimer(Backend& backend) : backend_(backend) {}

    void mark() override {
        backend_.synchronize();
        times_.push_back(std::chrono::steady_clock::now());
    }
    std::vector<Time> collect() override { return std::exchange(times_, {}); }

private:
    Backend& backend_;
    std::vector<Time> times_;
};

std::string_view describe_clock(const Backend& backend, bool has_timer) {
    if (has_timer) return "GL timer queries";
    if (!backend.limits().gpu) return "the wall clock";
    return backend.language() == Language::glsl_es
               ? "the wall clock, with a wait for each kernel, as the driver lacks "
                 "GL_EXT_disjoint_timer_query"
               : "the wall clock, with a wait for each kernel, as the driver has no timestamps";
}

ir::Hash row_key(const ir::Kernel& kernel, const ir::Launch& launch) {
    std::vector<std::int64_t> words = launch.extents;
    const auto put = [&](const ir::Hash& hash) { words.push_back(static_cast<std::int64_t>(hash.low)); };
    put(ir::hash_of(kernel));
    for (const std::string_view name : kernel.names) put(ir::hash_text(name));
    return ir::hash_words(words);
}

std::string formula_of(const ir::Kernel& kernel) {
    const std::vector<std::string> lines = codegen::expressions_of(kernel);
    return codegen::shortened(
        kernel.is<ir::Stencil>() ? fmt::format("{}", fmt::join(lines, "; ")) : lines.back(), longest_formula);
}

}  // namespace

void start_profile() {
    ++restarts;
    switched_on() = true;
}

void stop_profile() { switched_on() = false; }

Unprofiled::Unprofiled() { ++exemptions; }
Unprofiled::~Unprofiled() { --exemptions; }

bool profiling() { return switched_on().load(std::memory_order_relaxed) && exemptions == 0; }

void Profiler::begin() {
    if (!timer_) {
        timer_ = backend_.make_timer();
        profile_.clock = describe_clock(backend_, timer_ != nullptr);
        if (!timer_) timer_ = std::make_unique<HostTimer>(backend_);
    }
    forget_old_profile();
    mark();
}

void Profiler::end(const ir::Kernel& kernel, const ir::Launch& launch) {
    mark();
    pending_.push_back({row_for(kernel, launch), marks_ - 1, ir::work_of(kernel, launch)});
    if (marks_ >= most_marks) collect();
}

Profile Profiler::read() {
    forget_old_profile();
    collect();
    return profile_;
}

void Profiler::forget_old_profile() {
    const int current = restarts;
    if (std::exchange(restarts_seen_, current) == current) return;
    pending_.clear();
    rows_.clear();
    profile_ = {.clock = profile_.clock};
}

int Profiler::row_for(const ir::Kernel& kernel, const ir::Launch& launch) {
    const ir::Hash key = row_key(kernel, launch);
    if (const auto known = rows_.find(key); known != rows_.end()) return known->second;
    if (rows_.size() == most_rows) {
        profile_.rows.resize(most_rows + 1, {.domain = "others", .formula = "all later kernels"});
        return most_rows;
    }
    profile_.rows.push_back({.kernel = ir::to_hex(ir::hash_of(kernel)).substr(0, 8),
                             .domain = codegen::heading_of(kernel, launch),
                             .formula = formula_of(kernel)});
    return rows_[key] = static_cast<int>(profile_.rows.size()) - 1;
}

void Profiler::mark() {
    timer_->mark();
    ++marks_;
}

void Profiler::collect() {
    if (pending_.empty()) return;
    const std::vector<Pending> launches = std::exchange(pending_, {});
    const std::size_t marks = std::exchange(marks_, 0);
    const std::vector<Timer::Time> times = timer_->collect();
    if (times.size() != marks) {
        profile_.untimed += std::ssize(launches);
        return;
    }
    for (const auto& [number, last_mark, work] : launches) {
        const Timer::Time start = times[last_mark - 1];
        const double seconds = std::chrono::duration<double>(times[last_mark] - start).count();
        Profile::Row& row = profile_.rows[number];
        ++row.calls;
        row.seconds += seconds;
        row.work.bytes += work.bytes;
        row.work.flops += work.flops;
        if (profile_.calls.size() < most_calls) profile_.calls.push_back({number, start, seconds, work});
    }
}

}  // namespace vgpu::runtime
