#include "runtime/settings.hpp"

#include <atomic>
#include <charconv>
#include <cstdlib>
#include <initializer_list>
#include <utility>

#include "ir/base/errors.hpp"

namespace vgpu::runtime {
namespace {

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

/// The value that a variable names, or `unset`.
template <class T>
T choice(const char* name, T unset, std::initializer_list<std::pair<std::string_view, T>> options) {
    const std::string text = variable(name);
    if (text.empty()) return unset;
    std::string known;
    for (const auto& [word, value] : options) {
        if (word == text) return value;
        known += fmt::format("{}'{}'", known.empty() ? "" : " or ", word);
    }
    fail("{} is '{}', but it takes {}", name, text, known);
}

int thread_count() {
    const std::string text = variable("VGPU_THREADS");
    if (text.empty()) return 0;
    int count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (error != std::errc() || *end != '\0' || count < 1) {
        fail("VGPU_THREADS is '{}', but it takes a positive whole number", text);
    }
    return count;
}

std::string cache_dir() {
    if (auto folder = variable("VGPU_CACHE_DIR"); !folder.empty()) return folder;
    if (const auto folder = variable("XDG_CACHE_HOME"); !folder.empty()) return folder + "/vgpu";
    if (const auto folder = variable("HOME"); !folder.empty()) return folder + "/.cache/vgpu";
    return "";
}

Settings read_environment() {
    using enum JitMode;
    const std::string device = variable("VGPU_DEVICE");
    return {
        .device = device.empty() ? "auto" : device,
        .cache_dir = cache_dir(),
        .dump_dir = variable("VGPU_DUMP"),
        .limits = choice(
            "VGPU_LIMITS", LoweredLimits::none,
            {{"es31-min", LoweredLimits::es31_minimum}, {"small-blocks", LoweredLimits::small_blocks}}),
        .subgroups = choice("VGPU_SUBGROUPS", true, {{"on", true}, {"off", false}}),
        .ignores_lost_work = choice("VGPU_LOST_WORK", false, {{"error", false}, {"ignore", true}}),
        .cpu_jit =
            choice("VGPU_CPU_JIT", automatic, {{"auto", automatic}, {"always", always}, {"never", never}}),
        .threads = thread_count(),
        .tiles = choice("VGPU_TILES", ir::TileUse::if_faster,
                        {{"auto", ir::TileUse::if_faster},
                         {"always", ir::TileUse::always},
                         {"never", ir::TileUse::never}}),
        .tune = choice("VGPU_TUNE", true, {{"on", true}, {"off", false}}),
        .fast_math = choice("VGPU_MATH", false, {{"accurate", false}, {"fast", true}}),
        .profile = choice("VGPU_PROFILE", false, {{"on", true}, {"off", false}}),
    };
}

std::atomic<bool>& fast_math_flag() {
    static std::atomic<bool> flag = settings().fast_math;
    return flag;
}

}  // namespace

const Settings& settings() {
    static const auto* const values =
        new Settings(read_environment());  // Never destroyed: needed during exit.
    return *values;
}

void set_fast_math(bool enabled) { fast_math_flag() = enabled; }
bool fast_math() { return fast_math_flag().load(std::memory_order_relaxed); }

}  // namespace vgpu::runtime
