#include "workloads.hpp"

namespace bench {
namespace {

namespace vg = vgpu;
using vg::Array, vg::Shape, vg::slice;
using Shapes = std::vector<Shape>;

const auto in = slice(1, -1);
const auto lo = slice(0, -2);
const auto hi = slice(2, {});

/// `count` inputs with `rank` axes of the workload's size.
auto cubes(int count, int rank) {
    return [=](std::int64_t n) { return Shapes(count, std::vector(rank, n)); };
}

Array von_mises(const Arrays& s) { return sqrt(s[0] * s[0] + s[1] * s[1] - s[0] * s[1] + 3 * s[2] * s[2]); }

Array laplacian(const Array& u) { return u(in, lo) + u(in, hi) + u(lo, in) + u(hi, in) - 4 * u(in, in); }

Array periodic_laplacian(const Array& u) {
    return roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + roll(u, -1, 1) - 4 * u;
}

Arrays heat(Arrays s) {
    Array& u = s[0];
    const Array c = u(in, in);
    u(in, in) = c + 0.2 * (u(in, lo) + u(in, hi) + u(lo, in) + u(hi, in) - 4 * c);
    return s;
}

Arrays heat3d(Arrays s) {
    Array& u = s[0];
    const Array c = u(in, in, in);
    u(in, in, in) = c + 0.1 * (u(in, in, lo) + u(in, in, hi) + u(in, lo, in) + u(in, hi, in) + u(lo, in, in) +
                               u(hi, in, in) - 6 * c);
    return s;
}

Arrays wave(Arrays s) {
    Array next = s[0];
    next(in, in) = 2 * s[0](in, in) - s[1](in, in) + 0.25 * laplacian(s[0]);
    return {next, s[0]};
}

Arrays gray_scott(Arrays s) {
    const Array& u = s[0];
    const Array& v = s[1];
    const Array reaction = 0.2 * u * v * v;
    return {u + 0.16 * periodic_laplacian(u) - reaction + 0.035 * (1 - u),
            v + 0.08 * periodic_laplacian(v) + reaction - 0.1 * v};
}

Arrays swarm(Arrays s) {
    const Array w = s[1] - 0.015 * sin(s[0]) / (2 - cos(s[0]) * cos(s[0]));
    return {s[0] + 0.015 * w, w};
}

Arrays double_pendulum(Arrays s) {
    const Array w = s[2] - 0.015 * (2 * sin(s[0]) + sin(s[1])) / (2 - pow(cos(s[0] - s[1]), 2));
    return {s[0] + 0.015 * w, w};
}

/// One step of gradient descent for a 784-64-10 network, on soft labels.
Arrays mlp(Arrays s) {
    const auto loss = [&](const Arrays& p) {
        const Array hidden = relu(matmul(s[0] - 0.6, p[0]) * 0.1 + p[1]);
        return -mean(s[1] * log_softmax(matmul(hidden, p[2]) * 0.1 + p[3], -1));
    };
    Arrays p(s.begin() + 2, s.end());
    const auto [value, grads] = vg::value_and_grad(loss, p);
    for (std::size_t k = 0; k < p.size(); ++k) p[k] -= 100 * grads[k];
    return p;
}

/// One iteration of conjugate gradients for Poisson's equation.
Arrays conjugate_gradients(Arrays s) {
    const Array& r = s[1];
    const Array& p = s[2];
    const Array q = -laplacian(pad(p, 1));
    const Array old_norm = sum(r * r);
    const Array alpha = old_norm / sum(p * q);
    const Array next = r - alpha * q;
    return {s[0] + alpha * p, next, next + sum(next * next) / old_norm * p};
}

/// One step of all-pairs gravity: three coordinates, and then three velocities.
Arrays nbody(Arrays s) {
    Arrays d;
    for (int k = 0; k < 3; ++k) d.push_back(s[k](vg::newaxis, slice()) - s[k](slice(), vg::newaxis));
    const Array square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 0.01;
    const Array pull = 1 / (square * sqrt(square));
    for (int k = 0; k < 3; ++k) {
        s[k + 3] += 1e-4 * sum(d[k] * pull, 1);
        s[k] += 0.1 * s[k + 3];
    }
    return s;
}

}  // namespace

const std::map<std::string, Workload>& workloads() {
    const auto rows = [](std::int64_t n) { return Shapes{{n, 1024}}; };
    const auto thin = [](std::int64_t n) { return Shapes{{n, 4}}; };
    const auto image = [](std::int64_t n) { return Shapes{{n, n}, {5, 5}}; };
    const auto matrix_and_vector = [](std::int64_t n) { return Shapes{{n, n}, {n}}; };
    const auto network = [](std::int64_t n) {
        return Shapes{{n, 784}, {n, 10}, {784, 64}, {64}, {64, 10}, {10}};
    };
    static const std::map<std::string, Workload> all{
        {"mises", {cubes(3, 1), [](const Arrays& s) { return Arrays{von_mises(s)}; }}},
        {"peak", {cubes(3, 1), [](const Arrays& s) { return Arrays{max(von_mises(s))}; }}},
        {"difference",
         {cubes(1, 1), [](const Arrays& s) { return Arrays{s[0](slice(1, {})) - s[0](slice(0, -1))}; }}},
        {"sum", {cubes(1, 1), [](const Arrays& s) { return Arrays{sum(s[0])}; }}},
        {"column_sums", {cubes(1, 2), [](const Arrays& s) { return Arrays{sum(s[0], 0)}; }}},
        {"short_row_sums", {thin, [](const Arrays& s) { return Arrays{sum(s[0], 1)}; }}},
        {"transpose", {cubes(1, 2), [](const Arrays& s) { return Arrays{transpose(s[0])}; }}},
        {"softmax", {rows, [](const Arrays& s) { return Arrays{softmax(s[0], -1)}; }}},
        {"matmul", {cubes(2, 2), [](const Arrays& s) { return Arrays{matmul(s[0], s[1])}; }}},
        {"matmul64",
         {cubes(2, 2),
          [](const Arrays& s) {
              return Arrays{matmul(s[0].astype(vg::float64), s[1].astype(vg::float64))};
          }}},
        {"matvec", {matrix_and_vector, [](const Arrays& s) { return Arrays{matmul(s[0], s[1])}; }}},
        {"vecmat", {matrix_and_vector, [](const Arrays& s) { return Arrays{matmul(s[1], s[0])}; }}},
        {"correlate",
         {image, [](const Arrays& s) { return Arrays{correlate2d(s[0], s[1], vg::Convolve::valid)}; }}},
        {"cumsum", {cubes(1, 1), [](const Arrays& s) { return Arrays{cumsum(s[0], 0)}; }}},
        {"sort", {cubes(1, 1), [](const Arrays& s) { return Arrays{sort(s[0])}; }}},
        {"double_pendulum", {cubes(3, 1), double_pendulum}},
        {"mlp", {network, mlp}},
        {"cg", {cubes(3, 2), conjugate_gradients}},
        {"nbody", {cubes(6, 1), nbody}},
        {"heat", {cubes(1, 2), heat}},
        {"heat3d", {cubes(1, 3), heat3d}},
        {"wave", {cubes(2, 2), wave}},
        {"gray_scott", {cubes(2, 2), gray_scott}},
        {"swarm", {cubes(2, 1), swarm}},
    };
    return all;
}

}  // namespace bench
