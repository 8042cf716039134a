#include <algorithm>
#include <cmath>

#include "ir/grids/demands.hpp"
#include "ir/grids/interior.hpp"
#include "ir/grids/lags.hpp"
#include "ir/grids/tiles.hpp"
#include "ir/plan/timing.hpp"
#include "ir/schedules/sharing.hpp"

namespace vgpu::ir {
namespace {

// In simple instructions.
constexpr double shuffle_cost = 3;
constexpr double shared_cost = 6;
constexpr double barrier_cost = 16;
constexpr double level_cost = 1;
// In the time of `Family`.
constexpr double instruction_latency = 300;
constexpr double first_fetch_latency = 900;  ///< Of an instruction that no cache has yet.
constexpr double memory_latency = 80'000;

/// For counters, and the values within a body.
constexpr int spare_registers = 26;
/// The invocations that a unit needs to hide its latencies, and the most that it holds.
constexpr double enough_invocations = 512;
constexpr std::int64_t most_invocations = 1024;

/// How a group shares out a layer: as in `Stencil`.
struct BlockShape {
    GridVector invocations;
    GridVector cells;
};

std::vector<BlockShape> shapes_for_blocks(int rank, const Family& family) {
    std::vector<BlockShape> shapes;
    if (rank == 1) {
        // Single cells admit the longest bodies, which a small GPU compiles too slowly.
        if (!family.is_short_of_registers()) shapes.push_back({{256, 1, 1}, {1, 1, 1}});
        for (const auto& [invocations, cells] : {std::pair(128, 4), {128, 16}, {256, 8}, {256, 16}})
            shapes.push_back({{invocations, 1, 1}, {cells, 1, 1}});
        return shapes;
    }
    if (rank == 2) {
        for (const GridVector invocations :
             {GridVector{8, 16, 1}, {16, 16, 1}, {8, 32, 1}, {16, 32, 1}, {32, 16, 1}}) {
            for (const GridVector cells : {GridVector{1, 2, 1}, {2, 2, 1}, {2, 4, 1}, {4, 4, 1}, {8, 4, 1}})
                shapes.push_back({invocations, cells});
        }
        return shapes;
    }
    for (const GridVector invocations : {GridVector{4, 8, 4}, {8, 8, 4}, {8, 8, 8}}) {
        for (const GridVector cells : {GridVector{1, 1, 4}, {2, 2, 4}, {4, 2, 4}})
            shapes.push_back({invocations, cells});
    }
    return shapes;
}

std::vector<BlockShape> shapes_for_streams(int rank) {
    std::vector<BlockShape> shapes;
    for (const int lanes : {4, 2, 1}) {
        if (rank == 2) {
            for (const int invocations : {32, 64, 128, 256})
                shapes.push_back({{1, invocations, 1}, {1, lanes, 1}});
            continue;
        }
        for (const GridVector invocations :
             {GridVector{1, 8, 16}, {1, 16, 16}, {1, 8, 32}, {1, 16, 32}, {1, 32, 16}}) {
            for (const int rows : {1, 2, 4}) shapes.push_back({invocations, {1, rows, lanes}});
        }
    }
    return shapes;
}

class GpuTiler {
public:
    GpuTiler(Step& step, const TilingGoal& goal)
        : step_(step),
          launch_(step.launch),
          stencil_(std::get<Stencil>(step.kernel.schedule)),
          limits_(goal.limits),
          family_(limits_.family),
          rank_(step.kernel.rank),
          edge_(step, stencil_.stages),
          interior_(step, stencil_.interior_stages.empty() ? stencil_.stages : stencil_.interior_stages),
          has_interior_(!stencil_.interior_stages.empty()) {}

    /// Says whether the device has room for such a group.
    bool share_out(const BlockShape& shape) {
        stencil_.invocations = shape.invocations;
        stencil_.cells = shape.cells;
        std::int64_t cells = product(shape.invocations) * std::int64_t{product(shape.cells)};
        stencil_.shuffles = shape.invocations[rank_ - 1] <= limits_.subgroup_size &&
                            (stencil_.streams || point_count(launch_) >= cells * family_.units / 2);
        stencil_.alternates = true;
        if (!stencil_.streams || shared_bytes_of(stencil_, rank_) > limits_.shared_bytes / 2)
            stencil_.alternates = false;
        exchange_cost_ = exchange_cost();
        return product(shape.invocations) <= std::min(limits_.invocations, family_.roomy_group) &&
               shared_bytes_of(stencil_, rank_) <= limits_.shared_bytes &&
               most_edges() <= family_.stencil_registers;
    }

    bool arrange(std::int64_t depth, int layers_per_turn) {
        launch_.steps = depth;
        stencil_.depth = stencil_.streams ? static_cast<int>(depth) : 1;
        stencil_.layers_per_turn = layers_per_turn;
        const int group = product(stencil_.invocations);
        const int code = copies() * (edge_.arithmetic + edge_.streams +
                                     (has_interior_ ? interior_.arithmetic + interior_.streams : 0));
        if (registers() > std::min(family_.stencil_registers, family_.register_file / group) ||
            code > family_.longest_stencil)
            return false;

        auto& [tile, halo, time] = launch_.own.emplace<Stencil::Arguments>();
        for (int d = 0; d < rank_; ++d) tile[d] = std::int64_t{stencil_.invocations[d]} * stencil_.cells[d];
        if (stencil_.streams) tile[0] = launch_.extents[0];
        const std::int64_t overshoot = depth * (stencil_.warm_up + stencil_.reach[0]) + 2 * layers_per_turn;
        if (stencil_.streams && stencil_.wraps[0] && overshoot > tile[0]) return false;
        if (!fit_halo(step_)) return false;
        if (stencil_.streams) tile[0] = band();
        time = estimate();
        return group_cells() * static_cast<double>(depth) * edge_.arithmetic <=
               static_cast<double>(family_.dispatch_work) / 8;
    }

private:
    /// How often the code has each body.
    int copies() const { return product(stencil_.cells) * stencil_.depth * stencil_.layers_per_turn; }

    /// The cells that an invocation takes from others at one time.
    std::int64_t most_edges() const {
        std::int64_t most = 0;
        for (int round = 0; round <= stencil_.stages.back().round; ++round)
            most = std::max(most, std::ssize(edges_of(stencil_, stencil_.stages, round)));
        return most;
    }

    int registers() const {
        const int ahead = stencil_.streams ? stencil_.layers_per_turn * edge_.given : edge_.given;
        const auto addressing = static_cast<int>(launch_.boxes.size() + launch_.addresses.size() / 2);
        const auto uniforms = static_cast<int>(std::ranges::count(stencil_.planes, true, &Plane::is_uniform));
        return product(stencil_.cells) * (stencil_.depth * edge_.history + edge_.live + ahead) / 4 +
               uniforms + edge_.widest_body + addressing + spare_registers;
    }

    /// The invocations that a unit runs at once.
    std::int64_t resident() const {
        const std::int64_t group = product(stencil_.invocations);
        // A few more registers than expected may halve the large groups that fit.
        const int doubt = group >= 256 ? 6 : 0;
        return std::max<std::int64_t>(
                   std::min<std::int64_t>(family_.register_file / (registers() + doubt), most_invocations) /
                       group,
                   1) *
               group;
    }

    /// Short bands balance the load, and long ones warm up less often.
    std::int64_t band() const {
        const std::int64_t layers = launch_.extents[0];
        // An invocation adds its layers one after another, and their number bounds the rounding error.
        const bool sums = std::ranges::count(stencil_.observations, Op::add, &Observation::combine) > 0;
        const std::int64_t longest_band = sums ? 2 * most_turns : 512;
        if (limits_.tiles == TileUse::always) return std::min(ceil_div(layers, 3), longest_band);
        const std::int64_t at_once = family_.units * resident() / product(stencil_.invocations);
        const std::int64_t filling =
            ceil_div(layers, std::max<std::int64_t>(at_once / tile_count(launch_), 1));
        const std::int64_t waves =
            std::clamp<std::int64_t>(filling / (6 * launch_.steps * std::max(stencil_.warm_up, 1)), 1, 4);
        return std::min(ceil_div(filling, waves), longest_band);
    }

    /// For an invocation in one step.
    double exchange_cost() const {
        const std::vector<Stage>& stages = has_interior_ ? stencil_.interior_stages : stencil_.stages;
        double cost = level_cost;
        for (int round = 0; round <= stages.back().round; ++round) {
            bool waits = false;
            for (const Edge& edge : edges_of(stencil_, stages, round)) {
                const bool shuffled = is_shuffled(stencil_, rank_, edge);
                cost += (shuffled ? shuffle_cost : shared_cost) *
                        static_cast<double>(ceil_div(bytes_of(stencil_.planes[edge.plane].type), 4));
                waits |= !shuffled;
            }
            cost += waits ? barrier_cost * (stencil_.alternates ? 1 : 2) : 0;
        }
        return cost;
    }

    double group_cells() const {
        const std::int64_t layers =
            stencil_.streams ? launch_.of<Stencil>().tile[0] + launch_.steps * stencil_.warm_up : 1;
        return static_cast<double>(layers) * product(stencil_.invocations) * product(stencil_.cells);
    }

    double estimate() const {
        const auto tiles = static_cast<double>(tile_count(launch_));
        const auto points = static_cast<double>(point_count(launch_));
        const double cells = tiles * group_cells();
        const int lanes = std::min(stencil_.cells[rank_ - 1], 4);
        // Elements that share a word with another invocation's are stored by atomics.
        const bool is_aligned =
            launch_.extents.back() % lanes == 0 && lanes * edge_.stored >= 4 * std::ssize(stencil_.outputs);

        const double moves = edge_.history / 4.0 / (stencil_.layers_per_turn * stencil_.layers_per_turn);
        const double step_cost = (3.0 * interior_.arithmetic + edge_.arithmetic) / 4 + moves +
                                 exchange_cost_ / product(stencil_.cells);
        const double transfer_cost = (edge_.given + edge_.stored + 12.0) / (is_aligned ? lanes : 1);
        const double arithmetic = cells * (static_cast<double>(launch_.steps) * step_cost + transfer_cost);

        // Neighbouring tiles find some of their halo in the cache.
        const double bytes = (cells + points) / 2 * edge_.loaded +
                             points * edge_.stored * (is_aligned ? 1 : 1 + 0.15 * lanes) +
                             points * interleaving_cost();
        const double invocations = std::min(static_cast<double>(resident()),
                                            std::ceil(tiles / family_.units) * product(stencil_.invocations));
        constexpr double enough_bytes_in_flight = 24 << 10;
        const double in_flight =
            invocations * product(stencil_.cells) * stencil_.layers_per_turn * edge_.loaded;
        const double transfers = bytes * byte_time(bytes, limits_) /
                                 std::sqrt(std::clamp(in_flight / enough_bytes_in_flight, 0.01, 1.0));
        const double busy = stencil_.streams ? std::sqrt(std::min(1.0, invocations / enough_invocations)) : 1;
        const double throughput = overlapped(arithmetic * fetch_penalty() / busy, transfers) /
                                  std::min<double>(tiles, family_.units);

        // However few the tiles are, each takes its layers one after another.
        const double layers = group_cells() / product(stencil_.invocations) / product(stencil_.cells);
        const double waits = layers * (1.0 / stencil_.layers_per_turn +
                                       static_cast<double>(launch_.steps) * interior_.loading_bodies / 2);
        const double serial = arithmetic / (tiles * product(stencil_.invocations)) * instruction_latency +
                              waits * memory_latency;
        const double waves =
            std::max(1.0, tiles * product(stencil_.invocations) / family_.units / invocations);
        // A group that has a unit to itself leaves it idle at each barrier.
        const double idling = stencil_.streams && resident() == product(stencil_.invocations) ? 1.15 : 1;
        const double first_turn = copies() * (edge_.arithmetic + edge_.streams) * first_fetch_latency;
        return family_.launch_time + std::max(throughput * idling, first_turn + serial * waves);
    }

    /// In bytes for each cell. Where planes are interleaved, neighbouring invocations' elements lie apart.
    /// Each line that a load touches then takes a turn in the cache, and each sector of a store goes on
    /// alone.
    double interleaving_cost() const {
        double cost = 0;
        for (std::size_t k = 0; k < launch_.addresses.size(); ++k) {
            const int buffer = step_.kernel.accesses[k].buffer;
            const std::int64_t stride = std::abs(launch_.addresses[k].strides[rank_ - 1]);
            if (buffer < 0 || stride < 3) continue;
            const auto distance = static_cast<double>(stride * stencil_.cells[rank_ - 1] *
                                                      bytes_of(step_.kernel.buffers[buffer]));
            cost += buffer < step_.kernel.input_count ? 12 * std::min(distance / 128, 1.0)
                                                      : 48 * std::min(distance / 32, 1.0);
        }
        return cost;
    }

    /// A long loop does not stay in the cache for instructions.
    double fetch_penalty() const {
        constexpr double cached_instructions = 2000;
        const int loop = copies() * interior_.arithmetic;
        return 1 + 0.25 * std::log2(std::max(1.0, loop / cached_instructions));
    }

    Step& step_;
    Launch& launch_;
    Stencil& stencil_;
    const Limits& limits_;
    const Family& family_;
    int rank_;
    Demands edge_;
    Demands interior_;
    bool has_interior_;
    double exchange_cost_ = 0;
};

void offer_blocks(Step step, const TilingGoal& goal, TilingContest& contest) {
    if (step.kernel.rank > 1)
        drop_interior_stages(step);  // Only small grids gain from blocks, and have little interior.
    GpuTiler tiler(step, goal);
    for (const BlockShape& shape : shapes_for_blocks(step.kernel.rank, goal.limits.family)) {
        if (!tiler.share_out(shape)) continue;
        for (const std::int64_t depth : contest.depths({1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 256, 4096})) {
            if (tiler.arrange(depth, 1)) contest.offer(step);
        }
    }
}

}  // namespace

void offer_gpu_streams(Step step, const TilingGoal& goal, TilingContest& contest) {
    GpuTiler tiler(step, goal);
    for (const BlockShape& shape : shapes_for_streams(step.kernel.rank)) {
        if (!tiler.share_out(shape)) continue;
        for (const std::int64_t depth : contest.depths({1, 2, 3, 4, 5, 6, 8, 10, 12})) {
            for (const int layers_per_turn : {1, 2, 3}) {
                if (tiler.arrange(depth, layers_per_turn)) contest.offer(step);
            }
        }
    }
}

void offer_gpu_tiles(Step step, const TilingGoal& goal, TilingContest& contest) {
    offer_blocks(step, goal, contest);
    if (step.kernel.rank == 1) return;
    const auto offer_streams = [&](Step streaming) {
        make_streaming(std::get<Stencil>(streaming.kernel.schedule));
        offer_gpu_streams(std::move(streaming), goal, contest);
    };
    offer_streams(step);
    // Without a second copy of the code, more may fit.
    if (step.kernel.as<Stencil>()->interior_stages.empty()) return;
    drop_interior_stages(step);
    offer_streams(std::move(step));
}

}  // namespace vgpu::ir
