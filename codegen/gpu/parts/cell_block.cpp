#include "codegen/gpu/parts/cell_block.hpp"

#include "codegen/gpu/parts/accesses.hpp"
#include "codegen/gpu/parts/buffers.hpp"
#include "codegen/gpu/parts/library.hpp"
#include "codegen/text/expression.hpp"
#include "ir/base/errors.hpp"

namespace vgpu::codegen::gpu {
namespace {

int stride_in(const ir::GridVector& extents, int d) {
    return (d < 1 ? extents[1] : 1) * (d < 2 ? extents[2] : 1);
}

Expr no_cells() { return {uint32, 0}; }

}  // namespace

CellBlock::CellBlock(Writer& w, const ir::Stencil& stencil) : w_(w), stencil_(stencil), rank_(w.kernel.rank) {
    w.invocations = ir::product(stencil.invocations);
    locate();
    for (int access = 0; access < std::ssize(stencil.same_strides); ++access) {
        if (stencil.same_strides[access] == access) declare_addresses(access);
    }
    declare_sets();
    declare_neighbours();
}

int CellBlock::offset_of(int cell, int d) const {
    return cell / stride_in(stencil_.cells, d) % stencil_.cells[d];
}

Expr CellBlock::halo(int d) const {
    return w_.integer(fmt::format("halo{}", d),
                      [d](const ir::Launch& launch) { return launch.of<ir::Stencil>().halo[d]; });
}

Expr CellBlock::on_grid(const Expr& i, int d) const {
    return stencil_.wraps[d] ? library(w_, "wrapped", int32, {i, w_.extent(d)}) : i;
}

Expr CellBlock::on_grid(const Expr& layer) const {
    if (!stencil_.streams || !stencil_.wraps[0]) return layer;
    return w_.call("wrapped_layer", {{"layer", layer}}, [&](const Exprs& x) {
        w_.comment("No layer is more than one period off. A branch would keep the loads around it apart.");
        const Expr extent = w_.extent(0);
        return x[0] + (extent & x[0] >> 31) - (extent & (extent - 1 - x[0]) >> 31);
    });
}

void CellBlock::locate() {
    Expr tile = w_.group();
    for (int d = rank_ - 1; d >= stencil_.first_layer_axis(); --d) {
        const Expr tiles = w_.integer(fmt::format("tiles{}", d),
                                      [d](const ir::Launch& launch) { return ir::tiles_along(launch, d); });
        starts_[d] = w_.let(fmt::format("start{}", d),
                            (d > 0 ? tile % tiles : tile) * (tile_extent(d) - 2 * halo(d)) - halo(d));
        tile = tile / tiles;
        firsts_[d] =
            w_.let(fmt::format("first{}", d), starts_[d] + w_.local() / stride_in(stencil_.invocations, d) %
                                                               stencil_.invocations[d] * stencil_.cells[d]);
        for (int j = 0; j < stencil_.cells[d]; ++j)
            coordinates_[d].push_back(stencil_.wraps[d]
                                          ? w_.let(fmt::format("i{}_{}", d, j), on_grid(firsts_[d] + j, d))
                                          : firsts_[d] + j);
    }
    if (!stencil_.streams) return;
    const Expr band =
        w_.integer("band", [](const ir::Launch& launch) { return launch.of<ir::Stencil>().tile[0]; });
    starts_[0] = w_.let("first_layer", tile * band);
    end_layer_ = w_.let("end_layer", min(starts_[0] + band, w_.extent(0)));
}

Expr CellBlock::stride(int access, int d) const {
    const int first = stencil_.same_strides[access];
    const ir::Walk walk = w_.kernel.accesses[first].walk;
    if (walk == ir::Walk::fixed || (d == rank_ - 1 && walk != ir::Walk::strided))
        return walk == ir::Walk::row ? 1 : 0;
    return w_.integer(fmt::format("{}_stride{}", w_.access_name(first), d),
                      [=](const ir::Launch& launch) { return launch.addresses[first].strides[d]; });
}

void CellBlock::declare_addresses(int access) {
    Exprs& parts = within_layer_[access];
    const bool is_one_run =
        w_.kernel.accesses[access].walk != ir::Walk::strided && !stencil_.wraps[rank_ - 1];
    for (int cell = 0; cell < ir::product(stencil_.cells); ++cell) {
        Expr part = 0;
        for (int d = stencil_.first_layer_axis(); d < rank_; ++d)
            part = part + coordinates_[d][offset_of(cell, d)] * stride(access, d);
        const bool follows = is_one_run && offset_of(cell, rank_ - 1) > 0;
        parts.push_back(follows ? parts.back() + stride(access, rank_ - 1)
                                : w_.let(w_.access_name(access) + "_cell", part));
    }
}

Expr CellBlock::address(int access, const Expr& layer, int cell, const Expr& step) const {
    const auto number = [&](std::string_view suffix, auto of) {
        return w_.integer(fmt::format("{}_{}", w_.access_name(access), suffix),
                          [=](const ir::Launch& launch) { return of(launch.addresses[access]); });
    };
    Expr sum = number("offset", [](const ir::Affine& affine) { return affine.offset; });
    if (w_.kernel.accesses[access].steps)
        sum = sum +
              step * number("rate", [](const ir::Affine& affine) { return affine.rates[ir::step_index]; });
    if (stencil_.streams) sum = sum + layer * stride(access, 0);
    return sum + within_layer_.at(stencil_.same_strides[access])[cell];
}

int CellBlock::lanes_per_fetch(int access) const {
    const ir::Access& pattern = w_.kernel.accesses[access];
    if (pattern.walk == ir::Walk::fixed || pattern.walk == ir::Walk::repeated) return lanes();
    return pattern.aligned && is_packed(access)
               ? std::min(lanes(), 4 / ir::bytes_of(w_.kernel.buffers[pattern.buffer]))
               : 1;
}

bool CellBlock::is_packed(int access) const {
    const int buffer = w_.kernel.accesses[access].buffer;
    return buffer >= 0 && ir::bytes_of(w_.kernel.buffers[buffer]) < 4;
}

Expr CellBlock::fetch(int access, DType type, const Expr& layer, int vector, const Expr& step) const {
    const ir::Access& pattern = w_.kernel.accesses[access];
    const auto at = [&](int lane) { return address(access, layer, vector * lanes() + lane, step); };
    const bool is_vector = is_vector_access(w_.kernel, pattern);
    const auto within_buffer = [&](int lane) {
        // An address before the buffer counts as a huge one.
        const Expr last = last_address(w_, pattern.buffer);
        return as(int32, min(as(uint32, at(lane)), as(uint32, is_vector ? last & -lanes() : last)));
    };
    if (is_vector) return load_aligned(w_, pattern.buffer, within_buffer(0));
    const auto part = [&](int number) {
        const int lane = number * lanes_per_fetch(access);
        if (pattern.buffer >= 0)
            return (is_packed(access) ? load_word : gpu::load)(w_, pattern.buffer, within_buffer(lane));
        return is_pair(type) ? library(w_, "wide_from_int", type, {at(lane)}) : at(lane);
    };
    return vector_of(part, lanes() / lanes_per_fetch(access));
}

Expr CellBlock::unpack(int access, const Expr& fetched, const Expr& layer, int vector,
                       const Expr& step) const {
    if (!is_packed(access)) return fetched;
    const ir::Access& pattern = w_.kernel.accesses[access];
    const DType type = w_.kernel.buffers[pattern.buffer];
    const bool starts_a_word = pattern.aligned && lanes() * ir::bytes_of(type) >= 4;
    const Expr words = w_.let(w_.access_name(access) + "_words", fetched);
    const auto element = [&](int lane) {
        return element_in(type, lane_of(words, lane / lanes_per_fetch(access)),
                          starts_a_word ? lane : address(access, layer, vector * lanes() + lane, step));
    };
    return vector_of(element,
                     pattern.walk == ir::Walk::fixed || pattern.walk == ir::Walk::repeated ? 1 : lanes());
}

void CellBlock::store(int access, const Expr& layer, const Expr& cells, const Exprs& vectors) const {
    const ir::Access& pattern = w_.kernel.accesses[access];
    const int width =
        pattern.aligned && lanes() * ir::bytes_of(w_.kernel.buffers[pattern.buffer]) >= 4 ? lanes() : 1;
    for (int cell = 0; cell < ir::product(stencil_.cells); cell += width) {
        const Expr& vector = vectors[cell / lanes()];
        w_.when((cells & Expr(uint32, 1U << cell)) != 0, [&] {
            gpu::store(w_, pattern.buffer, address(access, layer, cell, 0),
                       width > 1 ? vector : lane_of(vector, cell % lanes()));
        });
    }
}

void CellBlock::store_one(int access, const Expr& value) const {
    gpu::store(w_, w_.kernel.accesses[access].buffer, address(access, 0, 0, 0), value);
}

/// The set of cells whose coordinate along one axis is from `low` up to `high`.
Expr CellBlock::cells_between(int d, bool wraps, const Expr& low, const Expr& high) const {
    std::uint32_t slab = 0;
    for (int cell = 0; cell < ir::product(stencil_.cells); ++cell)
        slab |= offset_of(cell, d) == 0 ? 1U << cell : 0;
    const auto define = [&](const Exprs& x) {
        w_.comment(fmt::format("A bit for each cell of a block that is within bounds along axis {}.", d));
        Expr cells = w_.variable("cells", no_cells());
        w_.loop("j", stencil_.cells[d], [&](const Expr& j) {
            const Expr i = w_.let("i", wraps ? on_grid(x[0] + j, d) : x[0] + j);
            const Expr bits = is_constant(j, 0) ? Expr(uint32, slab)
                                                : Expr(uint32, slab) << j * stride_in(stencil_.cells, d);
            w_.when(i >= x[1] && i < x[2], [&] { w_.set(cells, cells | bits); });
        });
        return cells;
    };
    return w_.call(fmt::format("{}between{}", wraps ? "wrapped_" : "", d),
                   {{"first", firsts_[d]}, {"low", low}, {"high", high}}, define);
}

void CellBlock::declare_sets() {
    const auto declare = [&](std::map<int, Expr>& sets, std::string_view stem, int box, const auto& along) {
        if (box < 0 || sets.contains(box)) return;
        Expr all = along(stencil_.first_layer_axis());
        for (int d = stencil_.first_layer_axis() + 1; d < rank_; ++d) all = all & along(d);
        sets[box] = w_.let(fmt::format("{}_box{}", stem, box), all);
    };
    w_.comment("Which of its cells lie in each box, which of those it stores, and who its neighbours are.");
    for (const ir::Body& body : w_.kernel.bodies) {
        for (const ir::Statement& leaf : body.statements) {
            declare(in_box_, "in", leaf.box, [&](int d) {
                return cells_between(d, stencil_.wraps[d], box_low(w_, leaf.box, d),
                                     box_high(w_, leaf.box, d));
            });
        }
    }
    const auto declare_own = [&](int box) {
        declare(own_, "own", box, [&](int d) {
            return cells_between(d, false, max(starts_[d] + halo(d), box_low(w_, box, d)),
                                 min(starts_[d] + tile_extent(d) - halo(d), box_high(w_, box, d)));
        });
    };
    for (const ir::StencilOutput& output : stencil_.outputs) declare_own(output.box);
    for (const ir::Observation& observation : stencil_.observations) declare_own(observation.box);
}

void CellBlock::declare_neighbours() {
    for (int round = 0; round <= stencil_.stages.back().round; ++round) {
        for (const ir::Edge& edge : edges_of(stencil_, stencil_.stages, round)) {
            int distance = 0;
            for (int d = 0; d < rank_; ++d) distance += edge.way[d] * stride_in(stencil_.invocations, d);
            if (!neighbours_.contains(edge.way))
                neighbours_[edge.way] = w_.let("neighbour" + compass_suffix(edge.way, rank_),
                                               (w_.local() + distance) & (w_.invocations - 1));
        }
    }
}

Expr CellBlock::cells_in(int box, const Expr& layer) const {
    if (!stencil_.streams) return in_box_.at(box);
    return choose(layer >= box_low(w_, box, 0) && layer < box_high(w_, box, 0), in_box_.at(box), no_cells());
}

Expr CellBlock::own_cells(int box, const Expr& layer) const {
    if (!stencil_.streams) return own_.at(box);
    return choose(
        layer >= max(starts_[0], box_low(w_, box, 0)) && layer < min(end_layer_, box_high(w_, box, 0)),
        own_.at(box), no_cells());
}

Expr CellBlock::lanes_in(const Expr& cells, int vector) const {
    if (lanes() == 1) return (cells & Expr(uint32, 1U << vector)) != 0;
    return w_.call("lanes_in", {{"cells", cells}, {"first", vector * lanes()}}, [&](const Exprs& x) {
        const Expr bits = vector_of([](int lane) { return Expr(uint32, 1U << lane); }, lanes());
        return built_in("notEqual", {bool_, lanes()}, {(bits << x[1]) & x[0], spread(no_cells(), lanes())});
    });
}

Expr CellBlock::is_interior() const {
    Exprs lows;
    Exprs highs;
    for (int d = 0; d < rank_; ++d) {
        const bool walks = d < stencil_.first_layer_axis();
        const Expr reach = walks ? w_.integer("steps", &ir::Launch::steps) * stencil_.reach[0] : 0;
        Expr low = starts_[d] - reach;
        Expr high = walks ? end_layer_ + reach : starts_[d] + tile_extent(d);
        if (stencil_.wraps[d]) {
            const Expr crosses = w_.let(fmt::format("crosses{}", d), low < 0 || high > w_.extent(d));
            low = choose(crosses, 0, low);
            high = choose(crosses, w_.extent(d), high);
        }
        lows.push_back(w_.let(fmt::format("low{}", d), max(low, -stencil_.margin[d])));
        highs.push_back(w_.let(fmt::format("high{}", d), min(high, w_.extent(d) + stencil_.margin[d])));
    }
    Expr all(bool_, 1);
    for (const auto& [box, holds_most] : stencil_.usual) {
        Expr test(bool_, 1);
        for (int d = 0; d < rank_; ++d) {
            const Expr low = box_low(w_, box, d);
            const Expr high = box_high(w_, box, d);
            test = holds_most ? test && low <= lows[d] && highs[d] <= high
                              : test && low < highs[d] && lows[d] < high;
        }
        all = all && w_.let(fmt::format("{}_box{}", holds_most ? "within" : "misses", box),
                            holds_most ? test : prefix("!", test));
    }
    return all;
}

}  // namespace vgpu::codegen::gpu
