// Prints the worst error of each function and of long sums on the default device, as Markdown tables.
//
//     VGPU_DEVICE=gl accuracy [rounds]
//
// Each round tries the edge cases and a fresh batch of random arguments.
#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <exception>
#include <random>
#include <vgpu/vgpu.hpp>

#include "harness/float_errors.hpp"

using namespace vgpu;
using namespace vgpu::test;

namespace {

constexpr int arguments_per_round = 50000;

std::vector<WorstError> worst_errors(DType type, int rounds) {
    std::vector<WorstError> worst(approximated_functions().size());
    for (int round = 0; round < rounds; ++round) {
        const std::vector<WorstError> errors =
            measure(approximated_functions(), draw_arguments(type, arguments_per_round, round));
        for (std::size_t k = 0; k < worst.size(); ++k) {
            if (errors[k].ulps > worst[k].ulps) worst[k] = errors[k];
        }
    }
    return worst;
}

/// Whether all functions are within their limits.
bool print_functions(int rounds) {
    const std::vector<FloatFunction>& functions = approximated_functions();
    const std::array columns{worst_errors(float32, rounds), worst_errors(float64, rounds)};
    fmt::print("Worst errors in ULP on {}, over {} random arguments and the edge cases:\n\n", machine().name,
               std::int64_t{rounds} * arguments_per_round);
    fmt::print("| Function | float32 | float64 |\n|---|---|---|\n");
    std::string faults;
    for (std::size_t k = 0; k < functions.size(); ++k) {
        const std::string_view name = ir::info(functions[k].op).name;
        fmt::print("| `{}` | {:.2f} | {:.2f} |\n", name, columns[0][k].ulps, columns[1][k].ulps);
        for (const std::vector<WorstError>& column : columns) {
            const WorstError& worst = column[k];
            if (worst.ulps <= functions[k].allowed_ulps) continue;
            faults += fmt::format("\n{} of {:.17g}, {:.17g} is {:.17g}, not {:.17g}", name, worst.x, worst.y,
                                  worst.result, worst.expected);
        }
    }
    fmt::print("{}\n", faults);
    return faults.empty();
}

/// The worst error of the sums along `axis` of a float32 matrix of numbers between 0 and 1.
double sum_error(std::int64_t rows, std::int64_t columns, int axis) {
    std::mt19937 random;
    std::vector<float> elements(rows * columns);
    Column expected(axis == 0 ? columns : rows);
    for (std::int64_t i = 0; i < rows * columns; ++i) {
        elements[i] = static_cast<float>(random()) * 0x1p-32F;
        expected[axis == 0 ? i % columns : i / columns] += elements[i];
    }
    const std::vector<float> sums = sum(array(elements, {rows, columns}), axis).to_vector<float>();
    Real worst = 0;
    for (std::size_t k = 0; k < sums.size(); ++k) {
        worst = std::max(worst, std::abs(sums[k] - expected[k]) / FloatFormat(float32).ulp(expected[k]));
    }
    return static_cast<double>(worst);
}

void print_sums() {
    fmt::print("| Sum of float32 | ULP |\n|---|---|\n");
    const std::array<std::array<int, 3>, 4> sums{
        {{1, 16000000, 1}, {4000, 4000, 1}, {4000, 4000, 0}, {4000000, 4, 0}}};
    for (const auto& [rows, columns, axis] : sums) {
        fmt::print("| {} x {}, axis {} | {:.2f} |\n", rows, columns, axis, sum_error(rows, columns, axis));
    }
}

}  // namespace

int main(int argc, char** argv) {
    const int rounds = argc == 2 ? std::atoi(argv[1]) : 4;
    if (argc > 2 || rounds < 1) {
        fmt::print(stderr, "usage: accuracy [rounds of {} arguments, at least 1]\n", arguments_per_round);
        return EXIT_FAILURE;
    }
    try {
        const bool within_limits = print_functions(rounds);
        print_sums();
        return within_limits ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::exception& error) {
        fmt::print(stderr, "accuracy: {}\n", error.what());
        return EXIT_FAILURE;
    }
}
