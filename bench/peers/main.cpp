// Times one workload with each C++ peer that has it, and prints a line of JSON for each.

#include <iomanip>
#include <iostream>

#include "../lattice.hpp"
#include "../timing.hpp"
#include "peer.hpp"

namespace {

/// The populations and the cylinder of solvers.cpp.
bench::Data make_flow(std::int64_t rows) {
    const std::int64_t cells = 2 * rows * rows;
    bench::Data data{
        .size = rows, .a = std::vector<float>(9 * cells), .result = std::vector<float>(9 * cells)};
    for (std::int64_t cell = 0; cell < cells; ++cell) {
        const float ripple = static_cast<float>((cell % 1021 * 37 + cell % 7) % 101) / 50 - 1;
        for (int k = 0; k < 9; ++k)
            data.a[k * cells + cell] = bench::equilibrium(k, 1 + 0.01F * ripple, bench::inflow, 0.0F);
        const std::int64_t y = cell / (2 * rows) - rows / 2;
        const std::int64_t x = cell % (2 * rows) - rows / 2;
        data.b.push_back(x * x + y * y < rows * rows / 81 ? 1 : 0);
    }
    return data;
}

bench::Data make_data(const std::string& workload, std::int64_t size) {
    if (workload == "lbm") return make_flow(size);
    std::int64_t count = workload == "heat" ? size * size : size;
    if (workload == "heat3d") count *= size * size;
    if (workload == "softmax") count *= bench::softmax_columns;
    const std::vector<float> first = bench::noise(count, 0);
    return {size,
            first,
            bench::noise(count, 1),
            bench::noise(count, 2),
            workload == "sum" ? std::vector<float>(1) : first,
            first};
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 4) {
        std::cerr << "Usage: bench_peers <workload> <size> <steps>\n";
        return 1;
    }
    const std::string workload = argv[1];
    const int steps = std::stoi(argv[3]);
    const std::map<std::string, bench::Peer> peers{
        {"OpenMP", bench::openmp_peer()}, {"Eigen", bench::eigen_peer()}, {"xtensor", bench::xtensor_peer()}};
    for (const auto& [name, peer] : peers) {
        const auto kernel = peer.find(workload);
        if (kernel == peer.end()) continue;
        bench::Data data = make_data(workload, std::stoll(argv[2]));
        const auto call = [&] {
            for (int step = 0; step < steps; ++step) {
                if (step > 0) data.a.swap(data.result);
                kernel->second(data);
            }
        };
        call();
        const std::string samples = workload == "double_pendulum" ? bench::samples({data.result, data.second})
                                                                  : bench::samples({data.result});
        std::cout << std::setprecision(9) << R"({"peer": ")" << name << R"(", "samples": )" << samples
                  << R"(, "seconds": )" << bench::median_seconds(call, [] {}) << "}\n";
    }
}
