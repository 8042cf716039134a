#include "ir/grids/footing.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace vgpu::ir {
namespace {

constexpr std::int64_t widest_border = 32;

bool is_near(std::int64_t extent, std::int64_t grid_extent) {
    return std::abs(extent - grid_extent) <= std::min(widest_border, grid_extent / 2);
}

Shape without_short_axes(const Shape& shape) {
    const std::int64_t longest = std::ranges::max(shape);
    Shape grid;
    std::int64_t planes = 1;
    for (const std::int64_t extent : shape) {
        if (planes * extent <= most_planes && 4 * extent <= longest) {
            planes *= extent;
        } else {
            grid.push_back(extent);
        }
    }
    return grid;
}

}  // namespace

Site Footing::site_of(const PerAxis& plane, const Shape& shape) const {
    Site site;
    for (int k = 0; k < rank_of(shape); ++k) site.coordinates.push_back({plane[k]});
    for (int d = 0; d < std::ssize(axes); ++d) site.coordinates[axes[d]] = Linear::along(d, -box.low[d]);
    return site;
}

std::vector<PerAxis> Footing::planes_of(const Shape& shape) const {
    std::vector<PerAxis> planes(1);
    for (int k = 0; k < rank_of(shape); ++k) {
        if (std::ranges::count(axes, k) > 0) continue;
        for (PerAxis plane : std::exchange(planes, {})) {
            for (; plane[k] < shape[k]; ++plane[k]) planes.push_back(plane);
        }
    }
    return planes;
}

std::optional<Footing> footing_along(std::vector<int> axes, const Shape& shape, const Shape& grid,
                                     bool however_small) {
    Footing footing{std::move(axes)};
    std::int64_t cells = 1;
    for (int d = 0; d < rank_of(grid); ++d) {
        const std::int64_t extent = shape[footing.axes[d]];
        const bool near = is_near(extent, grid[d]);
        if (!near && !(however_small && extent <= grid[d])) return std::nullopt;
        footing.box.low[d] = near ? (grid[d] - extent) / 2 : 0;
        footing.box.high[d] = footing.box.low[d] + extent;
        cells *= extent;
    }
    return element_count(shape) <= most_planes * cells ? std::optional(footing) : std::nullopt;
}

std::optional<Footing> footing_of(const Shape& shape, const Shape& grid, bool however_small) {
    std::vector<int> axes;
    for (unsigned long_axes = 1; long_axes < 1U << shape.size(); ++long_axes) {
        if (std::popcount(long_axes) != rank_of(grid)) continue;
        axes.clear();
        for (int k = 0; k < rank_of(shape); ++k) {
            if ((long_axes >> k & 1) != 0) axes.push_back(k);
        }
        if (auto footing = footing_along(axes, shape, grid)) return footing;
    }
    if (element_count(shape) <= most_planes) return Footing{.box = whole_box(grid)};
    return however_small && shape.size() == grid.size() ? footing_along(axes, shape, grid, true)
                                                        : std::nullopt;
}

std::vector<Shape> grids_for(std::span<const Shape> shapes) {
    const Shape& largest =
        *std::ranges::max_element(shapes, {}, [](const Shape& shape) { return element_count(shape); });
    if (largest.empty()) return {};
    std::vector<Shape> grids{without_short_axes(largest)};
    if (grids[0] != largest) grids.push_back(largest);
    std::erase_if(grids, [](const Shape& grid) { return rank_of(grid) > max_grid_rank; });
    for (Shape& grid : grids) {
        for (const Shape& shape : shapes) {
            const auto footing = footing_of(shape, grid);
            for (int d = 0; d < rank_of(grid); ++d) {
                if (footing ? !footing->is_uniform() : shape.size() == grid.size())
                    grid[d] = std::max(grid[d], shape[footing ? footing->axes[d] : d]);
            }
        }
    }
    return grids;
}

}  // namespace vgpu::ir
