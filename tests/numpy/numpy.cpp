// Every public operation must give what NumPy gives. tests/README.md lists the settings.

#include <doctest/doctest.h>

#include <algorithm>
#include <fstream>
#include <regex>
#include <set>
#include <sstream>
#include <utility>

#include <vgpu/vgpu.hpp>

#include "calls.hpp"
#include "compare.hpp"

namespace {

using vgpu::Array;

/// One line of cases.tsv.
struct Case {
    std::string call;
    std::string result;   ///< A file, or empty if NumPy refuses these operands.
    std::string refusal;  ///< The pattern of an error about the same thing as NumPy's.
    Tolerance tolerance;
    bool signed_zeros = false;
    std::vector<std::string> operands;
};

std::vector<Call> all_calls() {
    std::vector<Call> calls;
    for (const auto& list : {basic_calls(), complex_calls(), science_calls()})
        calls.insert(calls.end(), list.begin(), list.end());
    return calls;
}

std::string path_of(const std::string& name) { return environment("VGPU_NUMPY_DATA", ".") + '/' + name; }

std::vector<Case> read_cases() {
    std::ifstream file(path_of("cases.tsv"));
    REQUIRE_MESSAGE(file, "set VGPU_NUMPY_DATA to the folder that generate.py wrote");
    std::vector<Case> cases;
    for (std::string line; std::getline(file, line);) {
        std::istringstream fields(line);
        Case& entry = cases.emplace_back();
        std::getline(fields, entry.call, '\t');
        std::getline(fields, entry.result, '\t');
        if (constexpr std::string_view error = "error:"; entry.result.starts_with(error))
            entry.refusal = std::exchange(entry.result, {}).substr(error.size());
        fields >> entry.tolerance.relative >> entry.tolerance.absolute >> entry.signed_zeros;
        REQUIRE(fields);
        for (std::string name; fields >> name;) entry.operands.push_back(name);
    }
    return cases;
}

std::string describe(const Array& a) { return to_string(a.dtype()) + ' ' + to_string(a.shape()); }

/// 1 or -1 for each zero, and 0 for other values.
std::vector<double> signs_of_zeros(std::vector<double> values, const std::vector<double>& expected) {
    std::ranges::transform(values, expected, values.begin(),
                           [](double x, double y) { return x == 0 && y == 0 ? std::copysign(1, x) : 0; });
    return values;
}

/// The parts side by side.
std::vector<double> parts_of(const Array& z) {
    std::vector<double> parts;
    for (const std::complex<double> number : z.to_vector<std::complex<double>>())
        parts.insert(parts.end(), {number.real(), number.imag()});
    return parts;
}

/// Both parts may be off by a share of the larger one.
std::string complex_mismatch(std::vector<double> values, const std::vector<double>& wanted,
                             const Case& entry) {
    const std::string zeros = difference(signs_of_zeros(values, wanted), signs_of_zeros(wanted, wanted));
    for (std::size_t k = 0; k < values.size(); ++k) {
        const double other = std::isfinite(wanted[k ^ 1]) ? std::abs(wanted[k ^ 1]) : 0;
        const auto [relative, absolute] = entry.tolerance;
        if (matches(values[k], wanted[k], {relative, absolute + relative * other})) values[k] = wanted[k];
    }
    return entry.signed_zeros && !zeros.empty() ? "the signs of zeros differ: " + zeros
                                                : difference(values, wanted);
}

std::string mismatch(const Array& actual, const Array& expected, const Case& entry) {
    if (describe(actual) != describe(expected))
        return "it is " + describe(actual) + ", not " + describe(expected);
    if (expected.dtype() == vgpu::complex64 || expected.dtype() == vgpu::complex128)
        return complex_mismatch(parts_of(actual), parts_of(expected), entry);
    const auto values = actual.to_vector<double>();
    const auto wanted = expected.to_vector<double>();
    if (auto text = difference(values, wanted, entry.tolerance); !text.empty()) return text;

    const bool wide_integer = expected.dtype() == vgpu::int64 || expected.dtype() == vgpu::uint64;
    if (wide_integer && actual.to_vector<std::uint64_t>() != expected.to_vector<std::uint64_t>()) {
        return "the lowest bits differ";
    }
    const std::string zeros = difference(signs_of_zeros(values, wanted), signs_of_zeros(wanted, wanted));
    return entry.signed_zeros && !zeros.empty() ? "the signs of zeros differ: " + zeros : "";
}

/// What is wrong with the library's answer. Empty if nothing is.
std::string fault_of(const Call& call, const Case& entry, std::vector<Array> operands) {
    const bool refused = entry.result.empty();
    const Array expected = refused ? Array() : vgpu::load(path_of(entry.result));
    operands.resize(3);
    try {
        const Array actual = call.compute(std::move(operands[0]), operands[1], operands[2]);
        if (!refused) return mismatch(actual, expected, entry);
        parts_of(actual);  // A bad index may throw as late as this.
        return "it gives " + describe(actual) + ", where NumPy refuses";
    } catch (const vgpu::Error& error) {
        if (!refused) return fmt::format("it throws: {}", error.what());
        if (std::regex_search(error.what(), std::regex(entry.refusal))) return "";
        return fmt::format("the error \"{}\" does not match \"{}\"", error.what(), entry.refusal);
    }
}

void check(const Call& call, const Case& entry) {
    std::vector<Array> operands;
    std::string title = entry.call;
    for (const std::string& name : entry.operands) {
        operands.push_back(vgpu::load(path_of(name)));
        title += fmt::format(", {} {}", describe(operands.back()), name);
    }
    const std::string fault = fault_of(call, entry, std::move(operands));
    CHECK_MESSAGE(fault.empty(), title, ": ", fault);
}

}  // namespace

TEST_CASE("both tables list the same calls") {
    std::set<std::string, std::less<>> in_python;
    for (const Case& entry : read_cases()) in_python.insert(entry.call);
    for (const Call& call : all_calls()) {
        CHECK_MESSAGE(in_python.erase(std::string(call.text)) == 1, "table.py lacks ", call.text);
    }
    for (const std::string& text : in_python) FAIL_CHECK("calls.cpp lacks ", text);
}

TEST_CASE("results are NumPy's") {
    std::size_t first = 0;
    std::size_t stride = 0;
    char slash = 0;
    std::istringstream(environment("VGPU_NUMPY_SHARE", "0/1")) >> first >> slash >> stride;
    REQUIRE(first < stride);

    const std::vector<Call> calls = all_calls();
    const std::vector<Case> cases = read_cases();
    for (std::size_t k = first; k < cases.size(); k += stride) {
        const auto call = std::ranges::find(calls, cases[k].call, &Call::text);
        if (call != calls.end() && call->text.starts_with(environment("VGPU_NUMPY_CALL")))
            check(*call, cases[k]);
    }
}
