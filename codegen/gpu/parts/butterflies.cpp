#include "codegen/gpu/parts/butterflies.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <numbers>

#include "codegen/gpu/parts/workarounds.hpp"

namespace vgpu::codegen::gpu {
namespace {

/// Unlike `let`, it leaves the driver free to fuse products with sums.
Expr named(Writer& w, std::string name, const Expr& value) {
    return w.declare({.name = std::move(name), .type = value->type, .changes = false}, value);
}

Expr real_constant(Writer& w, DType type, long double value) {
    return exact_constant(w, type,
                          type == float64 ? std::bit_cast<ir::Bits>(static_cast<double>(value))
                                          : std::bit_cast<std::uint32_t>(static_cast<float>(value)));
}

Expr complex_of(const Expr& re, const Expr& im) { return construct({re->type.element, 2}, {re, im}); }
Expr times_minus_i(const Expr& z) { return complex_of(lane_of(z, 1), -lane_of(z, 0)); }

/// x^first / first! - x^(first + 2) / (first + 2)! + ..., less its first factor, for |x| <= pi / 4.
Expr taylor_series(Writer& w, const Expr& square, int first) {
    const DType type = square->type.element;
    const int terms = type == float64 ? 9 : 5;
    Expr sum;
    for (int k = terms - first; k >= 0; --k) {
        const Expr coefficient =
            real_constant(w, type, (k % 2 == 0 ? 1 : -1) / std::tgamma(2.0L * k + first + 1));
        sum = sum.exists() ? coefficient + square * sum : coefficient;
    }
    return sum;
}

long double angle_of(std::size_t turned, std::size_t whole) {
    return 2 * std::numbers::pi_v<long double> * static_cast<long double>(turned % whole) /
           static_cast<long double>(whole);
}

Expr turned_by(Writer& w, const Expr& z, std::size_t turned, std::size_t whole) {
    if (turned == 0) return z;
    if (4 * turned == whole) return times_minus_i(z);
    const DType type = z->type.element;
    const long double angle = angle_of(turned, whole);
    return named(w, "turned",
                 z * real_constant(w, type, std::cos(angle)) +
                     times_minus_i(z) * real_constant(w, type, std::sin(angle)));
}

/// Terms k and n - k have the same two sums.
Exprs transform_of_prime(Writer& w, const Exprs& x) {
    const std::size_t n = x.size();
    if (n == 2) return {named(w, "sum", x[0] + x[1]), named(w, "difference", x[0] - x[1])};
    const DType type = x[0]->type.element;
    Exprs sums;
    Exprs differences;
    Exprs terms(n, x[0]);
    for (std::size_t j = 1; 2 * j < n; ++j) {
        sums.push_back(named(w, "sum", x[j] + x[n - j]));
        differences.push_back(named(w, "difference", x[j] - x[n - j]));
        terms[0] = terms[0] + sums.back();
    }
    terms[0] = named(w, "total", terms[0]);
    for (std::size_t k = 1; 2 * k < n; ++k) {
        Expr even = x[0];
        Expr odd = 0;
        for (std::size_t j = 1; 2 * j < n; ++j) {
            even = even + sums[j - 1] * real_constant(w, type, std::cos(angle_of(j * k, n)));
            odd = odd + differences[j - 1] * real_constant(w, type, std::sin(angle_of(j * k, n)));
        }
        even = named(w, "even", even);
        odd = times_minus_i(named(w, "odd", odd));
        terms[k] = named(w, "term", even + odd);
        terms[n - k] = named(w, "term", even - odd);
    }
    return terms;
}

/// Cooley and Tukey's splitting.
Exprs transform_of(Writer& w, const Exprs& x) {
    const std::size_t n = x.size();
    const auto columns =
        static_cast<std::size_t>(n % 4 == 0 && n > 4 ? 4 : ir::prime_factors(std::ssize(x)).front());
    if (columns == n) return transform_of_prime(w, x);
    const std::size_t rows = n / columns;
    std::vector<Exprs> by_term(rows);
    for (std::size_t column = 0; column < columns; ++column) {
        Exprs points;
        for (std::size_t row = 0; row < rows; ++row) points.push_back(x[row * columns + column]);
        points = butterfly(w, points);
        for (std::size_t k = 0; k < rows; ++k) by_term[k].push_back(turned_by(w, points[k], column * k, n));
    }
    Exprs terms(n);
    for (std::size_t k = 0; k < rows; ++k) {
        const Exprs row = butterfly(w, by_term[k]);
        for (std::size_t column = 0; column < columns; ++column) terms[k + column * rows] = row[column];
    }
    return terms;
}

}  // namespace

Expr root_of_unity(Writer& w, DType type, const Expr& turned, const Expr& whole) {
    return w.call("root_of_unity", {{"turned", turned}, {"whole", whole}}, [&](const Exprs& x) {
        w.comment("Whole quarters of the circle are taken out in integers, which rounds nothing.");
        const Expr quarters = w.let(
            "quarters", as(int32, as(float32, x[0]) * (real_constant(w, float32, 4) / as(float32, x[1])) +
                                      real_constant(w, float32, 0.5)));
        const Expr angle =
            named(w, "angle",
                  as(type, 4 * x[0] - quarters * x[1]) *
                      (real_constant(w, type, std::numbers::pi_v<long double> / 2) / as(type, x[1])));
        const Expr square = named(w, "square", angle * angle);
        const Expr near =
            named(w, "near", complex_of(taylor_series(w, square, 0), -angle * taylor_series(w, square, 1)));
        const Expr root = named(w, "root", choose((quarters & 1) == 0, near, times_minus_i(near)));
        return choose((quarters & 2) == 0, root, -root);
    });
}

Expr complex_product(Writer& w, const Expr& a, const Expr& b) {
    return named(w, "turned", w.call("complex_product", {{"a", a}, {"b", b}}, [&](const Exprs& x) {
        return x[0] * lane_of(x[1], 0) - times_minus_i(x[0]) * lane_of(x[1], 1);
    }));
}

Exprs butterfly(Writer& w, const Exprs& points) {
    if (points.size() == 2) return transform_of_prime(w, points);
    std::vector<Argument> arguments;
    Exprs terms;
    for (const Expr& point : points) arguments.push_back({fmt::format("x{}", arguments.size()), point});
    for (const Expr& point : points) {
        const std::string name = fmt::format("y{}", terms.size());
        terms.push_back(w.declare({name, point->type}));
        arguments.push_back({name, terms.back(), true});
    }
    w.run(w.call(fmt::format("butterfly{}", points.size()), arguments, [&](const Exprs& x) {
        auto result = x.begin() + std::ssize(points);
        for (const Expr& term : transform_of(w, {x.begin(), result})) w.set(*result++, term);
        return Expr();
    }));
    return terms;
}

}  // namespace vgpu::codegen::gpu
