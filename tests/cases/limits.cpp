// Work beyond what one dispatch, one loop or one buffer of a small device can hold.

#include "support.hpp"

namespace {

bool on_minimum_device() { return on_gl() && environment("VGPU_LIMITS") == "es31-min"; }

}  // namespace

TEST_CASE("more elements than 65,535 groups hold at one each") {
    for (const int n : {3, 20'000'000}) {
        const Array ones = evaluated(vg::zeros({n}) + 1);
        CHECK(ones(-1).item<float>() == 1);
        CHECK(vg::min(ones).item<float>() == 1);
    }
}

TEST_CASE("rows longer than a driver lets a loop run") {
    for (const int n : {3, 200'000}) {
        CHECK(difference(vg::sum(vg::ones({4, n}), 1), n) == "");
        const Array rows = evaluated(vg::ones({4, n}));
        const Array columns = evaluated(vg::ones({n, 4}));
        CHECK(difference(vg::sum(rows, 1), n) == "");
        CHECK(difference(vg::sum(columns, 0), n) == "");
        CHECK(difference(vg::cumsum(rows, 1), repeated(counting(n, 1), 4)) == "");
        CHECK(difference(vg::cumsum(columns, 0)(-1), n) == "");
        CHECK(difference(vg::matmul(rows, columns), n) == "");
        CHECK(difference(vg::bincount(vg::zeros({n}, vg::int32)), n) == "");
    }
}

TEST_CASE("more steps than a driver lets a loop run") {
    const Array counted = vg::iterate(
        70'001, [](const Array& x) { return x + 1; }, stored({1, 2, 3}));
    CHECK(difference(counted, {70'002, 70'003, 70'004}) == "");
}

TEST_CASE("an array larger than a storage block") {
    constexpr int size = (128 << 20) / 4 + 1001;
    Array x = evaluated(vg::arange(size));
    x(-2) = -5;
    x = evaluated(x + 1);
    CHECK(difference(x(slice(-3, {})), {size - 2, -4, size}) == "");
    CHECK(vg::max(x).item<int>() == size);
    CHECK(vg::min(x).item<int>() == -4);
    CHECK_FALSE(report_mentions("block"));
    CHECK(difference(x(stored({0, size - 1}, vg::int32)), {1, size}) == "");
    if (on_minimum_device()) CHECK(report_mentions("block"));
}
