#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <thread>

#include "support.hpp"

TEST_SUITE_BEGIN("values");

TEST_CASE("a copy or a slice and its source never see each other's writes") {
    Array u = vg::array({1, 2, 3, 4});
    Array copy = u;
    auto part = u(slice(1, 3));
    u(1) = 20;
    copy(0) = 10;
    part(1) = 30;
    CHECK(values(u) == Values{1, 20, 3, 4});
    CHECK(values(copy) == Values{10, 2, 3, 4});
    CHECK(values(part) == Values{2, 30});

    part += 1;
    CHECK(values(part) == Values{3, 31});
    part = vg::zeros({3});
    CHECK(part.shape() == Shape{3});
    CHECK(values(u) == Values{1, 20, 3, 4});
}

TEST_CASE("a selection may outlive its array") {
    const auto select = [](bool by_mask) {
        Array u = vg::array({1, 2, 3});
        return by_mask ? u(u > 1) : u(slice(1, {}));
    };
    CHECK(values(select(false)) == Values{2, 3});
    CHECK(values(select(true)) == Values{2, 3});
}

TEST_CASE("a selection that has outlived its array cannot be written to") {
    const auto first = [] {
        std::vector<Array> arrays{vg::array({1, 2})};
        return arrays[0](0);
    };
    const std::string message = "assignment: the array that this was selected from no longer exists";
    CHECK_ERROR(first() = 5, message);
    CHECK_ERROR(first() += 5, message);

    const auto last_of = [](Array& u) { return u(-1); };
    Array u = vg::array({1, 2});
    last_of(u) = 5;
    CHECK(values(u) == Values{1, 5});
}

TEST_CASE("empty braces after the elements are a shape, and never a type") {
    const Array one = vg::array(std::vector{2.5F}, {});
    CHECK(one.shape() == Shape{});
    CHECK(one.dtype() == vg::float32);
}

TEST_CASE("a number in a list of arrays is an element, and never a count") {
    const Array v = vg::array({5, 6});
    CHECK(values(vg::concatenate({{1}, v})) == Values{1, 5, 6});
    CHECK(values(vg::concatenate({0, v, 7})) == Values{0, 5, 6, 7});
    CHECK(values(vg::hstack({2, v})) == Values{2, 5, 6});
    CHECK(values(vg::stack({1, v(0)})) == Values{1, 5});
    CHECK(vg::vstack({2, v(0)}).shape() == Shape{2, 1});
    CHECK(vg::hstack({2, v.astype(vg::uint8)}).dtype() == vg::uint8);
    CHECK(values(vg::hstack({0.5, v})) == Values{0.5, 5, 6});

    const auto product = [](const std::vector<Array>& p) { return sum(p[0] * p[1]); };
    const auto gradients = vg::value_and_grad(product, {2, v.astype(vg::float32)}).second;
    CHECK(values(gradients[0]) == Values{11});
    CHECK(values(gradients[1]) == Values{2, 2});
}

TEST_CASE("the second argument of norm is the order") {
    const Array m = vg::array({{1, -2}, {3, 4}});
    CHECK(values(norm(m(1), 1)) == Values{7});
    CHECK(values(norm(m, 1)) == Values{6});
    CHECK(values(norm(m, INFINITY)) == Values{7});
    CHECK_ERROR(
        norm(m, 2),
        "norm: a matrix takes the order 1, -1, INFINITY or -INFINITY, or {} for Frobenius, but not 2");
    CHECK_ERROR(norm(m(0, 0), 1), "norm: an order goes with one axis or two, not with 0 of the shape ()");
}

TEST_CASE("a masked selection keeps the values from when it was made") {
    Array u = vg::array({1, 2, 3});
    const auto large = u(u > 1);
    u(vg::ellipsis) = 0;
    vg::eval(u);
    CHECK(values(large) == Values{2, 3});
}

TEST_CASE("assignments chain") {
    Array u = vg::zeros({3});
    u(0) = u(2) = 7;
    u(1) = u(0);
    CHECK(values(u) == Values{7, 7, 7});
}

TEST_CASE("assignment keeps the target's shape and type") {
    Array u = vg::zeros({2, 2}, vg::int16);
    u(0) = 2.9;
    u(1) = vg::array({-1.5F, 3.5F});
    u += vg::array({10, 20});
    CHECK(u.dtype() == vg::int16);
    CHECK(values(u) == Values{12, 22, 9, 23});
}

TEST_CASE("with repeated indices the last write wins") {
    Array u = vg::zeros({3}, vg::int32);
    u(vg::arange(3000) % 3) = vg::arange(3000);
    CHECK(values(u) == Values{2997, 2998, 2999});
}

TEST_CASE("computing on what a mask selects, and assigning it under that mask, waits for nothing") {
    Array z = vg::array({1.0, 2.0, 3.0, 4.0});
    const Array c = vg::array({10.0, 20.0, 30.0, 40.0});
    const Array odd = z % 2 == 1;
    const std::int64_t before = vg::stats().dispatches;
    z(odd) = z(odd) * z(odd) + c(odd);
    CHECK(vg::stats().dispatches == before);
    CHECK(z.to_vector<int>() == std::vector{11, 2, 39, 4});

    // Under another mask, the elements pair up in order.
    z(!odd) = c(odd) + z(!odd);
    CHECK(z.to_vector<int>() == std::vector{11, 12, 39, 34});
}

TEST_CASE("assigning through a mask waits for nothing") {
    Array u = vg::array({-1.F, 2.F, -3.F, 4.F}, {2, 2});
    const auto before = vg::stats().dispatches;
    u(u < 0) = 0;
    u(u > 3) *= 2;
    u(vg::array({true, false})) += vg::array({10.F, 20.F});
    CHECK(vg::stats().dispatches == before);
    CHECK(values(u) == Values{10, 22, 0, 8});

    u(u > 9) = vg::array({5.F, 6.F});
    u(u > 0) -= vg::array({1.F, 2.F, 3.F});
    CHECK(values(u) == Values{4, 4, 0, 5});
}

TEST_CASE("a default-constructed or moved-from array is empty") {
    Array a = vg::ones({2});
    const Array b = std::move(a);
    for (const Array& none : {Array(), a}) {  // NOLINT(bugprone-use-after-move)
        CHECK(none.shape() == Shape{0});
        CHECK(values(vg::concatenate({none, b})) == Values{1, 1});
        CHECK(vg::sum(none).item<float>() == 0);
    }
}

TEST_CASE("the type of a new array follows the C++ type") {
    const std::vector<std::uint16_t> numbers{1, 2, 3, 4, 5, 6};
    const Array a = vg::array(std::span(numbers), {2, -1});
    CHECK(a.dtype() == vg::uint16);
    CHECK(a.shape() == Shape{2, 3});
    CHECK(a.to_vector<std::uint16_t>() == numbers);
    CHECK(vg::array({1.0}).dtype() == vg::float64);
    CHECK(vg::array(std::vector{true, false}).to_vector<bool>() == std::vector{true, false});
    CHECK(vg::full({1}, 1LL << 40).dtype() == vg::int64);
    CHECK(vg::arange(1LL << 40, (1LL << 40) + 2).to_vector<long long>()[1] == (1LL << 40) + 1);
}

TEST_CASE("reading converts") {
    CHECK(vg::array({-2.7F, 0.F, 1e20F}).to_vector<int>() ==
          std::vector{-2, 0, std::numeric_limits<int>::max()});
    CHECK(vg::array({0.F, 0.1F}).to_vector<bool>() == std::vector{false, true});
    CHECK(vg::array(std::int8_t{-3}).item<long long>() == -3);
    CHECK(vg::array(~std::uint64_t{0}).item<std::uint64_t>() == ~std::uint64_t{0});
    CHECK(static_cast<bool>(vg::ones({1, 1})));
}

TEST_CASE("a number rounds to the nearest float16") {
    const auto half = [](double x) { return vg::full({}, x, vg::float16).item<double>(); };
    CHECK(half(0.1) == 0.0999755859375);
    CHECK(half(2049) == 2048);
    CHECK(half(2051) == 2052);
    CHECK(half(-65519) == -65504);
    CHECK(half(65520) == HUGE_VAL);
    CHECK(std::isnan(half(std::nan(""))));
}

TEST_CASE("linspace is accurate near zero and exact at its ends") {
    const auto x = vg::linspace(-0.3, 0.7, 1001).to_vector<float>();
    CHECK(x.front() == -0.3F);
    CHECK(x.back() == 0.7F);
    CHECK(std::abs(x[301] / 0.001 - 1) < 3e-7);
    CHECK(vg::linspace(-1, 1, 101)(50).item<float>() == 0);
}

TEST_CASE("an empty list of axes reduces nothing") {
    CHECK(vg::sum(vg::ones({2, 3}), {}).shape() == Shape{2, 3});
    CHECK(vg::sum(vg::ones({2, 3}), vg::keepdims).shape() == Shape{1, 1});
}

TEST_CASE("extreme slice bounds do not overflow") {
    const Array a = vg::arange(5);
    constexpr auto most = std::numeric_limits<std::int64_t>::max();
    CHECK(values(a(slice(-most - 1, most, most))) == Values{0});
    CHECK(values(a(slice(most, -most - 1, -most - 1))) == Values{4});
    CHECK(values(a(slice(3, std::string::npos))) == Values{3, 4});
    CHECK_THROWS_AS(a(std::string::npos), vg::Error);
}

TEST_CASE("threads share an array") {
    Array source = vg::arange(100) * 2;
    const auto shared = source(source > 100);
    std::vector<int> sums(4);
    {
        std::vector<std::jthread> threads(4);
        for (int k = 0; k < 4; ++k)
            threads[k] = std::jthread([&, k] { sums[k] = vg::sum(shared + k).item<int>(); });
    }
    CHECK(sums == std::vector{7350, 7399, 7448, 7497});
}
