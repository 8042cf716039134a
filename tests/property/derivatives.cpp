// The first and second derivatives of random programs must agree with finite differences of the reference.

#include <doctest/doctest.h>

#include <numeric>

#include "draft.hpp"
#include "library.hpp"
#include "seeds.hpp"

namespace property {
namespace {

/// Values of order 1 in no pattern. They weigh a result, or give a direction.
Tensor irregular(const Integers& shape, int number) {
    Tensor pattern = eager::iota(shape);
    pattern.type = DType::float64;
    for (double& value : pattern.values) value = std::sin(1 + number + value * (value + 2.3));
    return pattern;
}

double weighted_sum(const Tensor& a, int number) {
    const Tensor weights = irregular(a.shape, number);
    return std::inner_product(a.values.begin(), a.values.end(), weights.values.begin(), 0.0);
}

Array weighted_sum(const Array& a, int number) {
    const vgpu::Shape shape = a.shape();
    return sum(a * upload(irregular({shape.begin(), shape.end()}, number)));
}

/// Adds up every variable that the program ends with.
template <class Value, class Total>
Total objective(const Program& body, Scope<Value> scope, Total total) {
    run(body, scope);
    int number = 100;
    for (const auto& [name, value] : scope.variables) total = total + weighted_sum(value, number++);
    return total;
}

/// Along a line through the parameters.
struct Derivatives {
    double first = 0;
    double second = 0;
};

Derivatives by_differences(const Scope<Tensor>& parameters, const Program& body, double h) {
    const auto at = [&](double distance) {
        Scope<Tensor> moved = parameters;
        int number = 0;
        for (auto& [name, value] : moved.variables) {
            const Tensor direction = irregular(value.shape, number++);
            for (std::int64_t k = 0; k < value.size(); ++k) value.values[k] += distance * direction.values[k];
        }
        return objective(body, moved, 0.0);
    };
    const std::array f{at(-2 * h), at(-h), at(0), at(h), at(2 * h)};
    return {(f[0] - 8 * f[1] + 8 * f[3] - f[4]) / (12 * h),
            (-f[0] + 16 * f[1] - 30 * f[2] + 16 * f[3] - f[4]) / (12 * h * h)};
}

Derivatives by_gradients(const Scope<Tensor>& parameters, const Program& body) {
    using Arrays = std::vector<Array>;
    const auto along_line = [](const Arrays& gradients) {
        Array slope = vgpu::zeros({}, DType::float64);
        for (int k = 0; k < std::ssize(gradients); ++k) slope += weighted_sum(gradients[k], k);
        return slope;
    };
    const auto function = [&](const Arrays& point) {
        Scope<Array> scope;
        for (const auto& [name, value] : parameters.variables)
            scope.variables[name] = point[scope.variables.size()];
        return objective(body, scope, vgpu::zeros({}, DType::float64));
    };
    const auto slope = [&](const Arrays& point) {
        return along_line(vgpu::value_and_grad(function, point).second);
    };
    Arrays point;
    for (const auto& [name, value] : parameters.variables) point.push_back(upload(value));
    const auto [first, gradients] = vgpu::value_and_grad(slope, point);
    return {first.item<double>(), along_line(gradients).item<double>()};
}

bool agree(const Derivatives& a, const Derivatives& b, double tolerance) {
    return matches(a.first, b.first, {tolerance / 100, tolerance / 100}) &&
           matches(a.second, b.second, {tolerance, tolerance});
}

/// Empty where two lengths of step disagree, as they do near a kink or a jump.
std::optional<Derivatives> reference_of(const Scope<Tensor>& parameters, const Program& body) {
    try {
        const Derivatives fine = by_differences(parameters, body, 1e-3);
        if (agree(fine, by_differences(parameters, body, 1.7e-3), 1e-5)) return fine;
    } catch (const std::logic_error&) {  // A mask changed, or a statement that the program needs is gone.
        return std::nullopt;
    }
    return std::nullopt;
}

std::string wrong_derivative(const Scope<Tensor>& parameters, const Program& body) {
    const auto expected = reference_of(parameters, body);
    if (!expected) return "";
    try {
        const Derivatives actual = by_gradients(parameters, body);
        if (agree(actual, *expected, 1e-4)) return "";
        return fmt::format("the derivatives are {} and {}, not {} and {}", actual.first, actual.second,
                           expected->first, expected->second);
    } catch (const std::exception& error) {
        return fmt::format("it throws: {}", error.what());
    }
}

/// A seed takes the first of its programs that is smooth where it is tried.
bool has_right_derivatives(int seed) {
    constexpr int tries = 20;
    for (int attempt = 0; attempt < tries; ++attempt) {
        const auto [parameters, body] =
            generate_function({.seed = seed + attempt * 1'000'000, .size_limit = 200});
        if (!reference_of(parameters, body)) continue;
        const std::string title = fmt::format("seed {}", seed);
        announce(title, body);
        const auto fault_in = [&point = parameters](const Program& program) {
            return wrong_derivative(point, program);
        };
        const std::string fault = fault_in(body);
        const std::string smallest = fault.empty() ? "" : text_of(shrunk(body, fault_in), "    ");
        CHECK_MESSAGE(fault.empty(), title, ": ", fault, "\n", smallest);
        return fault.empty();
    }
    FAIL_CHECK("seed ", seed, " gives no smooth program");
    return false;
}

}  // namespace

TEST_CASE("derivatives") { check_seeds(has_right_derivatives); }

}  // namespace property
