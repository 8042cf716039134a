#include "support.hpp"

TEST_SUITE_BEGIN("errors");

TEST_CASE("shapes") {
    const Array a = vg::zeros({2, 3});
    CHECK_ERROR(a + vg::zeros({4}),
                "add: cannot broadcast (2, 3) with (4,): the extents 3 and 4 differ, and neither is 1");
    CHECK_ERROR(vg::zeros({2, -3}), "zeros: the shape (2, -3) has a negative extent");
    CHECK_ERROR(vg::ones({1LL << 40, 1LL << 40}),
                "ones: the shape (1099511627776, 1099511627776) is too large");
    CHECK_ERROR(vg::tile(a, {1LL << 62, 1}), "tile: the result would be too large");
    CHECK_ERROR(vg::array({1, 2, 3}, {2, 2}), "array: cannot arrange the 3 elements of (3,) as (2, 2)");
    CHECK_ERROR(vg::array({1, 300}, vg::uint8), "array: 300 does not fit in uint8");
    CHECK_ERROR(vg::reshape(a, {4, -1}), "reshape: cannot arrange the 6 elements of (2, 3) as (4, -1)");
    CHECK_ERROR(vg::reshape(a, {-1, -1}), "reshape: the shape (-1, -1) has more than one -1");
    CHECK_ERROR(vg::broadcast_to(a, {3}), "broadcast_to: cannot broadcast (2, 3) to (3,)");
    CHECK_ERROR(vg::matmul(vg::zeros({32, 784}), vg::zeros({64, 10})),
                "matmul: cannot multiply (32, 784) by (64, 10): the inner sizes 784 and 64 differ");
    CHECK_ERROR(vg::concatenate({a, vg::zeros({2, 4})}),
                "concatenate: cannot join (2, 3) and (2, 4) along axis 0: the other extents must agree");
    CHECK_ERROR(vg::stack({}), "stack: there are no arrays to join");
    CHECK_ERROR(vg::split(a, 2, 1), "split: cannot cut axis 1 of the shape (2, 3) into 2 equal parts");
    CHECK_ERROR(vg::pad(a, -1), "pad: the width -1 is negative");
    CHECK_ERROR(vg::convolve2d(a, vg::ones({3})), "convolve2d: the array must be 2-d, but its shape is (3,)");
    CHECK_ERROR(vg::max(vg::zeros({0, 2}), 0), "max: there are no elements along the reduced axes of (0, 2)");
    CHECK_ERROR(a.item<float>(), "item: the array must have one element, but its shape is (2, 3)");
    CHECK_ERROR(static_cast<bool>(a),
                "bool: an array of shape (2, 3) is neither true nor false: use any or all");
}

TEST_CASE("axes") {
    const Array a = vg::zeros({2, 3});
    CHECK_ERROR(vg::sum(a, 2), "sum: the shape (2, 3) has no axis 2");
    CHECK_ERROR(vg::mean(a, {1, -1}), "mean: axis 1 occurs twice in (1, -1)");
    CHECK_ERROR(vg::sort(a, -3), "sort: the shape (2, 3) has no axis -3");
    CHECK_ERROR(vg::transpose(a, {0}), "transpose: the order (0,) must list each axis of the shape (2, 3)");
    CHECK_ERROR(vg::squeeze(a, 0), "squeeze: cannot remove axis 0 of the shape (2, 3): its extent is not 1");
    CHECK_ERROR(vg::expand_dims(a, {0, 1, 2, 3, 4, 5, 6}),
                "expand_dims: this needs 9 axes, but an array has at most 8");
}

TEST_CASE("types and numbers") {
    const Array bytes = vg::zeros({2}, vg::uint8);
    CHECK_ERROR(bytes + 300, "add: 300 does not fit in uint8");
    CHECK_ERROR(vg::full({2}, -1, vg::uint32), "full: -1 does not fit in uint32");
    CHECK_ERROR(vg::arange(300, vg::uint8), "arange: 299 does not fit in uint8");
    CHECK_ERROR(vg::arange(0, 5, 0), "arange: the step cannot be 0");
    CHECK_ERROR(vg::ones({2}) & 1, "bitwise_and: takes integers or bool, but the operands' type is float32");
    CHECK_ERROR(-(bytes > 0), "negative: does not take bool: use the logical operators, or astype");
    CHECK_ERROR(vg::pow(bytes, -1),
                "pow: uint8 cannot be raised to the negative power -1: convert it to a float");
    CHECK_ERROR(vg::scatter_add(bytes, vg::arange(2), 0.5),
                "scatter_add: cannot add floats to an array of type uint8: use astype");
    CHECK_ERROR(vg::bincount(vg::array({1, -2})), "bincount: the element -2 is negative");
    CHECK_ERROR(vg::histogram(bytes, 4, {2, 1}),
                "histogram: the range from 2 to 1 must be finite and ascend");
    CHECK_ERROR(vg::histogram(bytes, vg::array({0, 2, 1})), "histogram: the edges must ascend");
}

TEST_CASE("subscripts") {
    Array a = vg::zeros({2, 3});
    CHECK_ERROR(a(0, -4), "index: -4 is out of range for axis 1 of the shape (2, 3)");
    CHECK_ERROR(a(0, 0, 0), "index: 3 indices are too many for the shape (2, 3)");
    CHECK_ERROR(a(slice(0, 1, 0)), "index: the step of a slice cannot be 0");
    CHECK_ERROR(a(vg::ellipsis, vg::ellipsis), "index: there can be only one ellipsis");
    CHECK_ERROR(a(vg::zeros({1})), "index: indices must be integers, but their type is float32");
    CHECK_ERROR(a(vg::zeros({3}, vg::bool_)),
                "index: a mask of shape (3,) does not match the shape (2, 3) from axis 0 on");
    CHECK_ERROR(vg::take(a, vg::array({0, 3}), 1), "take: 3 is out of range for axis 1 of the shape (2, 3)");
}

TEST_CASE("a refused assignment leaves its target as it was") {
    Array u = vg::array({1, 2, 3});
    CHECK_ERROR(u(slice(2)) = vg::zeros({3}), "assignment: cannot broadcast (3,) to (2,)");
    CHECK_ERROR(u(u > 1) = vg::zeros({3}), "assignment: cannot broadcast (3,) to (2,)");
    CHECK_ERROR(u(0) = 1e10, "assignment: 10000000000 does not fit in int32");
    CHECK_ERROR(u += vg::ones({2, 3}, vg::int32),
                "+=: the result's shape (2, 3) is not the target's shape (3,)");
    CHECK_ERROR(u /= 2, "/=: cannot put a result of type float32 into an array of type int32: use astype");
    CHECK_ERROR(u(0) *= 0.5,
                "*=: cannot put a result of type float32 into an array of type int32: use astype");
    CHECK_ERROR(u(vg::array({3})) = 0, "index: 3 is out of range for axis 0 of the shape (3,)");
    CHECK(values(u) == Values{1, 2, 3});
}

TEST_CASE("computed indices that are out of range throw at each read of what depends on them") {
    const Array a = vg::array({1.F, 2.F, 3.F});
    CHECK(values(a(computed({-3, 2}))) == Values{1, 3});
    for (const int index : {3, -4, 1 << 30}) {
        const Array picked = a(computed({0, index}));
        vg::eval(picked);
        CHECK_THROWS_WITH_AS(values(picked), doctest::Contains("out of range"), vg::Error);
        CHECK_THROWS_AS(values(vg::sum(picked + a(computed({0, 1})))), vg::Error);

        Array written = a;
        written(computed({index})) = 0;
        CHECK_THROWS_AS(values(written), vg::Error);
    }
    CHECK_THROWS_AS(values(a(vg::full({1}, 1LL << 32))), vg::Error);
    // This stays inside the array, though not inside its row.
    CHECK_THROWS_AS(values(vg::zeros({2, 2})(0, computed({2}))), vg::Error);
    CHECK(values(a) == Values{1, 2, 3});
}

TEST_CASE("a late error gives the index that was out of range") {
    const Array a = vg::zeros({10});
    const std::string message = "index: an index array is out of range for an axis of size 10: it holds ";
    CHECK_ERROR(values(a(computed({3, 12}))), message + "12");
    CHECK_ERROR(values(a(computed({-11, 3}))), message + "-11");
    CHECK_ERROR(values(a(computed({INT32_MIN}))), message + "-2147483648");
    CHECK_ERROR(values(a(computed({-1}).astype(vg::uint8))), message + "255");
    CHECK_ERROR(values(a(computed({1}).astype(vg::int64) << 40)), message + "1099511627776");
    CHECK_ERROR(values(a(computed({-1}).astype(vg::uint64))), message + "9007199254740991 or more");
    const auto add_next = [&](const Array& step, Array total) { return total + a(step); };
    CHECK_ERROR(values(vg::iterate_indexed(11, add_next, vg::zeros({}))), message + "10");
}

TEST_CASE("a loop checks an index array once, however its results are mixed") {
    const Array order = computed({2, 0, 1});
    const Array other = computed({1, 1, 0});
    Array x = vg::array({1, 2, 3})(order);
    Array y = x(other);
    vg::eval(x, y);
    for (int step = 0; step < 3; ++step) {
        x = x(order) + y;
        y = y(other) - x;
    }
    CHECK(vg::explain(y).find("max") == std::string::npos);
    CHECK(values(x) == Values{-4, -1, -3});

    // The same indices on a shorter axis need a check of their own.
    CHECK_THROWS_AS(values(x + vg::array({1, 2})(order)), vg::Error);
}

TEST_CASE("a plain loop whose indices change on each step still rolls") {
    const auto walk = [](const Array& next, int steps) {
        Array at = vg::array({0});
        for (int step = 0; step < steps; ++step) at = next(at);
        return at;
    };
    const Array at = walk(vg::array({1, 2, 0}), 100);
    CHECK(vg::explain(vg::sum(at)).find("a loop of") != std::string::npos);
    CHECK(values(at) == Values{1});
    CHECK_THROWS_AS(values(walk(vg::arange(1, 51), 100)), vg::Error);
}

TEST_CASE("one bad index array among many is found") {
    for (const int bad : {0, 40, 69}) {
        Array total = vg::array({0});
        for (int k = 0; k < 70; ++k) total += total(computed({k == bad ? 1 : 0}));
        CHECK_THROWS_AS(values(total), vg::Error);
    }
}
