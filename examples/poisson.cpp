// Solves Poisson's equation by conjugate gradients, first with a stencil and then with a sparse matrix.
// The step lengths are arrays like any other, so they stay on the device and no iteration waits for the host.

#include <functional>

#include "support/program.hpp"

using vg::Array, vg::slice, vg::newaxis;

/// Multiplies a grid of unknowns by a symmetric, positive definite matrix.
using Operator = std::function<Array(const Array&)>;

vg::Iterated<Array> conjugate_gradients(const Operator& times, const Array& b) {
    const auto step = [&](Array x, Array residual, Array direction, Array error) {
        constexpr double tiny = 1e-37;  // An exact solution would give 0 / 0.
        const Array product = times(direction);
        const Array length = error / (vg::sum(direction * product) + tiny);
        residual -= length * product;
        const Array new_error = vg::sum(residual * residual);
        return std::tuple{x + length * direction, residual, residual + new_error / (error + tiny) * direction,
                          new_error};
    };
    const Array first_error = vg::sum(b * b);
    vg::eval(b, first_error);
    const auto done = [&](Array /*x*/, Array /*residual*/, Array /*direction*/, Array error) {
        return error < 1e-10 * first_error;
    };
    const auto run =
        vg::iterate_until(20 * b.shape()[0], 20, step, done, vg::zeros_like(b), b, b, first_error);
    return {std::get<0>(run.state), run.steps, run.converged};
}

/// The negative Laplacian, with zeros around the grid.
Array stencil(const Array& u) {
    const auto in = slice(1, -1), lo = slice(0, -2), hi = slice(2, {});
    const Array p = vg::pad(u, 1);
    return 4 * u - p(in, lo) - p(in, hi) - p(lo, in) - p(hi, in);
}

/// The same, as a matrix with five columns and values in each row. A mesh of any form fits this layout.
Operator sparse_matrix(int n) {
    const Array point = vg::arange(n * n)(slice(), newaxis);
    const Array row = vg::floor_divide(point, n) + vg::array({0, 0, 0, -1, 1});
    const Array column = point % n + vg::array({0, -1, 1, 0, 0});
    const Array exists = (row >= 0) & (row < n) & (column >= 0) & (column < n);
    const Array columns = vg::where(exists, row * n + column, 0);
    const Array values = exists * vg::array({4.f, -1.f, -1.f, -1.f, -1.f});
    vg::eval(columns, values);
    return [=](const Array& u) { return vg::reshape(vg::sum(values * vg::take(u, columns), 1), u.shape()); };
}

void solve(example::Program& program, int n) {
    // The stencil is exact for a product of cubics, so whatever error remains is the solver's.
    const double h = 1.0 / (n + 1);
    const Array x = vg::arange(1, n + 1) * h, y = x(slice(), newaxis);
    const Array along_x = x * (1 - x) * (1 - 2 * x), along_y = y * (1 - y * y);
    const Array exact = along_x * along_y;
    const Array source = h * h * ((6 - 12 * x) * along_y + 6 * y * along_x);
    vg::eval(source);
    program.dump_glsl(stencil(source));

    program.check_at_least("size of the source", vg::norm(source).item<double>(), 0.1 * h);

    const auto solve_with = [&](const char* name, const Operator& times) {
        const auto [u, steps, converged] = conjugate_gradients(times, source);
        if (!converged) example::refuse("{}: no convergence in {} iterations", name, steps);
        const Array error = vg::norm(u - exact) / vg::norm(exact);
        program.check_at_most(fmt::format("{}, relative error after {} iterations", name, steps),
                              error.item<double>(), 1e-3);
        return u;
    };
    solve_with("stencil", stencil);
    program.save_picture(solve_with("sparse matrix", sparse_matrix(n)), {.colormap = vg::Colormap::coolwarm});
}

int main(int argc, char** argv) {
    int size = 256;
    example::Program program("poisson", "Solves Poisson's equation by conjugate gradients.");
    program.option("--size", size, "Unknowns along each side", 2);
    return program.run(argc, argv, [&] { solve(program, size); });
}
