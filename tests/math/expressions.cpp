// What happens between ops, where a driver's optimiser sees more than one formula at a time.
#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <vgpu/vgpu.hpp>

namespace vg = vgpu;
using vg::Array;

namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

struct FastMath {
    FastMath() { vg::set_fast_math(true); }
    ~FastMath() { vg::set_fast_math(false); }
};

}  // namespace

TEST_CASE("the rounding error of a sum can be recovered") {
    const Array a = vg::array({1e8F, 1.0F});
    const Array b = vg::array({3.0F, 0x1p-30F});
    const Array sum = a + b;
    CHECK((b - (sum - a)).to_vector<float>() == std::vector{3.0F, 0x1p-30F});
}

TEST_CASE("algebra does not cancel a NaN") {
    const Array x = vg::array({infinity, 0.0F, 2.0F});
    const Array same = x;
    CHECK(vg::isnan(x - same).to_vector<int>() == std::vector{1, 0, 0});
    CHECK(vg::isnan(x / same).to_vector<int>() == std::vector{1, 1, 0});
    CHECK(vg::isnan(x * 0).to_vector<int>() == std::vector{1, 0, 0});
    CHECK(vg::isnan(vg::exp(vg::log(-x))).to_vector<int>() == std::vector{1, 0, 1});
    CHECK(vg::isnan(vg::square(vg::sqrt(-x))).to_vector<int>() == std::vector{1, 0, 1});
}

TEST_CASE("a function sees its argument as rounded") {
    // Each sum loses its smaller term, which the function's first subtraction could bring back.
    const Array tiny = vg::array({1e-9F, -1e-9F});
    CHECK(vg::log(tiny + 1).to_vector<float>() == std::vector{0.0F, 0.0F});
    CHECK(vg::acosh(tiny + 1).to_vector<float>() == std::vector{0.0F, 0.0F});
    CHECK(vg::round(tiny + 2.5).to_vector<float>() == std::vector{2.0F, 2.0F});
}

TEST_CASE("fast mode calls the driver's functions, and ends when it is turned off") {
    const Array x = vg::array({0.5F, 1.0F, 3.0F});
    {
        const FastMath fast;
        const Array y = vg::sin(x) / vg::exp(x);
        CHECK(vg::glsl(y).find("sin_f32") == std::string::npos);
        CHECK(y(1).item<double>() == doctest::Approx(std::sin(1.0) / std::exp(1.0)).epsilon(1e-3));
    }
    CHECK(vg::glsl(vg::sin(x) / vg::exp(x)).find("sin_f32") != std::string::npos);
}
