// Measures vgpu's own host time, and prints it as JSON with the name of the device.

#include <iostream>
#include <random>
#include <vgpu/vgpu.hpp>

#include "timing.hpp"

namespace {

namespace vg = vgpu;
using vg::Array;

constexpr int operations = 10;

Array ten_operations(const Array& a, const Array& b) { return sqrt(a * a + b * b - a * b + 3 * b * b) + a; }

/// A graph of about so many nodes in no pattern. It is wide, since a deep one would evaluate by itself.
std::vector<Array> irregular_graph(int nodes, const Array& a, const Array& b) {
    constexpr int chain = 50;
    std::minstd_rand dice(nodes);
    std::vector<Array> pieces;
    for (int piece = 0; piece < nodes / chain; ++piece) {
        Array x = a * piece;
        for (int k = 2; k < chain; ++k) x = dice() % 2 == 0 ? x * b : maximum(x, dice() % 2 == 0 ? a : b);
        pieces.push_back(x);
    }
    return pieces;
}

/// What the report says after the name of a device.
std::string description_of(const std::string& device) {
    const std::string report = vg::report();
    const std::size_t start = report.find('\n' + device + ": ") + device.size() + 3;
    return report.substr(start, report.find('\n', start) - start);
}

}  // namespace

int main() try {
    const std::string device = vg::default_device();
    const std::string description = description_of(device);
    // On the CPU, with one element, the kernel takes no time to speak of and no driver's time counts.
    vg::set_default_device("cpu");
    const Array a = vg::array({1.F});
    const Array b = vg::array({2.F});
    const double record = bench::median_seconds([&] { ten_operations(a, b); }, [] {});
    const double evaluate = bench::median_seconds([&] { vg::eval(ten_operations(a, b)); }, [] {});
    std::cout << R"({"device": ")" << device << R"(", "description": ")" << description << R"(", "record": )"
              << record / operations << R"(, "evaluate": )" << evaluate - record << R"(, "plan": {)";
    for (const int nodes : {1000, 10'000, 100'000}) {
        const std::vector<Array> graph = irregular_graph(nodes, a, b);
        std::cout << (nodes == 1000 ? "\"" : ", \"") << nodes
                  << "\": " << bench::seconds_of([&] { vg::eval(graph); });
    }
    std::cout << "}}\n";
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
