// Any thread may use any array, as long as no other assigns to the same variable meanwhile.

#include <functional>
#include <future>

#include "cases/support.hpp"

namespace {

constexpr int thread_count = 4;
constexpr int size = 1000;

/// Runs `job(k)` on thread k. Each gives what it found wrong.
void check_on_threads(const std::function<std::string(int)>& job) {
    std::array<std::future<std::string>, thread_count> faults;
    for (int k = 0; k < thread_count; ++k) faults[k] = std::async(std::launch::async, job, k);
    for (auto& fault : faults) CHECK(fault.get() == "");
}

}  // namespace

TEST_CASE("threads race to open the device") {
    if (delegated()) return;
    check_on_threads([](int k) { return difference(vg::ones({size}) + k, 1 + k); });
}

TEST_CASE("threads share inputs that are evaluated, pending or not yet selected") {
    for (int round = 0; round < 10; ++round) {
        const Array x = stored(repeated({1, 3}, size));
        const Array pending = x * 2 + round;
        const Array total = vg::sum(pending);
        const Array threes = x(x > 2);
        check_on_threads([&](int k) {
            std::string fault = difference(pending + k, repeated({2.0 + round + k, 6.0 + round + k}, size));
            fault += difference(total - k, size * (8 + 2 * round) - k);
            fault += difference(threes + k, Values(size, 3 + k));
            return vg::explain(total).empty() || vg::report().empty() ? "no description" : fault;
        });
    }
}

TEST_CASE("each thread updates its own copy of a shared array, which stays as it was") {
    const Array start = stored(Values(size, 0));
    check_on_threads([&](int k) {
        Array u = start;
        for (int step = 0; step < 50; ++step) {
            u(k) += 1;
            if (step % 5 == k) vg::eval(u);
        }
        u = vg::iterate(
            10, [&](const Array& state) { return state + start + 1; }, u);
        Values expected(size, 10);
        expected[k] += 50;
        return difference(u, expected);
    });
    CHECK(difference(start, 0) == "");
}

TEST_CASE("an input is overwritten only by the last thread that holds it") {
    for (int round = 0; round < 20; ++round) {
        std::vector<Array> copies(thread_count, stored(Values(size, 1)) + 1);
        check_on_threads([&](int k) {
            Array u = std::move(copies[k]);
            u = u * 2 + k;
            return difference(u, 4 + k);
        });
    }
}

TEST_CASE("work that falls back shares the CPU with threads that use it directly") {
    const Array fine = stored(Values(size, 1 + 0x1p-40), vg::float64);
    const Array coarse = stored(Values(size, 1));
    check_on_threads([&](int k) {
        std::string fault;
        for (int round = 0; round < 10; ++round) {
            fault += k % 2 == 0 ? difference(fine - coarse, 0x1p-40)
                                : difference((coarse + k).to("cpu") * 2, 2 + 2 * k);
        }
        return fault;
    });
}
