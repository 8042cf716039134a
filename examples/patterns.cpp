// The patterns that parallel programs are made of, each on a problem whose answer is known.

#include <numbers>

#include "support/program.hpp"

using vg::Array;

void solve(example::Program& program, int n) {
    const Array index = vg::arange(n);
    const Array x = (index + 0.5) / n;  // The middles of n strips from 0 to 1.
    const auto worst = [](const Array& error) { return vg::max(vg::abs(error)).item<double>(); };

    const Array y = 1 - 2 * x;
    vg::eval(x, y);
    const Array axpy = 2 * x + y;
    program.dump_glsl(axpy);
    program.check_at_most("AXPY, error of 2 x + (1 - 2 x)", worst(axpy - 1), 1e-6);

    const Array mapped = vg::square(vg::sin(x)) + vg::square(vg::cos(x));
    program.check_at_most("map, error of sin^2 + cos^2", worst(mapped - 1), 1e-6);

    // A map fuses into the reduction that reads it, and is never stored.
    const Array integral = vg::mean(4 / (1 + x * x));
    program.check_near("reduce, pi as an integral", integral.item<double>(), std::numbers::pi, 1e-4);

    const Array wide = index.astype(vg::int64);
    const Array squares = vg::cumsum(2 * wide + 1);
    program.check_at_most("scan, error of odd numbers summed to squares",
                          worst(squares - vg::square(wide + 1)), 0);

    const Array order = vg::random::Generator(1).permutation(n);
    const Array shuffled = x(order);
    program.check_at_most("gather, error of a shuffle undone", worst(shuffled(vg::argsort(order)) - x), 0);

    // Many elements land in each bin, and none is lost.
    const Array bins = vg::arange(7);
    const Array counts = vg::scatter_add(vg::zeros_like(bins), order % 7, 1);
    program.check_at_most("scatter, error of remainders counted", worst(counts - n / 7 - (bins < n % 7)), 0);
}

int main(int argc, char** argv) {
    int size = 1'000'000;
    example::Program program("patterns", "AXPY, map, reduce, scan, gather and scatter.",
                             example::Picture::no);
    program.option("--size", size, "Elements", 100);
    return program.run(argc, argv, [&] { solve(program, size); });
}
