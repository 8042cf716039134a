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

bool compiles_kernels() { return on_gl() || environment("VGPU_CPU_JIT") == "always"; }

/// Runs some kernels. VGPU_TEST_CACHE says whether they must come from a "cold" or a "warm" cache, if either.
void check_use_of_cache() {
    const Array stress = PlaneStress(100).von_mises();
    CHECK(vg::max(vg::exp(stress / 167.55596)).item<float>() == near(2.718282, 1e-4));
    const std::string cache = environment("VGPU_TEST_CACHE");
    if (!cache.empty()) CHECK((vg::stats().compiles == 0) == (cache == "warm"));
    if (cache == "warm") CHECK(vg::stats().disk_hits > 0);
}

}  // namespace

TEST_CASE("a process with global arrays ends cleanly") {
    if (delegated()) return;
    global_result = stored(repeated({1, 2, 3}, repeats.back())) + 1;
    CHECK(difference(global_result, repeated({2, 3, 4}, repeats.back())) == "");
    global_pending = vg::sum(global_result);
    global_result = evaluated(vg::tanh(global_result));  // Submitted, and never waited for.
}

TEST_CASE("a forked child gets a result or an error, and never hangs" * slow) {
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

TEST_CASE("a second process compiles nothing" * doctest::skip(!compiles_kernels())) {
    if (in_child()) return check_use_of_cache();
    const vg::test::ScratchFolder cache;
    rerun_in_child({cache_in(cache), "VGPU_TEST_CACHE=cold"});
    rerun_in_child({cache_in(cache), "VGPU_TEST_CACHE=warm"});
}

TEST_CASE("the same graph compiles anew when other code is generated for it" * doctest::skip(!on_gl())) {
    if (in_child()) return check_use_of_cache();
    const vg::test::ScratchFolder cache;
    rerun_in_child({cache_in(cache), "VGPU_TEST_CACHE=cold"});
    rerun_in_child({cache_in(cache), "VGPU_TEST_CACHE=cold", "VGPU_MATH=fast"});
}

TEST_CASE("eight processes fill a cold cache at once" * doctest::skip(!compiles_kernels())) {
    if (in_child()) return check_use_of_cache();
    const vg::test::ScratchFolder cache;
    rerun_in_child({cache_in(cache)}, 8);
    rerun_in_child({cache_in(cache), "VGPU_TEST_CACHE=warm"});
}
