#include <algorithm>
#include <cmath>
#include <limits>

#include "support.hpp"

TEST_SUITE_BEGIN("random");

namespace {

using vg::random::Generator;

constexpr int n = 40000;
/// Five standard errors of a mean of n values whose deviation is 1.
const double margin = 5 / std::sqrt(n);

double mean_of(const Array& a) { return vg::mean(a).item<double>(); }

}  // namespace

TEST_CASE("a seed gives the same bits on every device, and draws differ") {
    Generator rng(42);
    const Array first = rng.uniform({100});
    CHECK_FALSE(vg::any(first == rng.uniform({100})));
    CHECK_FALSE(vg::any(first == Generator(43).uniform({100})));

    const std::string device = vg::default_device();
    vg::set_default_device(device == "cpu" ? "gl" : "cpu");
    const Array elsewhere = Generator(42).uniform({10, 10});
    vg::set_default_device(device);
    CHECK(values(first) == values(elsewhere));
}

TEST_CASE("uniform") {
    Generator rng(1);
    for (const vg::DType type : {vg::float16, vg::float32, vg::float64}) {
        const Array u = rng.uniform({n}, type);
        CHECK(u.dtype() == type);
        CHECK(vg::all((u >= 0) & (u < 1)));
        CHECK(std::abs(mean_of(u < 0.25) - 0.25) < margin / 2);
        CHECK(std::abs(mean_of((u - 0.5) * (vg::roll(u, 1) - 0.5))) < margin / 12);
    }
    const Array narrow = rng.uniform(1000, 1001, {n}, vg::float16);
    CHECK(vg::all((narrow >= 1000) & (narrow < 1001)));
}

TEST_CASE("normal") {
    Generator rng(2);
    const Array z = (rng.normal(vg::array({3.F, -1.F}), 2, {n / 2, 2}) - vg::array({3.F, -1.F})) / 2;
    CHECK(std::abs(mean_of(z)) < margin);
    CHECK(std::abs(vg::stddev(z).item<double>() - 1) < margin);
    CHECK(std::abs(mean_of(vg::abs(z) < 1) - 0.6827) < margin / 2);
}

TEST_CASE("integers are even over any range") {
    Generator rng(3);
    const Array dice = rng.integers(-2, 4, {n});
    CHECK(dice.dtype() == vg::int32);
    const Array shares = vg::bincount(dice + 2) / n;
    CHECK(shares.shape() == Shape{6});
    CHECK(vg::allclose(shares, 1.0 / 6, 0, margin / 2));

    // From one word, a third of the values in these ranges would be twice as likely as the others.
    for (const std::uint64_t range : {3ULL << 30, 3ULL << 62}) {
        const Array wide = rng.integers(0, range, {n}, vg::uint64);
        CHECK(vg::all(wide < range));
        CHECK(std::abs(mean_of(wide % 3 == 0) - 1.0 / 3) < margin / 2);
        CHECK(std::abs(mean_of(wide < range / 3) - 1.0 / 3) < margin / 2);
    }
    CHECK(vg::max(rng.integers(0, 256, {n}, vg::uint8)).item<int>() == 255);
}

TEST_CASE("a permutation has each element once") {
    Generator rng(4);
    const Array order = rng.permutation(1000);
    CHECK(vg::array_equal(vg::sort(order), vg::arange(1000)));
    CHECK(vg::sum(order == vg::arange(1000)).item<int>() < 10);
    const Array rows = rng.permutation(vg::reshape(vg::arange(20), {10, 2}));
    CHECK(vg::all(rows(slice(), 1) == rows(slice(), 0) + 1));
}

TEST_CASE("bad parameters") {
    Generator rng(5);
    CHECK_ERROR(rng.uniform({2}, vg::int32), "uniform: the type must be a float, not int32");
    CHECK_ERROR(rng.normal(0, -1, {2}), "normal: the standard deviation -1 is negative");
    CHECK_ERROR(rng.normal(vg::zeros({3}), 1, {2}),
                "normal: cannot broadcast a parameter of shape (3,) to (2,)");
    CHECK_ERROR(rng.integers(3, 3, {2}),
                "integers: the bounds 3 and 3 must be integers, and the first the lesser");
    CHECK_ERROR(rng.integers(0, 257, {2}, vg::uint8),
                "integers: uint8 cannot hold the integers from 0 to 256");
}
