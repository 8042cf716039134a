#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <vector>

#include "backend_cpu/blocks/element_types.hpp"
#include "backend_cpu/blocks/step_scalars.hpp"
#include "backend_cpu/blocks/strided.hpp"
#include "backend_cpu/kernels/grid.hpp"

namespace vgpu::cpu {
namespace {

/// Where the planes of one tile lie. Planes share an area while they are equal, and an area is used again as
/// soon as its planes are dead, so that a tile stays in the second-level cache.
class Planes {
public:
    Planes(const ir::Stencil& stencil, const Grid& grid, Scratch& scratch)
        : scratch_(scratch), states_(stencil.states), next_states_(states_.size()) {
        places_.resize(stencil.planes.size());
        last_readers_.resize(stencil.planes.size(), -1);
        std::int64_t farthest = 0;
        for (int stage = 0; stage < std::ssize(stencil.stages); ++stage) {
            if (stencil.stages[stage].base >= 0) last_readers_[stencil.stages[stage].base] = stage;
            for (const ir::Tap& tap : stencil.stages[stage].taps) {
                last_readers_[tap.plane] = stage;
                farthest = std::max(farthest, std::abs(grid.distance(tap.shift)));
            }
        }
        for (const ir::StencilState& state : states_) last_readers_[state.next] = forever;
        std::fill(last_readers_.begin() + std::ssize(states_), last_readers_.begin() + stencil.given_planes(),
                  forever);

        const int widest = ir::bytes_of(std::ranges::max(stencil.planes, {}, ir::bytes_of));
        margin_ = ir::round_up(farthest * widest, cache_line);
        area_bytes_ = 2 * margin_ + grid.plane_size() * widest + codegen::stream_slack;
    }

    std::byte*& operator[](int plane) { return places_[plane]; }

    /// An area for good, with room around it for any tap.
    std::byte* new_area() { return scratch_.bytes(area_bytes_) + margin_; }

    /// An area that none of the planes before `plane` needs in `stage` or later.
    std::byte* free_area(int plane, int stage) {
        const auto free =
            std::ranges::find_if(areas_, [&](const std::byte* area) { return !in_use(area, plane, stage); });
        return free != areas_.end() ? *free : areas_.emplace_back(new_area());
    }

    bool in_use(const std::byte* area, int plane, int stage) const {
        for (int earlier = 0; earlier < plane; ++earlier) {
            if (places_[earlier] == area && last_readers_[earlier] >= stage) return true;
        }
        return false;
    }

    void end_step() {
        std::ranges::transform(states_, next_states_.begin(),
                               [&](const ir::StencilState& state) { return places_[state.next]; });
        std::ranges::copy(next_states_, places_.begin());
    }

private:
    static constexpr int forever = std::numeric_limits<int>::max();

    Scratch& scratch_;
    std::span<const ir::StencilState> states_;
    std::vector<std::byte*> next_states_;
    std::vector<std::byte*> places_;
    std::vector<int> last_readers_;  ///< A stage for each plane.
    std::vector<std::byte*> areas_;
    std::size_t margin_ = 0;
    std::size_t area_bytes_ = 0;
};

/// Takes one tile after another through all the steps, on one thread. In a plane, a tap is a fixed distance,
/// so a stage's block function can run over many rows at once.
class TileRunner {
public:
    TileRunner(const Job& job, const ir::Stencil& stencil, const Grid& grid, Scratch& scratch)
        : job_(job),
          stencil_(stencil),
          grid_(grid),
          planes_(stencil, grid, scratch),
          scalars_(job, scratch),
          masks_(job.launch.boxes.size()) {
        for (std::size_t stage = 0; stage < stencil_.stages.size(); ++stage) {
            const BlockFunction& function = *job.bodies[stage];
            callers_.emplace_back(function, scalars_.values(), job.buffers, scratch);
            feeds_.emplace_back();
            for (const int input : function.source().inputs)
                feeds_.back().push_back(
                    feed_of(stencil_.stages[stage], function.source().body.statements[input]));
            inputs_.resize(std::max(inputs_.size(), feeds_.back().size()));
        }
    }

    void run(std::int64_t tile) {
        tile_ = grid_.tile(tile);
        cuts_.clear();
        for (const ir::Stage& stage : stencil_.stages) cuts_.push_back(grid_.cut(tile_, stage.box));
        for (int plane = 0; plane < stencil_.given_planes(); ++plane) load(plane);
        for (int box = 0; box < std::ssize(masks_); ++box) {
            if (masks_[box] != nullptr) fill_mask(box);
        }
        const int last = static_cast<int>(stencil_.stages.size()) - 1;
        for (std::int64_t step = 0; step < job_.launch.steps; ++step) {
            scalars_.select(step, callers_);
            const std::int64_t steps_left = job_.launch.steps - step;
            for (int stage = 0; stage <= last; ++stage) {
                run_stage(stage, grid_.needed(tile_, stage < last ? steps_left : steps_left - 1));
            }
            planes_.end_step();
        }
        for (int state = 0; state < std::ssize(stencil_.states); ++state) store(state);
    }

private:
    /// Where an input stream of a stage comes from.
    struct Feed {
        std::byte* const* area;
        std::int64_t distance;
        int bytes;
    };

    Feed feed_of(const ir::Stage& stage, const ir::Statement& statement) {
        if (statement.op == ir::Op::inside) {
            if (masks_[statement.box] == nullptr) masks_[statement.box] = planes_.new_area();
            return {&masks_[statement.box], 0, 1};
        }
        const ir::Tap& tap = stage.taps[statement.tap];
        return {&planes_[tap.plane], grid_.distance(tap.shift), bytes_of(tap.plane)};
    }

    int bytes_of(int plane) const { return ir::bytes_of(stencil_.planes[plane]); }
    std::int64_t position(const Cell& cell) const { return grid_.position(tile_, cell); }

    void load(int plane) {
        std::byte* const area = planes_[plane] = planes_.free_area(plane, -1);
        const int buffer = job_.kernel.accesses[plane].buffer;
        const ir::Affine& address = job_.launch.addresses[plane];
        const int bytes = bytes_of(plane);
        for (const Piece& piece : tile_.pieces) {
            piece.region.for_each_row([&](const Cell& first) {
                std::byte* const row = area + position(first) * bytes;
                if (buffer < 0) return fill_addresses(grid_.row(piece, first), address, bytes, row);
                read_strided(grid_.row(piece, first), address, job_.buffers[buffer], bytes, row);
            });
        }
    }

    void fill_mask(int box) {
        std::memset(masks_[box], 0, grid_.plane_size());
        for (const Region& region : grid_.cut(tile_, box).inside) {
            region.for_each_row(
                [&](const Cell& first) { std::memset(masks_[box] + position(first), 1, region.extent(2)); });
        }
    }

    void store(int state) {
        const int access = stencil_.states[state].access;
        const Piece piece{intersection(tile_.middle, grid_.box(state)), {}};
        const int bytes = bytes_of(state);
        piece.region.for_each_row([&](const Cell& first) {
            write_strided(grid_.row(piece, first), job_.launch.addresses[access],
                          job_.buffers[job_.kernel.accesses[access].buffer], bytes,
                          planes_[state] + position(first) * bytes);
        });
    }

    void run_stage(int stage, const Region& needed) {
        const int plane = stencil_.given_planes() + stage;
        const int bytes = bytes_of(plane);
        const BoxSplit& cut = cuts_[stage];
        std::byte* const base =
            stencil_.stages[stage].base >= 0 ? planes_[stencil_.stages[stage].base] : nullptr;
        const Region computed = intersection(cut.bounds, needed);
        if (base != nullptr && computed.empty()) {
            planes_[plane] = base;
            return;
        }
        std::byte* const area = planes_[plane] = planes_.free_area(plane, stage);
        if (!computed.empty()) compute(stage, computed, area, bytes);
        if (base == nullptr) return;
        if (cut.mostly_outside && !planes_.in_use(base, plane, stage + 1)) {  // As when a boundary is set.
            for (const Region& region : cut.inside) copy(intersection(region, needed), area, base, bytes);
            planes_[plane] = base;
        } else {
            for (const Region& region : cut.outside) copy(intersection(region, needed), base, area, bytes);
        }
    }

    /// Computes a region, and with it the cells between its rows or slabs where that spares many calls.
    void compute(int stage, const Region& region, std::byte* area, int bytes) {
        constexpr std::int64_t cells_per_call = 64;
        const Cell& strides = grid_.strides();
        Region starts = region;
        std::int64_t count = region.extent(2);
        for (int axis = 1; axis >= 0 && strides[axis] - count <= cells_per_call; --axis) {
            count += (region.extent(axis) - 1) * strides[axis];
            starts.high[axis] = starts.low[axis] + 1;
        }
        const std::span<const Feed> feeds = feeds_[stage];
        starts.for_each_row([&](const Cell& first) {
            // Starting early, on a cache line, makes most loads and stores aligned.
            const std::int64_t lead = position(first) % (cache_line / sizeof(float));
            const std::int64_t start = position(first) - lead;
            for (std::size_t k = 0; k < feeds.size(); ++k)
                inputs_[k] = *feeds[k].area + (start + feeds[k].distance) * feeds[k].bytes;
            std::byte* const output = area + start * bytes;
            callers_[stage](lead + count, inputs_.data(), &output);
        });
    }

    void copy(const Region& region, const std::byte* from, std::byte* to, int bytes) const {
        if (region.extent(2) != 1) {
            return region.for_each_row([&](const Cell& first) {
                std::memcpy(to + position(first) * bytes, from + position(first) * bytes,
                            region.extent(2) * bytes);
            });
        }
        with_word_type(bytes, [&]<class Word>(Word) {
            region.for_each_row([&](const Cell& cell) {
                elements<Word>(to)[position(cell)] = elements<Word>(from)[position(cell)];
            });
        });
    }

    const Job& job_;
    const ir::Stencil& stencil_;
    const Grid& grid_;
    Planes planes_;
    StepScalars scalars_;
    std::vector<std::byte*> masks_;  ///< For each box that a body tests, a plane of bools.
    std::vector<BlockCaller> callers_;
    std::vector<std::vector<Feed>> feeds_;
    std::vector<const std::byte*> inputs_;
    Tile tile_;
    std::vector<BoxSplit> cuts_;  ///< For each stage.
};

}  // namespace

void run(const Job& job, const ir::Stencil& schedule, Threads& threads) {
    const Grid grid(schedule, job.launch);
    threads.parallel_for(grid.tile_count(), grid.plane_size() * job.launch.steps * job.point_cost,
                         [&](std::int64_t begin, std::int64_t end, Scratch& scratch) {
                             TileRunner runner(job, schedule, grid, scratch);
                             for (std::int64_t tile = begin; tile < end; ++tile) runner.run(tile);
                         });
}

}  // namespace vgpu::cpu
