#pragma once

#include <optional>
#include <span>

#include "ir/grids/site.hpp"

// How arrays lie on a grid. Their short axes, such as the nine of lattice Boltzmann, are unrolled into
// planes.

namespace vgpu::ir {

/// The most planes of one array.
inline constexpr std::int64_t most_planes = 32;
/// Of a sum that is unrolled, such as one over a window.
inline constexpr std::int64_t most_terms = 81;

struct Footing {
    /// An array that is too small to have the grid's axes has a uniform plane for each element.
    bool is_uniform() const { return axes.empty(); }
    /// Which element of the array each cell of a plane is. The plane is given by its position along the short
    /// axes.
    Site site_of(const PerAxis& plane, const Shape& shape) const;
    /// Those positions.
    std::vector<PerAxis> planes_of(const Shape& shape) const;

    std::vector<int> axes;  ///< The array's, for each of the grid's.
    Box box;  ///< Its cells. An array that is a little smaller or larger than the grid is centred.
};

/// None if the array's extents are far from the grid's. With `however_small`, they may be any that are no
/// larger.
std::optional<Footing> footing_of(const Shape& shape, const Shape& grid, bool however_small = false);

/// The same, given the array's axis for each of the grid's.
std::optional<Footing> footing_along(std::vector<int> axes, const Shape& shape, const Shape& grid,
                                     bool however_small = false);

/// The grids that are worth trying for some arrays: with the largest one's short axes as planes, and without.
std::vector<Shape> grids_for(std::span<const Shape> shapes);

}  // namespace vgpu::ir
