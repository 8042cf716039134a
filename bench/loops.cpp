#include "loops.hpp"

namespace bench {
namespace {

namespace vg = vgpu;
using vg::Array, vg::slice;

const auto whole = slice();

Array doubles(const vg::Shape& shape, int seed) { return pattern(shape, seed).astype(vg::float64); }
Array dominant(std::int64_t n) { return doubles({n, n}, 1) + n * vg::eye(n).astype(vg::float64); }

Solver gauss_seidel(std::int64_t n, std::int64_t /*steps*/) {
    return without_clock({doubles({n, n}, 0)}, [n](Arrays s) {
        Array& u = s[0];
        for (std::int64_t i = 1; i < n - 1; ++i) {
            for (std::int64_t j = 1; j < n - 1; ++j)
                u(i, j) = 0.25 * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1));
        }
        return s;
    });
}

Solver branches(std::int64_t n, std::int64_t /*steps*/) {
    return without_clock({doubles({n}, 0)}, [n](Arrays s) {
        Array& a = s[0];
        for (std::int64_t i = 1; i < n; ++i) {
            if (a(i) > 0.25) a(i) = 0.5 * a(i - 1);
        }
        return s;
    });
}

Solver lu_by_dots(std::int64_t n, std::int64_t /*steps*/) {
    return without_clock({dominant(n)}, [n](Arrays s) {
        Array& a = s[0];
        for (std::int64_t i = 0; i < n; ++i) {
            for (std::int64_t j = 0; j < i; ++j) {
                a(i, j) -= dot(a(i, slice(0, j)), a(slice(0, j), j));
                a(i, j) /= a(j, j);
            }
            for (std::int64_t j = i; j < n; ++j) a(i, j) -= dot(a(i, slice(0, i)), a(slice(0, i), j));
        }
        return s;
    });
}

Solver substitution(std::int64_t n, std::int64_t /*steps*/) {
    const Array lower = dominant(n);
    vg::eval(lower);
    return without_clock({doubles({n}, 2)}, [n, lower](const Arrays& s) {
        Array x = vg::zeros_like(s[0]);
        for (std::int64_t i = 0; i < n; ++i)
            x(i) = (n * s[0](i) - dot(lower(i, slice(0, i)), x(slice(0, i)))) / lower(i, i);
        return Arrays{x};
    });
}

Solver column_filter(std::int64_t n, std::int64_t /*steps*/) {
    return without_clock({doubles({n, n}, 0)}, [n](const Arrays& s) {
        const Array& x = s[0];
        Array y = vg::zeros_like(x);
        for (std::int64_t j = 2; j < n; ++j)
            y(whole, j) =
                0.3 * x(whole, j) + 0.2 * x(whole, j - 1) + 0.6 * y(whole, j - 1) - 0.1 * y(whole, j - 2);
        return Arrays{y};
    });
}

Solver masked_map(std::int64_t n, std::int64_t /*steps*/) {
    return without_clock({doubles({n, n}, 0)}, [](const Arrays& s) {
        const Array c = 0.4 * s[0];
        Array z = vg::zeros_like(c);
        for (int step = 0; step < 40; ++step) {
            const Array m = abs(z) < 2;
            z(m) = z(m) * z(m) + c(m);
        }
        return Arrays{z};
    });
}

constexpr double coupling = 0.4;

/// Solves (1 + 2r) x[i] - r x[i - 1] - r x[i + 1] = d[i] down each column.
Array thomas_by_iterate(const Array& d) {
    const std::int64_t n = d.shape()[0];
    Array c = vg::zeros_like(d);
    Array x = d;
    c(0) = -coupling / (1 + 2 * coupling);
    x(0) = d(0) / (1 + 2 * coupling);
    std::tie(c, x) = vg::iterate_indexed(
        n - 1,
        [&](const Array& t, Array upper, Array right) {
            const Array pivot = 1 + 2 * coupling + coupling * upper(t);
            upper(t + 1) = -coupling / pivot;
            right(t + 1) = (d(t + 1) + coupling * right(t)) / pivot;
            return std::tuple{upper, right};
        },
        c, x);
    return vg::iterate_indexed(
        n - 1,
        [&](const Array& t, Array now) {
            now(n - 2 - t) = now(n - 2 - t) - c(n - 2 - t) * now(n - 1 - t);
            return now;
        },
        x);
}

Array thomas_by_for(const Array& d) {
    const std::int64_t n = d.shape()[0];
    Array c = vg::zeros_like(d);
    Array x = d;
    c(0) = -coupling / (1 + 2 * coupling);
    x(0) = d(0) / (1 + 2 * coupling);
    for (std::int64_t i = 1; i < n; ++i) {
        const Array pivot = 1 + 2 * coupling + coupling * c(i - 1);
        c(i) = -coupling / pivot;
        x(i) = (d(i) + coupling * x(i - 1)) / pivot;
    }
    for (std::int64_t i = n - 2; i >= 0; --i) x(i) = x(i) - c(i) * x(i + 1);
    return x;
}

/// Diffusion, implicit along each axis in turn.
auto alternating_directions(Array (*thomas)(const Array&)) {
    return [thomas](std::int64_t n, std::int64_t /*steps*/) {
        return without_clock({pattern({n, n}, 0)}, [thomas](Arrays s) {
            for (int axis = 0; axis < 2; ++axis)
                s[0] = transpose(thomas(s[0] + coupling * (roll(s[0], 1, 1) + roll(s[0], -1, 1) - 2 * s[0])));
            return s;
        });
    };
}

/// A misfit after many steps of diffusion, and its gradient with respect to the conductivity.
auto diffusion_gradient(std::int64_t steps, bool only_value) {
    return [=](std::int64_t n, std::int64_t /*calls*/) {
        const Array start = pattern({n, n}, 1);
        vg::eval(start);
        const auto misfit = [=](const Array& k) {
            const auto step = [&](const Array& u) {
                return u + k * (roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + roll(u, -1, 1) - 4 * u);
            };
            return sum(square(vg::iterate(steps, step, start)));
        };
        return without_clock({0.002 + 0.001 * pattern({n, n}, 0)}, [=](const Arrays& s) {
            return Arrays{only_value ? misfit(s[0]) : vg::value_and_grad(misfit, s[0]).second};
        });
    };
}

/// A leapfrog step of a few bodies, which keeps their least and greatest energy.
Solver orbit(std::int64_t n, std::int64_t /*steps*/) {
    return without_clock(
        {4 * pattern({n, 3}, 0), 0.1 * pattern({n, 3}, 1), vg::zeros({}), vg::zeros({})},
        [n](const Arrays& s) {
            const Array x = s[0] + 0.001 * s[1];
            const Array apart = x(vg::newaxis) - x(whole, vg::newaxis);
            const Array nearness = 1 / sqrt(sum(apart * apart, 2) + 0.5);
            const Array v =
                s[1] + 0.001 / static_cast<double>(n) *
                           sum(apart * (nearness * nearness * nearness)(vg::ellipsis, vg::newaxis), 1);
            const Array energy = 0.5 * sum(v * v) - 0.5 / static_cast<double>(n) * sum(nearness);
            return Arrays{x, v, minimum(s[2], energy), maximum(s[3], -energy)};
        });
}

/// Lid-driven flow by vorticity and stream function, with an inner loop for the latter and a step from the
/// speed.
Solver cavity(std::int64_t n, std::int64_t /*steps*/) {
    return without_clock({vg::zeros({n, n}), vg::zeros({n, n})}, [](const Arrays& s) {
        const auto in = slice(1, -1);
        const auto lo = slice(0, -2);
        const auto hi = slice(2, {});
        const auto around = [&](const Array& a) { return a(lo, in) + a(hi, in) + a(in, lo) + a(in, hi); };
        Array w = s[1];
        const Array psi = vg::iterate(
            10,
            [&](Array p) {
                p(in, in) = 0.25 * (around(p) + w(in, in));
                return p;
            },
            s[0]);
        w(0) = -2 * psi(1);
        w(-1) = -2 * psi(-2) - 2;
        w(whole, 0) = -2 * psi(whole, 1);
        w(whole, -1) = -2 * psi(whole, -2);
        const Array u = 0.5 * (psi(hi, in) - psi(lo, in));
        const Array v = 0.5 * (psi(in, lo) - psi(in, hi));
        const Array dt = 0.2 / (1 + max(abs(u) + abs(v)));
        w(in, in) += dt * (around(w) - 4 * w(in, in) -
                           0.5 * (u * (w(in, hi) - w(in, lo)) + v * (w(hi, in) - w(lo, in))));
        return Arrays{psi, w};
    });
}

}  // namespace

const std::map<std::string, std::function<Solver(std::int64_t, std::int64_t)>>& loops() {
    static const std::map<std::string, std::function<Solver(std::int64_t, std::int64_t)>> by_name{
        {"gauss_seidel", gauss_seidel},
        {"branches", branches},
        {"lu_by_dots", lu_by_dots},
        {"substitution", substitution},
        {"column_filter", column_filter},
        {"masked_map", masked_map},
        {"adi", alternating_directions(thomas_by_iterate)},
        {"adi_for", alternating_directions(thomas_by_for)},
        {"gradient", diffusion_gradient(500, false)},
        {"long_gradient", diffusion_gradient(2000, false)},
        {"long_misfit", diffusion_gradient(2000, true)},
        {"orbit", orbit},
        {"cavity", cavity},
    };
    return by_name;
}

}  // namespace bench
