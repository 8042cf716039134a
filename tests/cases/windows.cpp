// Arrays that are larger than a storage block. With small blocks, each of these takes many windows.

#include "support.hpp"

namespace {

/// On a GL device, makes the rest of a test case run with storage blocks of 16 KiB.
bool left_to_small_blocks() {
    if (!on_gl() || in_child()) return false;
    rerun_in_child({"VGPU_LIMITS=small-blocks"});
    return true;
}

/// Compares a program on the device, which it must not leave, with the same on the CPU.
void check_in_windows(const Array& given, const std::function<Array(Array)>& program) {
    CHECK(difference(program(evaluated(given)), values_of(program(given.to("cpu")))) == "");
    CHECK_FALSE(report_mentions("fell back"));
}

Array scrambled(const vg::Shape& shape, vg::DType type = vg::float32) {
    const Array flat = vg::arange(vg::zeros(shape).size()) * 7919 % 101;
    return evaluated(vg::reshape(flat, shape).astype(type));
}

}  // namespace

TEST_CASE("maps and stencils run in windows") {
    if (left_to_small_blocks()) return;
    for (const vg::Shape& shape : {vg::Shape{128, 256}, vg::Shape{131, 203}}) {
        for (const vg::DType type : {vg::float32, vg::uint8, vg::int64}) {
            const Array grid = scrambled(shape, type);
            check_in_windows(grid, [](const Array& a) { return a + a(0); });
            check_in_windows(grid, [](const Array& a) { return vg::transpose(a) + 1; });
            check_in_windows(grid, [](const Array& a) { return a + vg::flip(a, 0); });
            check_in_windows(grid, [](const Array& a) { return vg::roll(a, 1, 0) + vg::roll(a, -1, 1) + a; });
            check_in_windows(grid, [](Array a) {
                a(slice(1, -1), slice(1, -1)) = a(slice(2, {}), slice(1, -1)) + a(slice(1, -1), slice(0, -2));
                a(slice({}, {}, 3), 5) += 1;
                return a;
            });
        }
    }
}

TEST_CASE("reductions run in windows") {
    if (left_to_small_blocks()) return;
    for (const vg::Shape& shape : {vg::Shape{3, 10'001}, vg::Shape{10'001, 3}, vg::Shape{160, 192}}) {
        const Array grid = scrambled(shape);
        check_in_windows(grid, [](const Array& a) { return vg::sum(a); });
        check_in_windows(grid, [](const Array& a) { return vg::argmax(a); });
        for (const int axis : {0, 1}) {
            check_in_windows(grid, [&](const Array& a) { return vg::sum(a, axis); });
            check_in_windows(grid, [&](const Array& a) { return a - vg::max(a, axis, vg::keepdims); });
        }
        check_in_windows(grid, [](const Array& a) {
            Array next = a + a(0);
            Array total = vg::sum(next);
            vg::eval(next, total);
            return next + total;
        });
    }
}

TEST_CASE("loops run in windows, which follow a slice that moves") {
    if (left_to_small_blocks()) return;
    const Array grid = scrambled({150, 131}, vg::int32);
    check_in_windows(grid, [](const Array& a) {
        return vg::iterate(
            5, [](const Array& u) { return u + vg::roll(u, 1, 0); }, a);
    });
    check_in_windows(grid, [](Array a) {
        for (int row = 1; row < 150; ++row) a(row) += a(row - 1);
        return a;
    });
    check_in_windows(grid, [](Array a) {
        for (int row = 148; row >= 0; --row) {
            a(row) += a(row + 1);
            vg::eval(a);
        }
        return a;
    });
}

TEST_CASE("what needs all of such an array at once moves to the CPU") {
    if (left_to_small_blocks()) return;
    CHECK(difference(evaluated(vg::arange(9000))(stored({0, 8999}, vg::int32)), {0, 8999}) == "");
    CHECK(report_mentions("needs more of an array than the device's storage blocks hold") == on_gl());
}
