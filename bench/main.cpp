// Times one workload with vgpu. scripts/bench runs this beside the peers.

#include <CLI/CLI.hpp>
#include <iomanip>
#include <iostream>

#include "timing.hpp"
#include "workloads.hpp"

namespace {

namespace vg = vgpu;
using bench::Arrays;

struct Options {
    std::string name;
    std::int64_t size = 0;
    std::int64_t steps = 1;
    std::string style = "once";
    bool explain = false;
    bool untimed = false;
};

/// Records a call's work, but leaves its last evaluation to the caller.
Arrays advance(const bench::Workload& workload, const Options& options, Arrays state) {
    if (options.style == "iterate") return vg::iterate(options.steps, workload.step, state);
    for (std::int64_t step = 0; step < options.steps; ++step) {
        if (options.style == "eval" && step > 0) vg::eval(state);
        state = workload.step(std::move(state));
    }
    return state;
}

std::string samples_of(const Arrays& arrays) {
    std::vector<std::vector<float>> outputs;
    for (const vg::Array& a : arrays) outputs.push_back(a.to_vector<float>());
    return bench::samples(outputs);
}

void measure(const Options& options) {
    const bench::Workload& workload = bench::workloads().at(options.name);
    const double start_up = bench::seconds_of([] { vg::default_device(); });
    Arrays state;
    for (const vg::Shape& shape : workload.shapes(options.size)) {
        state.push_back(vg::array(
            bench::noise(vg::zeros(shape).size(), static_cast<std::uint32_t>(state.size())), shape));
    }

    Arrays results;
    const auto call = [&] {
        results = {};
        if (options.style == "once") {
            results = advance(workload, options, state);
            vg::eval(results);
        } else {
            state = advance(workload, options, std::move(state));
            vg::eval(state);
        }
    };
    const double first_call = bench::seconds_of([&] {
        call();
        vg::synchronize();
    });
    const std::string samples = samples_of(options.style == "once" ? results : state);
    const double seconds = options.untimed ? 0 : bench::median_seconds(call, vg::synchronize);
    if (options.explain)
        std::cerr << vg::explain((options.style == "once" ? results : state).front()) << vg::report();

    std::cout << std::setprecision(9) << R"({"seconds": )" << seconds << R"(, "samples": )" << samples
              << R"(, "start_up": )" << start_up << R"(, "first_call": )" << first_call
              << R"(, "peak_bytes": )" << vg::stats().peak_bytes << "}\n";
}

}  // namespace

int main(int argc, char** argv) try {
    Options options;
    CLI::App app("Times one workload with vgpu, and prints the result as JSON.");
    app.add_option("workload", options.name)->required()->check(CLI::IsMember(bench::workloads()));
    app.add_option("size", options.size)->required()->check(CLI::PositiveNumber);
    app.add_option("steps", options.steps, "The steps in each timed call")->check(CLI::PositiveNumber);
    app.add_option("style", options.style, "Not a solver, or how its loop is written")
        ->check(CLI::IsMember({"once", "eval", "for", "iterate"}));
    app.add_flag("--explain", options.explain, "Show the plan");
    app.add_flag("--untimed", options.untimed, "Run it once, for its results");
    CLI11_PARSE(app, argc, argv);
    measure(options);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
