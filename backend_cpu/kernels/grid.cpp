#include "backend_cpu/kernels/grid.hpp"

#include <numeric>
#include <utility>

#include "backend_cpu/machine/memory.hpp"

namespace vgpu::cpu {
namespace {

constexpr int axes = ir::max_grid_rank;

/// Cuts a region wherever it crosses from one period of the grid to the next.
std::vector<Piece> pieces_of(const CellBox& whole, const Cell& extents, const Cell& wraps) {
    std::vector<Piece> pieces{{whole, {}}};
    for (int axis = 0; axis < axes; ++axis) {
        if (wraps[axis] == 0) continue;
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
void add_remainder(CellBox whole, const CellBox& part, std::vector<CellBox>& regions) {
    for (int axis = 0; axis < axes; ++axis) {
        CellBox below = whole;
        CellBox above = whole;
        below.high[axis] = whole.low[axis] = part.low[axis];
        above.low[axis] = whole.high[axis] = part.high[axis];
        if (!below.empty()) regions.push_back(below);
        if (!above.empty()) regions.push_back(above);
    }
}

}  // namespace

Grid::Grid(const ir::Stencil& stencil, const ir::Launch& launch)
    : stencil_(stencil),
      launch_(launch),
      rank_(ir::rank_of(launch)),
      extents_(padded(launch.extents, 1)),
      wraps_(padded(stencil.wraps, 0)),
      reach_(padded(stencil.reach, 0)),
      margin_(padded(stencil.margin, 0)),
      halo_(padded(launch.of<ir::Stencil>().halo, 0)) {
    const Cell tile = padded(launch.of<ir::Stencil>().tile, 1);
    for (int axis = 0; axis < axes; ++axis) {
        middle_[axis] = tile[axis] - 2 * halo_[axis];
        tiles_[axis] = ir::ceil_div(extents_[axis], middle_[axis]);
        span_[axis] =
            std::min(tile[axis], extents_[axis] + 2 * (wraps_[axis] != 0 ? halo_[axis] : margin_[axis]));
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
        tile.whole.low[axis] =
            low - (wraps_[axis] != 0 ? halo_[axis] : std::min(halo_[axis], low + margin_[axis]));
        tile.whole.high[axis] =
            high +
            (wraps_[axis] != 0 ? halo_[axis] : std::min(halo_[axis], extents_[axis] + margin_[axis] - high));
    }
    tile.pieces = pieces_of(tile.whole, extents_, wraps_);
    if (stencil_.streams) {
        const std::int64_t band = launch_.of<ir::Stencil>().tile[0];
        tile.first_layer = index * band;
        tile.end_layer = std::min(tile.first_layer + band, launch_.extents[0]);
    }
    return tile;
}

CellBox Grid::box(int index) const {
    return {padded(launch_.boxes[index].low, 0), padded(launch_.boxes[index].high, 1)};
}

bool Grid::box_meets(int index, std::int64_t layer) const {
    const ir::Box& bounds = launch_.boxes[index];
    return !stencil_.streams || (layer >= bounds.low[0] && layer < bounds.high[0]);
}

BoxSplit Grid::cut(const Tile& tile, int box_index) const {
    BoxSplit cut;
    for (const Piece& piece : tile.pieces) {
        CellBox part = box(box_index);
        for (int axis = 0; axis < axes; ++axis) {
            part.low[axis] += piece.period[axis];
            part.high[axis] += piece.period[axis];
        }
        part = intersection(part, piece.region);
        if (part.empty()) {
            cut.outside.push_back(piece.region);
        } else {
            cut.inside.push_back(part);
            add_remainder(piece.region, part, cut.outside);
        }
    }
    return cut;
}

std::int64_t Grid::on_grid(std::int64_t layer) const {
    const std::int64_t extent = launch_.extents[0];
    return stencil_.streams && stencil_.wraps[0] && (layer < 0 || layer >= extent)
               ? (layer % extent + extent) % extent
               : layer;
}

CellBox Grid::needed(const Tile& tile, const ir::Stage& stage, std::int64_t steps) const {
    CellBox region = tile.middle;
    const Cell own = padded(stage.reach, 0);
    for (int axis = 0; axis < axes; ++axis) {
        region.low[axis] -= steps * reach_[axis] + own[axis];
        region.high[axis] += steps * reach_[axis] + own[axis];
    }
    return intersection(region, tile.whole);
}

bool Grid::is_needed(const Tile& tile, const ir::Stage& stage, std::int64_t steps, std::int64_t layer) const {
    const std::int64_t reach = steps * stencil_.reach[0] + stage.reach[0];
    return layer >= tile.first_layer - reach && layer < tile.end_layer + reach;
}

std::int64_t Grid::distance(const ir::GridVector& shift) const {
    return std::inner_product(strides_.begin(), strides_.end(), padded(shift, 0).begin(), std::int64_t{0});
}

Block Grid::row(const Piece& piece, const Cell& first, std::int64_t layer) const {
    Block block{.origin = {layer}};
    for (int d = stencil_.first_layer_axis(); d < rank_; ++d)
        block.origin[d] = first[d + axes - rank_] - piece.period[d + axes - rank_];
    block.add_span(rank_ - 1, static_cast<int>(piece.region.extent(2)));
    return block;
}

}  // namespace vgpu::cpu
