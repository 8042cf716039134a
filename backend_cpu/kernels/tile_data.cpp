#include "backend_cpu/kernels/tile_data.hpp"

#include <cstdlib>
#include <cstring>

#include "backend_cpu/blocks/element_types.hpp"
#include "backend_cpu/blocks/strided.hpp"

namespace vgpu::cpu {
namespace {

int widest_element(const ir::Kernel& kernel, const ir::Stencil& stencil) {
    int widest = 1;
    for (const ir::Plane& plane : stencil.planes) widest = std::max(widest, ir::bytes_of(plane.type));
    for (const ir::Body& body : kernel.bodies) {
        for (const ir::Statement& statement : body.statements)
            widest = std::max(widest, statement.access >= 0 ? ir::bytes_of(statement.type) : 1);
    }
    return widest;
}

std::int64_t farthest_distance(const ir::Stencil& stencil, const Grid& grid) {
    std::int64_t farthest = 0;
    for (const ir::Tap& tap : stencil.taps) farthest = std::max(farthest, std::abs(grid.distance(tap.shift)));
    return farthest;
}

}  // namespace

TileData::TileData(const Job& job, const ir::Stencil& stencil, const Grid& grid, Scratch& scratch)
    : job_(job),
      stencil_(stencil),
      grid_(grid),
      farthest_tap_(farthest_distance(stencil, grid) * widest_element(job.kernel, stencil)),
      pool_(grid.layer_size() * widest_element(job.kernel, stencil),
            ir::round_up(2 * farthest_tap_ + std::int64_t{codegen::stream_slack}, cache_line), scratch),
      blank_(pool_.take()),
      boxes_(job.launch.boxes.size()) {
    std::memset(blank_.data(), 0, grid.layer_size() * widest_element(job.kernel, stencil));
}

void TileData::start(std::int64_t index) {
    tile_ = grid_.tile(index);
    for (int box = 0; box < std::ssize(boxes_); ++box) boxes_[box] = {grid_.cut(tile_, box)};
}

std::span<const CellBox> TileData::unusual(const std::pair<int, bool>& usual, std::int64_t layer) const {
    const auto& [box, holds_most] = usual;
    if (grid_.box_meets(box, layer)) return holds_most ? boxes_[box].cut.outside : boxes_[box].cut.inside;
    return std::span(&tile_.whole, holds_most ? 1 : 0);
}

const Layer& TileData::mask(int box, std::int64_t layer) {
    if (boxes_[box].cut.inside.empty() || !grid_.box_meets(box, layer)) return blank_;
    Layer& mask = boxes_[box].mask;
    if (mask) return mask;
    mask = fresh();
    std::memset(mask.data(), 0, grid_.layer_size());
    for (const CellBox& part : boxes_[box].cut.inside)
        part.for_each_row(
            [&](const Cell& first) { std::memset(mask.data() + position(first), 1, part.extent(2)); });
    return mask;
}

Layer TileData::load(int access, DType type, std::int64_t layer, std::int64_t step, const CellBox& region) {
    Layer values = fresh();
    const int buffer = job_.kernel.accesses[access].buffer;
    const int bytes = ir::bytes_of(type);
    const ir::Affine address = address_in_step(job_, access, step);
    for (const Piece& whole : tile_.pieces) {
        const Piece piece{intersection(whole.region, region), whole.period};
        piece.region.for_each_row([&](const Cell& first) {
            std::byte* const row = values.data() + position(first) * bytes;
            if (buffer < 0) return fill_addresses(grid_.row(piece, first, layer), address, bytes, row);
            read_strided(grid_.row(piece, first, layer), address, job_.buffers[buffer], bytes, row);
        });
    }
    return values;
}

CellBox TileData::own_cells(int box, std::int64_t layer) const {
    const bool is_own = layer >= tile_.first_layer && layer < tile_.end_layer && grid_.box_meets(box, layer);
    return is_own ? intersection(tile_.middle, grid_.box(box)) : CellBox{};
}

void TileData::store(const ir::StencilOutput& output, std::int64_t layer, const Layer& values) const {
    const Piece piece{own_cells(output.box, layer), {}};
    const int bytes = ir::bytes_of(stencil_.planes[output.plane].type);
    piece.region.for_each_row([&](const Cell& first) {
        write_strided(grid_.row(piece, first, layer), job_.launch.addresses[output.access],
                      job_.buffers[job_.kernel.accesses[output.access].buffer], bytes,
                      values.data() + position(first) * bytes);
    });
}

void TileData::copy(const Layer& source, std::int64_t distance, int bytes, const CellBox& region,
                    const Layer& target) const {
    const std::int64_t count = region.extent(2);
    with_word_type(bytes, [&]<class Word>(Word) {
        const Word* const from = elements<Word>(source.data()) + distance;
        Word* const to = elements<Word>(target.data());
        if (count == 1)
            return region.for_each_row([&](const Cell& cell) { to[position(cell)] = from[position(cell)]; });
        region.for_each_row(
            [&](const Cell& first) { std::copy_n(from + position(first), count, to + position(first)); });
    });
}

Layer TileData::shifted(const Layer& source, std::int64_t distance, int bytes, const CellBox& region) {
    if (std::abs(source.offset() + distance * bytes) <= farthest_tap_)
        return source.moved_by(distance * bytes);
    return copied(source, distance, bytes, region);
}

void TileData::unshare(Layer& layer, int bytes, const CellBox& region) {
    if (layer.is_shared()) layer = copied(layer, 0, bytes, region);
}

Layer TileData::copied(const Layer& source, std::int64_t distance, int bytes, const CellBox& region) {
    Layer values = fresh();
    copy(source, distance, bytes, region, values);
    return values;
}

}  // namespace vgpu::cpu
