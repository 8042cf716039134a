// Times one workload with each C++ peer that has it, and prints a line of JSON for each.

#include <iomanip>
#include <iostream>

#include "../timing.hpp"
#include "peer.hpp"

namespace {

bench::Data make_data(const std::string& workload, std::int64_t size) {
    std::int64_t count = workload == "heat" ? size * size : size;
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
