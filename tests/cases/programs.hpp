#pragma once

#include "support.hpp"

/// One explicit step of diffusion with a fixed border.
inline void heat_step(Array& u) {
    const auto in = slice(1, -1);
    const auto lo = slice(0, -2);
    const auto hi = slice(2, {});
    const Array c = u(in, in);
    u(in, in) = c + 0.2 * (u(in, lo) + u(in, hi) + u(lo, in) + u(hi, in) - 4 * c);
}

inline Array hot_plate() {
    Array u = vg::zeros({64, 64});
    u(slice(16, 48), slice(16, 48)) = 100;
    return u;
}

struct PlaneStress {
    explicit PlaneStress(int side) {
        const Array x = vg::linspace(-1, 1, side);
        const auto [X, Y] = vg::meshgrid(x, x);
        xx = 120 * X * X;
        yy = 40 * Y * Y;
        xy = 75 * X * Y;
    }
    Array von_mises() const { return vg::sqrt(xx * xx + yy * yy - xx * yy + 3 * xy * xy); }

    Array xx;
    Array yy;
    Array xy;
};
