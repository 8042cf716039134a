#include "backend_cpu/kernels/grid.hpp"

#include <numeric>
#include <utility>

#include "backend_cpu/machine/memory.hpp"

namespace vgpu::cpu {
namespace {

constexpr int axes = ir::max_grid_rank;

/// Cuts a region wherever it crosses from one period of the grid to the next.
std::vector<Piece> pieces_of(const Region& whole, const Cell& extents) {
    std::vector<Piece> pieces{{whole, {}}};
    for (int axis = 0; axis < axes; ++axis) {
        const std::int64_t extent = extents[axis];
        const std::int64_t first = -ir::round_up(std::max<std::int64_t>(-whole.low[axis], 0), extent);
        for (Piece piece : std::exchange(pieces, {})) {
            for (std::int64_t period = first; period < whole.high[axis]; period += extent) {
                piece.period[axis] = period;
                piece.region.low[axis] = std::max(whole.low[axis], period);
                piece.region.high[axis] = std::min(whole.high[axis], period + extent);
                pieces.push_back(piece);
            }
        }
    }
    return pieces;
}

/// Adds the regions that make up what `part` leaves of `whole`.
void add_remainder(Region whole, const Region& part, std::vector<Region>& regions) {
    for (int axis = 0; axis < axes; ++axis) {
        Region below = whole;
        Region above = whole;
        below.high[axis] = whole.low[axis] = part.low[axis];
        above.low[axis] = whole.high[axis] = part.high[axis];
        if (!below.empty()) regions.push_back(below);
        if (!above.empty()) regions.push_back(above);
    }
}

}  // namespace

Grid::Grid(const ir::Stencil& stencil, const ir::Launch& launch)
    : launch_(launch),
      rank_(ir::rank_of(launch)),
      extents_(padded(launch.extents, 1)),
      wraps_(padded(stencil.wraps, 0)),
      reach_(padded(stencil.reach, 0)),
      halo_(padded(launch.of<ir::Stencil>().halo, 0)) {
    const Cell tile = padded(launch.of<ir::Stencil>().tile, 1);
    for (int axis = 0; axis < axes; ++axis) {
        middle_[axis] = tile[axis] - 2 * halo_[axis];
        tiles_[axis] = ir::ceil_div(extents_[axis], middle_[axis]);
        span_[axis] = std::min(tile[axis], extents_[axis] + (wraps_[axis] != 0 ? 2 * halo_[axis] : 0));
    }
    // Rows start on cache lines, unless they are so short that the padding would cost more.
    constexpr std::int64_t line = cache_line / sizeof(float);
    const std::int64_t pitch = span_[2] >= 3 * line ? ir::round_up(span_[2], line) : span_[2];
    strides_ = {pitch * span_[1], pitch, 1};
}

Tile Grid::tile(std::int64_t index) const {
    Tile tile;
    for (int axis = axes - 1; axis >= 0; --axis) {
        const std::int64_t low = index % tiles_[axis] * middle_[axis];
        const std::int64_t high = std::min(low + middle_[axis], extents_[axis]);
        index /= tiles_[axis];
        tile.middle.low[axis] = low;
        tile.middle.high[axis] = high;
        tile.whole.low[axis] = low - (wraps_[axis] != 0 ? halo_[axis] : std::min(halo_[axis], low));
        tile.whole.high[axis] =
            high + (wraps_[axis] != 0 ? halo_[axis] : std::min(halo_[axis], extents_[axis] - high));
    }
    tile.pieces = pieces_of(tile.whole, extents_);
    return tile;
}

Region Grid::box(int index) const {
    return {padded(launch_.boxes[index].low, 0), padded(launch_.boxes[index].high, 1)};
}

BoxSplit Grid::cut(const Tile& tile, int box_index) const {
    BoxSplit cut{.bounds = {tile.whole.high, tile.whole.low}};
    std::int64_t cells_inside = 0;
    for (const Piece& piece : tile.pieces) {
        Region part = box(box_index);
        for (int axis = 0; axis < axes; ++axis) {
            part.low[axis] += piece.period[axis];
            part.high[axis] += piece.period[axis];
        }
        part = intersection(part, piece.region);
        if (part.empty()) {
            cut.outside.push_back(piece.region);
            continue;
        }
        cut.inside.push_back(part);
        add_remainder(piece.region, part, cut.outside);
        cells_inside += part.size();
        for (int axis = 0; axis < axes; ++axis) {
            cut.bounds.low[axis] = std::min(cut.bounds.low[axis], part.low[axis]);
            cut.bounds.high[axis] = std::max(cut.bounds.high[axis], part.high[axis]);
        }
    }
    cut.mostly_outside = 2 * cells_inside < tile.whole.size();
    return cut;
}

Region Grid::needed(const Tile& tile, std::int64_t steps) const {
    Region region = tile.middle;
    for (int axis = 0; axis < axes; ++axis) {
        region.low[axis] -= steps * reach_[axis];
        region.high[axis] += steps * reach_[axis];
    }
    return intersection(region, tile.whole);
}

std::int64_t Grid::distance(const ir::GridVector& shift) const {
    return std::inner_product(strides_.begin(), strides_.end(), padded(shift, 0).begin(), std::int64_t{0});
}

Block Grid::row(const Piece& piece, const Cell& first) const {
    Block block;
    for (int axis = axes - rank_; axis < axes; ++axis)
        block.origin[axis - axes + rank_] = first[axis] - piece.period[axis];
    block.add_span(rank_ - 1, static_cast<int>(piece.region.extent(2)));
    return block;
}

}  // namespace vgpu::cpu
