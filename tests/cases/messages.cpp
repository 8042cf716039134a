// Warnings and explanations must name the true cause.

#include <fcntl.h>
#include <unistd.h>

#include <bit>
#include <functional>

#include "support.hpp"

namespace {

/// What some work writes to standard error.
std::string warnings_of(const std::function<void()>& work) {
    const vg::test::ScratchFolder folder;
    const int original = dup(STDERR_FILENO);
    const int file = creat((folder.path() + "/errors").c_str(), 0600);
    dup2(file, STDERR_FILENO);
    work();
    dup2(original, STDERR_FILENO);
    close(file);
    close(original);
    return vg::test::read_file(folder / "errors");
}

auto first_row(Array a) { return a(0); }

}  // namespace

TEST_CASE("a write to a copy that nothing reads gets a warning") {
    if (!in_child()) return rerun_in_child({"VGPU_LOG=warn"});
    const Array x = evaluated(vg::zeros({2, 2}));
    const auto with_corner = [](Array a) {
        a(0, 0) = 1;
        return std::pair{a, 0};
    };
    const auto reads_its_writes = [&] {
        CHECK(difference(with_corner(x).first, {1, 0, 0, 0}) == "");
        Array copy = x;
        copy(1) = 2;
        CHECK(difference(copy, {0, 0, 2, 2}) == "");
        Array last_step_unread = x;
        for (int step = 0; step < 2; ++step) last_step_unread(0) += 1;
    };
    CHECK(warnings_of(reads_its_writes) == "");
    CHECK(mentions(warnings_of([&] { first_row(x) = 9; }), "a write is lost"));
    CHECK(difference(x, 0) == "");
}

TEST_CASE("a program that keeps compiling is not told to use iterate if it does") {
    if (!in_child()) return rerun_in_child({"VGPU_LOG=off", "VGPU_DEVICE=cpu", "VGPU_CPU_JIT=never"});
    for (unsigned length = 1; length <= 32; ++length) {
        const auto body = [length](Array y) {
            for (unsigned term = 0; term < length; ++term) y = std::popcount(term) % 2 == 0 ? sin(y) : cos(y);
            return sin(cos(y));
        };
        vg::eval(vg::iterate(9, body, stored({1, 2, 3})));
    }
    CHECK(mentions(vg::report(), "Give iterate the same body each time"));
    CHECK_FALSE(mentions(vg::report(), "use iterate"));
}

TEST_CASE("explain says what keeps a stencil from being tiled") {
    const Array grid = evaluated(vg::zeros({64, 64}));
    const auto plan_of = [&](const auto& step) { return explain(vg::iterate(20, step, grid)); };
    CHECK(mentions(plan_of([](const Array& u) { return u + vg::flip(u, 1); }),
                   "since the slice of shape (64, 64) takes cells of a state that are no near neighbours"));
    CHECK(mentions(plan_of([](const Array& u) { return vg::cumsum(u, 1); }),
                   "since the scan of shape (64, 64) needs the whole array"));
}
