#pragma once

#include <array>

// The D2Q9 lattice, and the flow that the lattice Boltzmann solvers share.

namespace bench {

inline constexpr std::array east{0, 1, 0, -1, 0, 1, -1, -1, 1};
inline constexpr std::array north{0, 0, 1, 0, -1, 1, 1, -1, -1};
inline constexpr std::array opposite{0, 3, 4, 1, 2, 7, 8, 5, 6};
inline constexpr std::array weight{4 / 9.F,  1 / 9.F,  1 / 9.F,  1 / 9.F, 1 / 9.F,
                                   1 / 36.F, 1 / 36.F, 1 / 36.F, 1 / 36.F};
inline constexpr float inflow = 0.05F;
inline constexpr float relaxation = 1.2F;

/// Of one population, for numbers or arrays.
template <class Density, class Speed>
Density equilibrium(int k, const Density& rho, const Speed& ux, const Speed& uy) {
    const Speed along = 3 * (static_cast<float>(east[k]) * ux + static_cast<float>(north[k]) * uy);
    return weight[k] * rho * (1 + along + 0.5F * along * along - 1.5F * (ux * ux + uy * uy));
}

}  // namespace bench
