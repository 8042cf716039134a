// Whole programs, as a NumPy user would write them. solvers.py has them for the peers.

#include "solvers.hpp"

#include <array>
#include <cmath>

#include "lattice.hpp"
#include "unstructured.hpp"

namespace bench {
namespace {

namespace vg = vgpu;
using vg::Array, vg::Shape, vg::slice;

const auto all = slice();
const auto inner = slice(1, -1);
const auto before = slice(0, -2);
const auto after = slice(2, {});
const auto later = slice(1, {});
const auto earlier = slice(0, -1);

Array cylinder(std::int64_t rows, std::int64_t columns) {
    const Array y = vg::arange(rows)(all, vg::newaxis) - rows / 2;
    const Array x = vg::arange(columns) - columns / 4;
    return x * x + y * y < rows * rows / 81;
}

template <class Number>
Array by_direction(const std::array<Number, 9>& numbers) {
    return vg::reshape(vg::array(std::vector<float>(numbers.begin(), numbers.end())), {9, 1, 1});
}

/// Flow past a cylinder, with the nine populations in one array.
Solver lattice_boltzmann(std::int64_t n, std::int64_t /*steps*/) {
    const Array cx = by_direction(east);
    const Array cy = by_direction(north);
    const Array w = by_direction(weight);
    const Array back = vg::array(std::vector(opposite.begin(), opposite.end()));
    const Array solid = cylinder(n, 2 * n);
    const auto equilibria = [=](const Array& rho, const Array& ux, const Array& uy) {
        const Array along = 3 * (cx * ux + cy * uy);
        return w * rho * (1 + along + 0.5 * along * along - 1.5 * (ux * ux + uy * uy));
    };
    const Array inlet =
        equilibria(vg::ones({n, 1}), vg::full({n, 1}, inflow), vg::zeros({n, 1}))(all, all, 0);
    const Array start =
        equilibria(1 + 0.01 * pattern({n, 2 * n}, 0), vg::full({n, 2 * n}, inflow), vg::zeros({n, 2 * n}));
    vg::eval(solid, inlet);
    return without_clock({start}, [=](Arrays s) {
        Array& f = s[0];
        const Array rho = sum(f, 0);
        const Array collided =
            f - relaxation * (f - equilibria(rho, sum(f * cx, 0) / rho, sum(f * cy, 0) / rho));
        const Array bounced = where(solid, f(back), collided);
        for (int k = 0; k < 9; ++k) f(k) = roll(bounced(k), {north[k], east[k]}, {0, 1});
        f(all, all, 0) = inlet;
        f(all, all, -1) = f(all, all, -2);
        return s;
    });
}

/// The same with a grid for each population.
Solver lattice_boltzmann_grids(std::int64_t n, std::int64_t /*steps*/) {
    const Array solid = cylinder(n, 2 * n);
    vg::eval(solid);
    Arrays start;
    for (int k = 0; k < 9; ++k)
        start.push_back(equilibrium(k, 1 + 0.01 * pattern({n, 2 * n}, 0), inflow, 0.0F));
    return without_clock(start, [=](const Arrays& f) {
        const Array rho = f[0] + f[1] + f[2] + f[3] + f[4] + f[5] + f[6] + f[7] + f[8];
        const Array ux = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) / rho;
        const Array uy = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) / rho;
        Arrays next;
        for (int k = 0; k < 9; ++k) {
            const Array bounced =
                where(solid, f[opposite[k]], f[k] - relaxation * (f[k] - equilibrium(k, rho, ux, uy)));
            Array& moved = next.emplace_back(roll(bounced, {north[k], east[k]}, {0, 1}));
            moved(all, 0) = equilibrium(k, 1.0F, inflow, 0.0F);
            moved(all, -1) = moved(all, -2);
        }
        return next;
    });
}

constexpr double gravity = 9.81;

/// The difference of Rusanov's fluxes along the last axis, from depths and two momenta that are padded by
/// two.
Arrays flux_differences(const Arrays& padded) {
    Arrays left;
    Arrays right;
    for (const Array& q : padded) {
        const Array jump = q(all, later) - q(all, earlier);
        const Array a = jump(all, earlier);
        const Array b = jump(all, later);
        const Array slope = where(a * b > 0, where(abs(a) < abs(b), a, b), 0);
        left.push_back((q(all, inner) + 0.5 * slope)(all, earlier));
        right.push_back((q(all, inner) - 0.5 * slope)(all, later));
    }
    const auto flux = [](const Arrays& q, const Array& u) {
        return Arrays{q[1], q[1] * u + 0.5 * gravity * q[0] * q[0], q[2] * u};
    };
    const Array u_left = left[1] / left[0];
    const Array u_right = right[1] / right[0];
    const Array speed =
        maximum(abs(u_left) + sqrt(gravity * left[0]), abs(u_right) + sqrt(gravity * right[0]));
    const Arrays from_left = flux(left, u_left);
    const Arrays from_right = flux(right, u_right);
    Arrays differences;
    for (int k = 0; k < 3; ++k) {
        const Array face = 0.5 * (from_left[k] + from_right[k] - speed * (right[k] - left[k]));
        differences.push_back(face(all, later) - face(all, earlier));
    }
    return differences;
}

Solver shallow_water(std::int64_t n, std::int64_t /*steps*/) {
    return without_clock(
        {1 + 0.1 * pattern({n, n}, 0), vg::zeros({n, n}), vg::zeros({n, n})}, [](const Arrays& s) {
            const Array dt = 0.2 / max(maximum(abs(s[1]), abs(s[2])) / s[0] + sqrt(gravity * s[0]));
            Arrays rows;
            Arrays columns;
            for (const Array& q : s) {
                const Array padded = pad(q, 2, vg::Pad::edge);
                rows.push_back(padded(slice(2, -2)));
                columns.push_back(transpose(padded(all, slice(2, -2))));
            }
            const Arrays x = flux_differences(rows);
            const Arrays y = flux_differences({columns[0], columns[2], columns[1]});
            return Arrays{s[0] - dt * (x[0] + transpose(y[0])), s[1] - dt * (x[1] + transpose(y[2])),
                          s[2] - dt * (x[2] + transpose(y[1]))};
        });
}

Array around(const Array& u) {
    return roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + roll(u, -1, 1) - 4 * u;
}
Array across(const Array& u, int axis) { return 0.5 * (roll(u, -1, axis) - roll(u, 1, axis)); }

Solver by_runge_kutta(std::int64_t n, double dt, const std::function<Array(const Array&)>& rate) {
    return without_clock({pattern({n, n}, 0)}, [=](const Arrays& s) {
        const Array& u = s[0];
        const Array k1 = rate(u);
        const Array k2 = rate(u + dt / 2 * k1);
        const Array k3 = rate(u + dt / 2 * k2);
        return Arrays{u + dt / 6 * (k1 + 2 * k2 + 2 * k3 + rate(u + dt * k3))};
    });
}

Solver burgers(std::int64_t n, std::int64_t /*steps*/) {
    return by_runge_kutta(n, 0.2,
                          [](const Array& u) { return 0.5 * around(u) - u * (across(u, 0) + across(u, 1)); });
}

Solver kuramoto_sivashinsky(std::int64_t n, std::int64_t /*steps*/) {
    return by_runge_kutta(n, 0.01, [](const Array& u) {
        const Array curvature = around(u);
        const Array dx = across(u, 1);
        const Array dy = across(u, 0);
        return -curvature - around(curvature) - 0.5 * (dx * dx + dy * dy);
    });
}

/// Eighth order in space, with a source and a line of receivers.
Solver acoustic(std::int64_t n, std::int64_t steps) {
    const Array velocity = 0.08 + 0.02 * pattern({n, n, n}, 0);
    const Array wavelet = sin(0.3 * vg::arange(steps).astype(vg::float32));
    std::vector<int> line;
    for (int k = 4; k < n - 4; k += 4) line.push_back(k);
    const Array receivers = vg::array(line);
    vg::eval(velocity, wavelet);
    const auto step = [=](const Array& traced, std::int64_t plain, Arrays s) {
        constexpr std::array weights{-205 / 72.0, 8 / 5.0, -1 / 5.0, 8 / 315.0, -1 / 560.0};
        const Array& u = s[0];
        const auto by = [&](int shift) { return slice(4 + shift, n - 4 + shift); };
        const auto c = by(0);
        Array curvature = 3 * weights[0] * u(c, c, c);
        for (int k = 1; k <= 4; ++k)
            curvature += weights[k] * (u(by(k), c, c) + u(by(-k), c, c) + u(c, by(k), c) + u(c, by(-k), c) +
                                       u(c, c, by(k)) + u(c, c, by(-k)));
        Array next = s[1];
        next(c, c, c) = 2 * u(c, c, c) - s[1](c, c, c) + velocity(c, c, c) * curvature;
        next(n / 2, n / 2, n / 2) += plain < 0 ? wavelet(traced) : wavelet(plain);
        (plain < 0 ? s[2](traced) : s[2](plain)) = next(8, n / 2, receivers);
        return Arrays{next, u, s[2]};
    };
    return {{0.1 * pattern({n, n, n}, 1), 0.1 * pattern({n, n, n}, 1), vg::zeros({steps, receivers.size()})},
            step};
}

/// On a Yee grid, within a conductor.
Solver maxwell(std::int64_t n, std::int64_t /*steps*/) {
    const std::vector<Shape> shapes{{n, n + 1, n + 1}, {n + 1, n, n + 1}, {n + 1, n + 1, n},
                                    {n + 1, n, n},     {n, n + 1, n},     {n, n, n + 1}};
    Arrays start;
    for (const Shape& shape : shapes) start.push_back(pattern(shape, static_cast<int>(start.size())));
    return without_clock(start, [](Arrays s) {
        const auto dx = [](const Array& a) { return a(later) - a(earlier); };
        const auto dy = [](const Array& a) { return a(all, later) - a(all, earlier); };
        const auto dz = [](const Array& a) { return a(all, all, later) - a(all, all, earlier); };
        s[3] -= 0.5 * (dy(s[2]) - dz(s[1]));
        s[4] -= 0.5 * (dz(s[0]) - dx(s[2]));
        s[5] -= 0.5 * (dx(s[1]) - dy(s[0]));
        s[0](all, inner, inner) += 0.5 * (dy(s[5])(all, all, inner) - dz(s[4])(all, inner));
        s[1](inner, all, inner) += 0.5 * (dz(s[3])(inner) - dx(s[5])(all, all, inner));
        s[2](inner, inner, all) += 0.5 * (dx(s[4])(all, inner) - dy(s[3])(inner));
        return s;
    });
}

using Smoother = std::function<void(Array& u, const Array& f)>;

Array neighbours(const Array& u) {
    return u(inner, before) + u(inner, after) + u(before, inner) + u(after, inner);
}

void jacobi(Array& u, const Array& f) {
    u(inner, inner) = 0.2 * u(inner, inner) + 0.2 * (neighbours(u) + f(inner, inner));
}

void red_black(Array& u, const Array& f) {
    const std::int64_t n = u.shape()[0];
    const auto every_other = [&](int first, int shift) { return slice(first + shift, n - 1 + shift, 2); };
    for (const auto& [i, j] : {std::pair{1, 1}, {2, 2}, {1, 2}, {2, 1}}) {
        const auto rows = every_other(i, 0);
        const auto columns = every_other(j, 0);
        u(rows, columns) =
            0.25 * (u(every_other(i, -1), columns) + u(every_other(i, 1), columns) +
                    u(rows, every_other(j, -1)) + u(rows, every_other(j, 1)) + f(rows, columns));
    }
}

Array v_cycle(Array u, const Array& f, const Smoother& smooth) {
    const std::int64_t n = u.shape()[0];
    for (int sweep = 0; sweep < 2; ++sweep) smooth(u, f);
    if (n <= 3) return u;
    Array r = vg::zeros({n, n});
    r(inner, inner) = f(inner, inner) + neighbours(u) - 4 * u(inner, inner);
    const auto even = slice({}, {}, 2);
    const auto odd = slice(1, {}, 2);
    const auto middle = slice(2, -2, 2);
    const auto low = slice(1, -3, 2);
    const auto high = slice(3, -1, 2);
    Array coarse = vg::zeros({n / 2 + 1, n / 2 + 1});
    coarse(inner, inner) =
        2 * r(middle, middle) + 0.5 * (r(low, middle) + r(high, middle) + r(middle, low) + r(middle, high));
    const Array e = v_cycle(vg::zeros(coarse.shape()), coarse, smooth);
    u(even, even) += e;
    u(odd, even) += 0.5 * (e(earlier) + e(later));
    u(even, odd) += 0.5 * (e(all, earlier) + e(all, later));
    u(odd, odd) += 0.25 * (e(earlier, earlier) + e(earlier, later) + e(later, earlier) + e(later, later));
    for (int sweep = 0; sweep < 2; ++sweep) smooth(u, f);
    return u;
}

auto multigrid(const Smoother& smooth) {
    return [=](std::int64_t n, std::int64_t /*steps*/) {
        const Array f = pattern({n, n}, 0);
        vg::eval(f);
        return without_clock({vg::zeros({n, n})},
                             [=](const Arrays& s) { return Arrays{v_cycle(s[0], f, smooth)}; });
    };
}

Solver ising(std::int64_t n, std::int64_t /*steps*/) {
    const Array is_black = (vg::arange(n)(all, vg::newaxis) + vg::arange(n)) % 2 == 0;
    vg::eval(is_black);
    const auto rng = std::make_shared<vg::random::Generator>(1);
    return without_clock({where(pattern({n, n}, 0) > 0, 1, -1).astype(vg::int8)}, [=](Arrays s) {
        Array& spin = s[0];
        for (const bool black : {true, false}) {
            const Array field = roll(spin, 1, 0) + roll(spin, -1, 0) + roll(spin, 1, 1) + roll(spin, -1, 1);
            const Array flips = rng->uniform({n, n}) < exp(-0.88 * (spin * field).astype(vg::float32));
            spin = where(flips & (is_black == black), -spin, spin);
        }
        return s;
    });
}

/// The paths of a price, and their running sums.
Solver option(std::int64_t n, std::int64_t /*steps*/) {
    const auto rng = std::make_shared<vg::random::Generator>(1);
    return without_clock({vg::ones({n}), vg::zeros({n})}, [=](const Arrays& s) {
        const Array price = s[0] * exp(-5e-7 + 1e-3 * rng->normal({n}));
        return Arrays{price, s[1] + price};
    });
}

}  // namespace

Array pattern(const Shape& shape, int seed) {
    const Array counter = vg::reshape(vg::arange(vg::zeros(shape).size()), shape);
    return ((counter % 1021 * (37 + 2 * seed) + counter % 7) % 101).astype(vg::float32) / 50 - 1;
}

Solver without_clock(Arrays state, const std::function<Arrays(Arrays)>& step) {
    return {std::move(state),
            [step](const Array& /*traced*/, std::int64_t /*plain*/, Arrays s) { return step(std::move(s)); }};
}

const std::map<std::string, std::function<Solver(std::int64_t, std::int64_t)>>& solvers() {
    static const std::map<std::string, std::function<Solver(std::int64_t, std::int64_t)>> by_name{
        {"lbm", lattice_boltzmann},
        {"lbm_grids", lattice_boltzmann_grids},
        {"shallow_water", shallow_water},
        {"burgers", burgers},
        {"kuramoto", kuramoto_sivashinsky},
        {"acoustic", acoustic},
        {"maxwell", maxwell},
        {"multigrid", multigrid(jacobi)},
        {"multigrid_red_black", multigrid(red_black)},
        {"ising", ising},
        {"option", option},
        {"kmeans", k_means},
        {"assembly", assembly},
        {"cg_scatter", cg_by_scatter},
        {"cg_padded", cg_by_padded_rows},
        {"particles", particles},
        {"frame", frame},
    };
    return by_name;
}

}  // namespace bench
