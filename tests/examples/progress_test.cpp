#include "support/progress.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <memory>

#include "scratch_folder.hpp"

namespace example {
namespace {

std::string log_of_100_steps(ProgressBar::Seconds patience) {
    const vgpu::test::ScratchFolder folder;
    {
        const std::unique_ptr<std::FILE, int (*)(std::FILE*)> log(std::fopen((folder / "log").c_str(), "w"),
                                                                  std::fclose);
        ProgressBar bar(100, log.get(), patience);
        for (int step = 0; step < 100; ++step) bar.advance();
    }
    return vgpu::test::read_file(folder / "log");
}

TEST_CASE("a long run logs a bar for each tenth, and a short one nothing") {
    const std::string log = log_of_100_steps({});
    CHECK(std::ranges::count(log, '\n') == 10);
    CHECK(log.starts_with("[####   "));
    CHECK(log.ends_with("####] 100%, 0 s left\n"));
    CHECK(log_of_100_steps(std::chrono::hours(1)).empty());
}

TEST_CASE("batches add up to the total") {
    for (const int total : {0, 1, 64, 65, 100'003}) {
        int done = 0;
        in_batches(total, [&](int steps) { done += steps; });
        CHECK(done == total);
    }
}

}  // namespace
}  // namespace example
