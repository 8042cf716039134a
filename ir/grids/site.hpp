#pragma once

#include <optional>

#include "ir/graph/box.hpp"
#include "ir/graph/graph.hpp"
#include "ir/kernel/launch.hpp"
#include "ir/schedules/stencil.hpp"

// Which element of a value each cell of a grid needs.

namespace vgpu::ir {

/// (offset + the sum of strides[d] * cell[d]) / divisor. It matters only where that leaves no remainder.
struct Linear {
    static Linear along(int axis, std::int64_t offset) {
        Linear linear{offset};
        linear.strides[axis] = 1;
        return linear;
    }

    bool is_fixed() const { return strides == Linear{}.strides && !rates.any(); }
    /// The one axis of the grid that it depends on, if so.
    std::optional<int> only_axis() const;
    /// Adds a multiple of another.
    void add(const Linear& other, std::int64_t factor);
    Linear divided(std::int64_t by) const;
    /// Its numerator.
    Affine affine() const;

    friend bool operator==(const Linear&, const Linear&) = default;

    std::int64_t offset = 0;
    std::array<std::int64_t, max_grid_rank> strides{};
    Rates rates;
    std::int64_t divisor = 1;
};

/// The coordinates of a value's element. Behind a reshape, only its row-major position may be known.
struct Site {
    friend bool operator==(const Site&, const Site&) = default;

    std::vector<Linear> coordinates;
    std::optional<Linear> position;
};

Linear position_of(const Site& site, const Shape& shape);
/// The same site for the cells of a region, with no dependence on the axes along which that has one cell,
/// and with coordinates if they can be found.
Site settled(Site site, const Shape& shape, const Box& region, int rank);
/// Where a view or a restride reads its source. None if that needs coordinates which the site lacks.
std::optional<Site> site_behind(const Graph& graph, const Value& view, const Site& site);

}  // namespace vgpu::ir
