// Times one workload with vgpu. scripts/bench runs this beside the peers.

#include <CLI/CLI.hpp>
#include <iomanip>
#include <iostream>

#include "loops.hpp"
#include "spectra.hpp"
#include "timing.hpp"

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

bench::Solver solver_for(const Options& options) {
    for (const auto* solvers : {&bench::solvers(), &bench::loops(), &bench::spectra()}) {
        if (solvers->contains(options.name)) return solvers->at(options.name)(options.size, options.steps);
    }
    const bench::Workload& workload = bench::workloads().at(options.name);
    bench::Solver solver{.step = [&](const vg::Array& /*traced*/, std::int64_t /*plain*/, Arrays state) {
        return workload.step(std::move(state));
    }};
    for (const vg::Shape& shape : workload.shapes(options.size))
        solver.state.push_back(vg::array(
            bench::noise(vg::zeros(shape).size(), static_cast<std::uint32_t>(solver.state.size())), shape));
    return solver;
}

/// Records a call's work, but leaves its last evaluation to the caller.
Arrays advance(const bench::Solver& solver, const Options& options, Arrays state) {
    if (options.style == "iterate")
        return vg::iterate_indexed(
            options.steps,
            [&](const vg::Array& step, const Arrays& now) { return solver.step(step, -1, now); }, state);
    const vg::Array untraced;
    for (std::int64_t step = 0; step < options.steps; ++step) {
        if (options.style == "eval" && step > 0) vg::eval(state);
        state = solver.step(untraced, step, std::move(state));
    }
    return state;
}

std::string samples_of(const Arrays& arrays) {
    std::vector<std::vector<float>> outputs;
    for (const vg::Array& a : arrays) outputs.push_back((real(a) + imag(a)).to_vector<float>());
    return bench::samples(outputs);
}

void measure(const Options& options) {
    const double start_up = bench::seconds_of([] { vg::default_device(); });
    bench::Solver solver = solver_for(options);
    if (options.style == "compile") {
        const auto compiled =
            vg::compile([step = solver.step](const Arrays& now) { return step({}, 0, now); });
        solver.step = [compiled](const vg::Array& /*traced*/, std::int64_t /*plain*/, const Arrays& now) {
            return compiled(now);
        };
    }
    Arrays state = std::move(solver.state);
    vg::eval(state);

    Arrays results;
    const auto call = [&] {
        results = {};
        if (options.style == "once") {
            results = advance(solver, options, state);
            vg::eval(results);
        } else {
            state = advance(solver, options, std::move(state));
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
              << R"(, "peak_bytes": )" << vg::stats().peak_bytes << R"(, "compiles": )"
              << vg::stats().compiles << "}\n";
}

}  // namespace

int main(int argc, char** argv) try {
    Options options;
    CLI::App app("Times one workload with vgpu, and prints the result as JSON.");
    app.add_option("workload", options.name)
        ->required()
        ->check(CLI::IsMember(bench::workloads()) | CLI::IsMember(bench::solvers()) |
                CLI::IsMember(bench::loops()) | CLI::IsMember(bench::spectra()));
    app.add_option("size", options.size)->required()->check(CLI::PositiveNumber);
    app.add_option("steps", options.steps, "The steps in each timed call")->check(CLI::PositiveNumber);
    app.add_option("style", options.style, "Not a solver, or how its loop is written")
        ->check(CLI::IsMember({"once", "eval", "for", "compile", "iterate"}));
    app.add_flag("--explain", options.explain, "Show the plan");
    app.add_flag("--untimed", options.untimed, "Run it once, for its results");
    CLI11_PARSE(app, argc, argv);
    measure(options);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
