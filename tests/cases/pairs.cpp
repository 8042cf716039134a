// Work on all pairs of some points: its answers, and that no table of the pairs is stored.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "support.hpp"

namespace {

const auto every = slice();

/// Whole numbers, so that the distances between them are exact.
Array lattice_points(int count, int dimensions, vg::DType type, int seed) {
    return evaluated(floor(32 * vg::random::Generator(seed).uniform({count, dimensions})).astype(type));
}

Values nearest_of(const Array& points, const Array& centres) {
    const Values x = values_of(points);
    const Values c = values_of(centres);
    const auto dimensions = static_cast<std::size_t>(points.shape()[1]);
    Values labels;
    for (std::size_t point = 0; point < x.size(); point += dimensions) {
        Values squares;
        for (std::size_t centre = 0; centre < c.size(); centre += dimensions) {
            squares.push_back(0);
            for (std::size_t d = 0; d < dimensions; ++d)
                squares.back() += (x[point + d] - c[centre + d]) * (x[point + d] - c[centre + d]);
        }
        labels.push_back(static_cast<double>(std::ranges::min_element(squares) - squares.begin()));
    }
    return labels;
}

Array by_differences(const Array& x, const Array& c) { return sum(square(x(every, vg::newaxis) - c), 2); }
Array by_product(const Array& x, const Array& c) {
    return sum(x * x, 1, vg::keepdims) - 2 * matmul(x, transpose(c)) + sum(c * c, 1);
}

/// The sum over j of (p[j] - p[i]) / (|p[j] - p[i]|² + 1)^1.5.
Values pulls_of(const Values& p) {
    Values pulls(p.size());
    for (std::size_t i = 0; i < p.size(); i += 3) {
        for (std::size_t j = 0; j < p.size(); j += 3) {
            const double square =
                1 + std::pow(std::hypot(p[j] - p[i], p[j + 1] - p[i + 1], p[j + 2] - p[i + 2]), 2);
            for (std::size_t d = 0; d < 3; ++d)
                pulls[i + d] += (p[j + d] - p[i + d]) / (square * std::sqrt(square));
        }
    }
    return pulls;
}

}  // namespace

TEST_SUITE_BEGIN("pairs");

TEST_CASE("the nearest centre is the first of the nearest") {
    for (const int dimensions : {2, 3, 16, 17}) {
        for (const vg::DType type : {vg::float32, vg::float64}) {
            const std::string title = fmt::format("{} dimensions of {}", dimensions, to_string(type));
            INFO(title);
            const Array x = lattice_points(1001, dimensions, type, 1);
            const Array c = lattice_points(37, dimensions, type, 2);
            const Values expected = nearest_of(x, c);
            CHECK(difference(argmin(by_differences(x, c), 1), expected) == "");
            CHECK(difference(argmin(transpose(by_differences(x, c)), 0), expected) == "");
            CHECK(difference(argmin(by_product(x, c), 1), expected) == "");
        }
    }
}

TEST_CASE("a distance matrix with its argmin is never stored" * slow) {
    if (delegated()) return;
    constexpr int count = 9001;
    constexpr int clusters = 2000;
    for (const auto& [dimensions, type] : {std::pair{3, vg::float32}, {20, vg::float32}, {2, vg::float64}}) {
        const Array x = lattice_points(count, dimensions, type, 1);
        const Array c = lattice_points(clusters, dimensions, type, 2);
        const Values expected = nearest_of(x, c);
        for (const auto& distances : {by_differences, by_product}) {
            const Meter meter;
            const Array table = distances(x, c);
            const Array labels = argmin(table, 1);
            const Array least = min(table, 1);
            const Array greatest = max(table);
            vg::eval(labels, least, greatest);
            CHECK(meter.peak_growth() < std::int64_t{count} * clusters * 3);
            CHECK(difference(labels, expected) == "");
            CHECK(difference(least, values_of(sum(square(x - c(labels)), 1))) == "");
            CHECK(greatest.item<double>() == max(by_differences(c, x)).item<double>());
        }
    }
}

TEST_CASE("forces over all pairs are one kernel, however they are written") {
    const Array p = evaluated(vg::random::Generator(4).normal({601, 3}));
    const Values expected = pulls_of(values_of(p));
    const std::vector<std::function<Array(const Array&, const Array&)>> forms{
        [](const Array& d, const Array& s) { return d / (s * sqrt(s)); },
        [](const Array& d, const Array& s) { return d / pow(sqrt(s), 3); },
        [](const Array& d, const Array& s) { return d / sqrt(s * s * s); },
        [](const Array& d, const Array& s) { return d / pow(s, 1.5); },
        [](const Array& d, const Array& s) { return d * pow(s, -1.5); },
        [](const Array& d, const Array& s) { return d * pow(s, -2.5) * s; },
        [](const Array& d, const Array& s) { return d / pow(s, -1.5) / (s * s * s); }};
    for (const auto& form : forms) {
        const Array d = p - p(every, vg::newaxis);
        const Array pulls = sum(form(d, sum(d * d, 2, vg::keepdims) + 1), 1);
        const Meter meter;
        vg::eval(pulls);
        CHECK(meter.dispatches() <= 3);
        CHECK(difference(pulls, expected, {.absolute = 5e-5}) == "");
    }
}

TEST_CASE("inverse distances over all pairs keep their infinities and NaN") {
    const Array offsets = stored({0, -0.0, -1, infinity, not_a_number, 4, 4, 4});
    const Array zeros = evaluated(vg::full({512}, -0.0));
    const Array s = offsets(every, vg::newaxis) + zeros;
    CHECK(difference(sum(1 / sqrt(s), 1),
                     {infinity, -infinity, not_a_number, 0, not_a_number, 256, 256, 256}) == "");
    const Values of_cubes{infinity, infinity, not_a_number, 0, not_a_number, 64, 64, 64};
    CHECK(difference(sum(1 / (s * sqrt(s)), 1), of_cubes) == "");
    CHECK(difference(sum(pow(s, -1.5), 1), of_cubes) == "");
}

TEST_SUITE_END();
