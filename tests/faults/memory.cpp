// Too little memory, and sizes that no memory could hold.

#include "rigged_device.hpp"

namespace {

constexpr std::int64_t one = 1;
constexpr std::int64_t count = 1024;
constexpr std::size_t array_bytes = count * sizeof(float);

}  // namespace

TEST_CASE_FIXTURE(RiggedDevice, "the pool gives up its spares before an allocation fails") {
    most_bytes = 4 * array_bytes;
    filled(3 * count, 0);
    REQUIRE(bytes >= 3 * array_bytes);
    CHECK(difference(filled(2 * count, 1), 1) == "");
}

TEST_CASE_FIXTURE(RiggedDevice, "a lack of memory throws, and the same arrays evaluate once there is room") {
    const Array kept = filled(count, 1);
    // Only the graph holds this input, so the first kernel would overwrite it.
    const Array sums = vg::cumsum(filled(count, 2) + kept);
    const Array both = vg::concatenate({sums, sums});
    most_bytes = bytes;
    CHECK_THROWS_WITH_AS(vg::eval(both), "no room", vg::Error);
    CHECK(difference(kept, 1) == "");
    most_bytes = 100 * array_bytes;
    CHECK(both(-1).item<float>() == 3 * count);
}

TEST_CASE_FIXTURE(RiggedDevice, "an evaluation that fails half way is not repeated on what it overwrote") {
    const Array kept = filled(count, 1);
    Array u = filled(count, 1);
    u(0) += 1;
    const Array total = vg::sum(u + kept);
    int dispatches = 0;
    before_dispatch = [&] {
        if (++dispatches == 3) throw vg::Error("a fault");
    };
    const Array scaled = u * total;
    CHECK_THROWS_WITH(vg::eval(scaled), "a fault");
    CHECK_THROWS_WITH(vg::eval(u), doctest::Contains("lost"));
    CHECK(difference(kept + 1, 2) == "");
}

TEST_CASE("an array that no machine could hold is an error, and others stay valid") {
    const Array x = stored({1, 2, 3});
    const Array pending = x + 1;
    const std::int64_t before = vg::stats().bytes_in_use;
    CHECK_THROWS_WITH_AS(vg::eval(vg::broadcast_to(pending, {one << 50, 3}) * 2),
                         doctest::Contains("no room"), vg::Error);
    CHECK(vg::stats().bytes_in_use == before);
    CHECK(difference(pending, {2, 3, 4}) == "");
}

TEST_CASE("sizes that overflow are refused") {
    const Array column = vg::ones({one << 32, 1});
    const Array row = vg::ones({1, one << 32});
    const Array longest = vg::ones({one << 56});
    const doctest::Contains too_large("too large");
    CHECK_THROWS_WITH(vg::zeros({one << 32, one << 32}), too_large);
    CHECK_THROWS_WITH(vg::zeros({0, one << 32, one << 32}), too_large);
    CHECK_THROWS_WITH(vg::eye(one << 32), too_large);
    CHECK_THROWS_WITH(column + row, too_large);
    CHECK_THROWS_WITH(vg::matmul(column, row), too_large);
    CHECK_THROWS_WITH(vg::outer(longest, longest), too_large);
    CHECK_THROWS_WITH(vg::diag(longest), too_large);
    CHECK_THROWS_WITH(vg::concatenate({longest, longest}), too_large);
    CHECK_THROWS_WITH(vg::stack({longest, longest}), too_large);
    CHECK_THROWS_WITH(vg::repeat(longest, one << 8, 0), too_large);
    CHECK_THROWS_WITH(vg::tile(longest, {one << 8}), too_large);
    CHECK_THROWS_WITH(vg::pad(row, std::numeric_limits<std::int64_t>::max()), too_large);
    CHECK_THROWS_WITH(vg::reshape(vg::zeros({0}), {one << 32, one << 32}), too_large);
}
