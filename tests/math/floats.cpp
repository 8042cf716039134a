#include <doctest/doctest.h>
#include <fmt/core.h>

#include <cmath>

#include "harness/float_errors.hpp"

using namespace vgpu;
using namespace vgpu::test;

namespace {

void check_errors(const std::vector<FloatFunction>& functions, const Arguments& arguments) {
    const std::vector<WorstError> errors = measure(functions, arguments);
    for (std::size_t k = 0; k < functions.size(); ++k) {
        const WorstError& worst = errors[k];
        INFO(fmt::format("{} {} of {:.17g}, {:.17g} is {:.17g}, not {:.17g}", to_string(arguments.type),
                         ir::info(functions[k].op).name, worst.x, worst.y, worst.result, worst.expected));
        CHECK(worst.ulps <= functions[k].allowed_ulps);
    }
}

/// Checks that op(x, y) is exactly `expected`, for each {x, y, expected}.
void check_exact(Op op, DType type, const std::vector<std::array<Real, 3>>& rows) {
    Arguments arguments{type};
    for (const auto& [x, y, expected] : rows) {
        arguments.x.push_back(x);
        arguments.y.push_back(y);
    }
    const Column results = machine().run({call_of(op, type)}, arguments)[0];
    for (std::size_t i = 0; i < rows.size(); ++i) {
        INFO(fmt::format("{} {} of {}, {}", to_string(type), ir::info(op).name, rows[i][0], rows[i][1]));
        REQUIRE(results[i] == rows[i][2]);
    }
}

}  // namespace

TEST_CASE("arithmetic, rounding, comparisons and remainders of floats are NumPy's") {
    for (const DType type : {float16, float32, float64})
        check_errors(basic_functions(), draw_arguments(type, 10000));
}

TEST_CASE("functions are within 4 ULP, and right at NaN, infinities and zeros") {
    for (const DType type : {float32, float64})
        check_errors(approximated_functions(), draw_arguments(type, 20000));
}

TEST_CASE("float16 computes in float32 and rounds once") {
    std::vector<FloatFunction> functions;
    for (FloatFunction function : approximated_functions()) {
        function.allowed_ulps = 0.501;
        if (function.op == Op::divide || function.op == Op::sqrt || function.op == Op::exp)
            functions.push_back(function);
    }
    check_errors(functions, draw_arguments(float16, 10000));
}

TEST_CASE("quotients and square roots that a float can hold are exact") {
    for (const DType type : {float32, float64}) {
        std::vector<std::array<Real, 3>> quotients;
        std::vector<std::array<Real, 3>> roots;
        for (int n = 1; n < 4096; ++n) {
            const Real whole = n;
            const Real odd = FloatFormat(type).round(std::exp(whole / 40 - 50));
            quotients.push_back({odd, odd, 1});
            quotients.push_back({whole * (n % 97 + 1), whole, n % 97 + 1.0L});
            roots.push_back({whole * whole, 0, whole});
        }
        check_exact(Op::divide, type, quotients);
        check_exact(Op::sqrt, type, roots);
    }
}

TEST_CASE("whole powers and their logarithms are exact") {
    for (const DType type : {float32, float64}) {
        std::vector<std::array<Real, 3>> powers{{0, 0, 1}};
        for (int base = -40; base <= 40; ++base) {
            Real power = 1;
            for (Real n = 0; n < 24 && std::abs(power) < 0x1p24L; ++n, power *= base) {
                powers.push_back({static_cast<Real>(base), n, power});
            }
        }
        check_exact(Op::pow, type, powers);
        check_exact(Op::exp2, type, {{-126, 0, 0x1p-126L}, {0, 0, 1}, {10, 0, 1024}, {127, 0, 0x1p127L}});
        check_exact(Op::log2, type, {{0x1p-126L, 0, -126}, {1, 0, 0}, {8, 0, 3}, {0x1p127L, 0, 127}});

        std::vector<std::array<Real, 3>> decades;
        for (Real n = 0, power = 1; FloatFormat(type).round(power) == power; ++n, power *= 10) {
            decades.push_back({power, 0, n});
        }
        check_exact(Op::log10, type, decades);
    }
}
