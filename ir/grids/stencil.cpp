#include "ir/grids/stencil.hpp"

#include <algorithm>

#include <fmt/ranges.h>
#include "ir/base/errors.hpp"
#include "ir/grids/contract.hpp"
#include "ir/grids/footing.hpp"
#include "ir/grids/interior.hpp"
#include "ir/grids/lags.hpp"
#include "ir/grids/stages.hpp"
#include "ir/grids/tiles.hpp"
#include "ir/kernel/layout.hpp"
#include "ir/loops/fusion.hpp"

namespace vgpu::ir {
namespace {

/// With the series, this stays under the 1,024 that every GPU has.
constexpr std::int64_t most_argument_words = 600;
/// Tiles that the cost model thinks so much slower are not worth a try.
constexpr double greatest_model_error = 1.6;

std::vector<Shape> shapes_in(const GridRequest& request) {
    const Graph& graph = request.graph;
    std::vector<Shape> shapes;
    for (const Target& result : request.results) shapes.push_back(graph[result.value].shape);
    for (const Target& total : request.totals) shapes.push_back(graph[graph[total.value].operands[0]].shape);
    return shapes;
}

void find_same_strides(Step& step) {
    const std::vector<Affine>& addresses = step.launch.addresses;
    for (const Affine& address : addresses) {
        const auto first = std::ranges::find(addresses, address.strides, &Affine::strides);
        std::get<Stencil>(step.kernel.schedule)
            .same_strides.push_back(static_cast<int>(first - addresses.begin()));
    }
}

/// The words that a launch's numbers take.
std::int64_t argument_words(const Step& step) {
    const std::vector<int>& same = step.kernel.as<Stencil>()->same_strides;
    const std::set patterns(same.begin(), same.end());
    return std::ssize(step.scalars) + std::ssize(step.buffers) + std::ssize(same) +
           (2 * std::ssize(step.launch.boxes) + std::ssize(patterns)) * step.kernel.rank;
}

/// Whether each block of cells is one aligned vector of an access.
bool is_aligned(const Step& step, int access) {
    const Stencil& stencil = *step.kernel.as<Stencil>();
    const int last = step.kernel.rank - 1;
    const auto is_whole = [&](std::int64_t number) { return number % step.kernel.lanes.count == 0; };
    const auto& [offset, strides, rates] = step.launch.addresses[access];
    const auto output = std::ranges::find(stencil.outputs, access, &StencilOutput::access);
    if (output != stencil.outputs.end()) {
        const Box& box = step.launch.boxes[output->box];
        if (!is_whole(box.low[last]) || !is_whole(box.high[last])) return false;
    }
    return strides[last] == 1 && is_whole(offset) &&
           std::all_of(strides.begin(), strides.begin() + last, is_whole) &&
           std::ranges::all_of(rates, is_whole) &&
           (!stencil.wraps[last] || is_whole(step.launch.extents[last]));
}

/// A buffer holds vectors only if all that use it take vectors.
void classify_stencil_accesses(Step& step, bool in_loop) {
    Kernel& kernel = step.kernel;
    std::set<int> takes_elements;
    for (const Body& body : kernel.bodies) {
        for (const Statement& statement : body.statements) takes_elements.insert(statement.buffer);
    }
    for (int k = 0; k < std::ssize(kernel.accesses); ++k) {
        if (kernel.lanes.count == 1 || !is_aligned(step, k)) takes_elements.insert(kernel.accesses[k].buffer);
    }
    for (std::size_t k = 0; k < kernel.accesses.size(); ++k) {
        Access& access = kernel.accesses[k];
        const auto& [offset, strides, rates] = step.launch.addresses[k];
        const std::int64_t along_row = strides[kernel.rank - 1];
        access.walk = strides == PerAxis{} ? Walk::fixed
                      : along_row == 1     ? Walk::row
                      : along_row == 0     ? Walk::repeated
                                           : Walk::strided;
        access.aligned = access.buffer >= 0 && !takes_elements.contains(access.buffer);
        access.steps = in_loop && rates[step_index] != 0;
    }
}

Step laid_out(Step step, bool in_loop, const Limits& limits) {
    step.kernel.lanes.count = std::min(step.kernel.as<Stencil>()->cells[step.kernel.rank - 1], 4);
    classify_stencil_accesses(step, in_loop);
    share_out(step.kernel, limits, {}, step.launch);
    return step;
}

}  // namespace

std::variant<Step, NoStencil> plan_stencil(const GridRequest& request, const std::vector<Stored>& arrays,
                                           const std::vector<Series>& series, std::int64_t steps,
                                           const Limits& limits) {
    const bool in_loop = steps > 1;
    if (in_loop && request.states.empty()) return NoStencil{"no state is a grid"};
    const std::vector<Shape> grids = grids_for(shapes_in(request));
    std::vector<NoStencil> refusals;
    TilingGoal goal{.limits = limits, .steps = steps, .fewest_steps = in_loop ? 2 : 1};
    TilingContest contest(goal);
    for (const Shape& grid : grids) {
        auto lowered = lower_to_cells(request, grid);
        if (const NoStencil* refusal = std::get_if<NoStencil>(&lowered)) {
            refusals.push_back(*refusal);
            continue;
        }
        if (limits.family.fuses_multiply_add) contract_products(std::get<GridProgram>(lowered));
        Step step = divide_into_stages(std::get<GridProgram>(lowered), arrays,
                                       limits.gpu ? Borders::apart : Borders::joined);
        find_same_strides(step);
        separate_series(step, series);
        if (std::ssize(step.buffers) > limits.buffers) {
            refusals.push_back({too_many_buffers});
        } else if (cost_of(step.kernel) > limits.family.longest_stencil ||
                   (limits.gpu && argument_words(step) > most_argument_words)) {
            refusals.push_back({too_long});
        } else {
            refusals.push_back({"no tile of this stencil fits the device"});
            measure_reach(std::get<Stencil>(step.kernel.schedule));
            add_interior_stages(step);
            // Each total has a loop within each step, and some drivers count all loops' turns together.
            goal.most_steps = std::min(most_steps_per_launch(step, steps),
                                       longest_kernel_loop / (1 + 2 * std::ssize(request.totals)));
            (limits.gpu ? offer_gpu_tiles : offer_cpu_tiles)(std::move(step), goal, contest);
        }
    }
    if (grids.empty())
        return NoStencil{fmt::format("no state is a grid of 1 to {} long axes", max_grid_rank)};
    if (!contest.best) return refusals.front();
    return laid_out(std::move(*contest.best), in_loop, limits);
}

bool has_rival_tiles(const Step& step, const Limits& limits) {
    const auto* const stencil = step.kernel.as<Stencil>();
    // The tiles set the order of a total's additions.
    return limits.gpu && stencil != nullptr && stencil->streams && !stencil->has_totals();
}

std::vector<Step> rival_tiles(const Step& step, std::int64_t steps, const Limits& limits) {
    const Stencil& planned = *step.kernel.as<Stencil>();
    const double planned_time = time_of_loop(step, steps);
    std::vector<Step> rivals;
    const auto add_best = [&](const auto& differs) {
        const auto is_new = [&](const Stencil& tiles) {
            return differs(tiles) && std::ranges::none_of(rivals, [&](const Step& rival) {
                       return rival.kernel.as<Stencil>()->shape() == tiles.shape();
                   });
        };
        const TilingGoal goal{limits, steps, most_steps_per_launch(step, steps), steps > 1 ? 2 : 1, is_new};
        TilingContest contest(goal);
        offer_gpu_streams(step, goal, contest);
        if (contest.best && time_of_loop(*contest.best, steps) <= greatest_model_error * planned_time)
            rivals.push_back(laid_out(std::move(*contest.best), steps > 1, limits));
    };
    add_best([&](const Stencil& tiles) { return tiles.depth < planned.depth; });
    add_best([&](const Stencil& tiles) { return tiles.depth > planned.depth; });
    add_best([&](const Stencil& tiles) { return tiles.cells != planned.cells; });
    add_best(
        [&](const Stencil& tiles) { return product(tiles.invocations) != product(planned.invocations); });
    return rivals;
}

Step finish_total(Step& stencil, int partial, int whole, Op combination, TaskList& list) {
    const Shape domain{stencil.launch.steps, tile_count(stencil.launch)};
    const auto buffer = std::ranges::find(stencil.buffers, partial) - stencil.buffers.begin();
    list.arrays[partial].size = stencil.launch.buffer_sizes[buffer] = element_count(domain);
    Draft draft(Reduce{}, domain, list.arrays);
    draft.combine(draft.load(partial, dense_address(domain)), whole, combination);
    reduce_over(2, draft.step);
    draft.step.reason = "the tiles' totals must be combined";
    return std::move(draft.step);
}

std::string describe_tiles(const Step& step) {
    const PerAxis& extents = step.launch.of<Stencil>().tile;
    const std::string tile =
        fmt::format("{}", fmt::join(extents.begin(), extents.begin() + step.kernel.rank, " x "));
    const std::int64_t tiles = tile_count(step.launch);
    return fmt::format("{} {}tile{} of {} cells", tiles == 1 ? "one" : std::to_string(tiles),
                       step.kernel.as<Stencil>()->streams ? "streaming " : "", tiles == 1 ? "" : "s", tile);
}

}  // namespace vgpu::ir
