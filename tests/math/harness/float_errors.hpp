#pragma once

#include "machine.hpp"

namespace vgpu::test {

/// An op on floats, its true value, and the error that it is allowed.
struct FloatFunction {
    Op op;
    double allowed_ulps;
    Real (*reference)(Real x, Real y, const FloatFormat& format);
};

/// Arithmetic, rounding, comparisons and remainders.
const std::vector<FloatFunction>& basic_functions();
/// Division, roots and the transcendental functions.
const std::vector<FloatFunction>& approximated_functions();

/// The worst result of one function. A wrong NaN, infinity or sign of zero is infinitely far off.
struct WorstError {
    double ulps = 0;
    Real x = 0;
    Real y = 0;
    Real result = 0;
    Real expected = 0;
};

/// The worst error of each function on `machine()`.
std::vector<WorstError> measure(const std::vector<FloatFunction>& functions, const Arguments& arguments);

}  // namespace vgpu::test
