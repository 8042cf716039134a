// How a process that uses the library starts, forks and ends.

#include <unistd.h>

#include "programs.hpp"

namespace {

// These are made before the library has started, and destroyed after it might have stopped.
Array global_result;
Array global_pending;

/// The exit status of a forked child that evaluates an expression.
int evaluate_or_refuse(const Array& x, int n) {
    try {
        return difference(x * x - 1, repeated({0, 3, 8}, n)).empty() ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const vg::Error&) {
        return EXIT_SUCCESS;
    }
}

}  // namespace

TEST_CASE("a process with global arrays ends cleanly") {
    if (delegated()) return;
    global_result = stored(repeated({1, 2, 3}, repeats.back())) + 1;
    CHECK(difference(global_result, repeated({2, 3, 4}, repeats.back())) == "");
    global_pending = vg::sum(global_result);
    global_result = evaluated(vg::tanh(global_result));  // Submitted, and never waited for.
}

TEST_CASE("a forked child gets a result or an error, and never hangs") {
    if (delegated()) return;
    constexpr unsigned patience_seconds = 60;
    for (const int n : {1, 1'000'001}) {
        const Array x = stored(repeated({1, 2, 3}, n));
        CHECK(difference(x + 1, repeated({2, 3, 4}, n)) == "");
        const pid_t child = fork();
        REQUIRE(child >= 0);
        if (child == 0) {
            alarm(patience_seconds);
            std::exit(
                evaluate_or_refuse(x, n));  // Not _exit: the library's exit handlers must not hang either.
        }
        CHECK(exit_status(child) == EXIT_SUCCESS);
        CHECK(difference(x + 2, repeated({3, 4, 5}, n)) == "");
    }
}

TEST_CASE("a second process compiles nothing" *
          doctest::skip(!on_gl() && environment("VGPU_CPU_JIT") != "always")) {
    if (!in_child()) {
        const EmptyCache cache;
        rerun_in_child({cache.setting(), "VGPU_TEST_CACHE=cold"});
        rerun_in_child({cache.setting(), "VGPU_TEST_CACHE=warm"});
        return;
    }
    CHECK(vg::max(PlaneStress(100).von_mises()).item<float>() == near(167.55596, 1e-5));
    const bool warm = environment("VGPU_TEST_CACHE") == "warm";
    CHECK((vg::stats().compiles == 0) == warm);
    CHECK((vg::stats().disk_hits > 0) == warm);
}
