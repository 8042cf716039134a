#pragma once

// What the test cases share: their seeds, and how they report a program.

#include <cstdio>
#include <functional>

#include "compare.hpp"
#include "program.hpp"

namespace property {

/// Calls `holds` for one in `one_in` of the seeds that the settings ask for, until it has failed ten times.
inline void check_seeds(const std::function<bool(int)>& holds, int one_in = 1) {
    constexpr int most_failures = 10;
    const int first = std::stoi(environment("VGPU_PROPERTY_SEED", "0"));
    const int count = (std::stoi(environment("VGPU_PROPERTY_COUNT", "100")) + one_in - 1) / one_in;
    int failures = 0;
    for (int seed = first; seed < first + count && failures < most_failures; ++seed) {
        if (!holds(seed)) ++failures;
    }
}

inline void announce(const std::string& title, const Program& program) {
    if (!environment("VGPU_PROPERTY_TRACE").empty())
        fmt::print(stderr, "{}:\n{}", title, text_of(program, "    "));
}

/// Removes every statement that the fault does not depend on.
inline Program shrunk(Program program, const std::function<std::string(const Program&)>& fault_of) {
    for (auto k = std::ssize(program) - 1; k >= 0; --k) {
        Program shorter = program;
        shorter.erase(shorter.begin() + k);
        if (!fault_of(shorter).empty()) program = std::move(shorter);
    }
    return program;
}

}  // namespace property
