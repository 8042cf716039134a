#pragma once

#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include <vgpu/vgpu.hpp>

#include "compare.hpp"
#include "scratch_folder.hpp"

namespace vg = vgpu;
using vg::Array, vg::slice;
using Values = std::vector<double>;

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// Marks a test case that takes too long under a sanitiser for CI.
inline const doctest::test_suite slow("slow");

/// How often a pattern is repeated: once, and an odd number of times that spans many work groups.
inline constexpr std::array<int, 2> repeats{1, 50'001};

Values repeated(const Values& pattern, int times);
/// first, first + 1, ...
Values counting(int length, double first = 0);

/// An evaluated array, so that kernels load the values and no compiler can fold them.
Array stored(const Values& values, vg::DType type = vg::float32);
Array evaluated(Array a);

inline Values values_of(const Array& a) { return a.to_vector<double>(); }
inline std::string difference(const Array& a, const Values& expected, Tolerance tolerance = {}) {
    return difference(values_of(a), expected, tolerance);
}
/// Compares every element with one value.
inline std::string difference(const Array& a, double expected, Tolerance tolerance = {}) {
    return difference(a, Values(a.size(), expected), tolerance);
}
inline doctest::Approx near(double expected, double relative) {
    return doctest::Approx(expected).epsilon(relative).scale(0);
}

/// What the library has done since this object was made.
class Meter {
public:
    std::int64_t dispatches() const { return vg::stats().dispatches - start_.dispatches; }
    /// The kernels that were new to this process, whether or not the disk cache had them.
    std::int64_t new_kernels() const {
        const auto now = vg::stats();
        return now.compiles + now.disk_hits - start_.compiles - start_.disk_hits;
    }
    /// Means something only in a process of its own, where no earlier test has set the peak.
    std::int64_t peak_growth() const { return vg::stats().peak_bytes - start_.bytes_in_use; }

private:
    decltype(vg::stats()) start_ = vg::stats();
};

inline std::int64_t dispatches_for(const Array& a) {
    const Meter meter;
    vg::eval(a);
    return meter.dispatches();
}

/// Whether VGPU_DEVICE names a GL device.
bool on_gl();
/// Whether it also has more than the four bindings that leave a kernel no room for the workspace.
bool on_roomy_gl();
inline bool mentions(const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos;
}
bool report_mentions(const std::string& words);

/// Runs the current test case again in new processes, all at once, with extra NAME=value settings, and checks
/// that it passes.
void rerun_in_child(const std::vector<std::string>& settings = {}, int children = 1);
bool in_child();
/// Makes the rest of a test case run in a process of its own: `if (delegated()) return;`.
bool delegated();
/// Waits for a child process, and gives its exit status. That is -1 if a signal ended it.
int exit_status(int child);

inline std::string cache_in(const vg::test::ScratchFolder& folder) {
    return "VGPU_CACHE_DIR=" + folder.path();
}
