#pragma once

#include <doctest/doctest.h>

#include <string>
#include <vector>
#include <vgpu/vgpu.hpp>

namespace vg = vgpu;
using vg::Array, vg::Shape, vg::slice;

/// An array's elements, in a form that a failed check prints.
struct Values {
    Values(std::initializer_list<double> list) : elements(list) {}
    explicit Values(const Array& a) : elements(a.to_vector<double>()) {}

    friend bool operator==(const Values&, const Values&) = default;
    friend doctest::String toString(const Values& values) {  // NOLINT(readability-identifier-naming)
        doctest::String text;
        for (const double element : values.elements) text += doctest::toString(element) + " ";
        return text;
    }

    std::vector<double> elements;
};

inline Values values(const Array& a) { return Values(a); }

/// The message of the `vg::Error` that a call throws.
template <class Call>
std::string error_of(const Call& call) {
    try {
        call();
    } catch (const vg::Error& error) {
        return error.what();
    }
    return "no error";
}

#define CHECK_ERROR(call, message) CHECK(error_of([&] { static_cast<void>(call); }) == std::string(message))

/// Indices whose values the host does not know.
inline Array computed(std::initializer_list<int> indices) { return vg::array(indices) + 0; }
