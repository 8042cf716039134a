#pragma once

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <string>
#include <vector>

/// A value may be off by `absolute + relative * |expected|`.
struct Tolerance {
    double relative = 0;
    double absolute = 0;
};

/// NaN matches NaN, and an infinity only itself.
inline bool matches(double actual, double expected, Tolerance tolerance) {
    if (actual == expected || (std::isnan(actual) && std::isnan(expected))) return true;
    return std::isfinite(expected) &&
           std::abs(actual - expected) <= tolerance.absolute + tolerance.relative * std::abs(expected);
}

/// Says where two lists of values differ. Empty if they do not.
inline std::string difference(const std::vector<double>& actual, const std::vector<double>& expected,
                              Tolerance tolerance = {}) {
    if (actual.size() != expected.size()) {
        return fmt::format("there are {} elements, not {}", actual.size(), expected.size());
    }
    std::string first;
    std::size_t count = 0;
    for (std::size_t k = 0; k < actual.size(); ++k) {
        if (matches(actual[k], expected[k], tolerance)) continue;
        if (++count <= 4) first += fmt::format("[{}] is {}, not {}; ", k, actual[k], expected[k]);
    }
    return count == 0 ? "" : fmt::format("{}{} of {} differ", first, count, actual.size());
}

/// The value of an environment variable, or `unset`.
inline std::string environment(const char* name, const char* unset = "") {
    const char* value = std::getenv(name);
    return value != nullptr ? value : unset;
}
