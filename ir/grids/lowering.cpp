#include "ir/grids/lowering.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <unordered_map>

#include "ir/base/errors.hpp"
#include "ir/grids/footing.hpp"
#include "ir/grids/regions.hpp"

namespace vgpu::ir {
namespace {

constexpr std::int64_t longest_shift = 32;
/// On a tiny grid a plain neighbour may be more than half way round.
constexpr std::int64_t plain_shift = 4;
/// A border that is at most this thick may take each of its layers from another distance, as a reflection
/// does.
constexpr std::int64_t thickest_border = 8;
constexpr int most_visits = 60'000;
constexpr int deepest_use = 400;
/// How far a box reaches past the grid along an axis that it does not bound.
constexpr std::int64_t beyond = 64;

std::string describe(const Value& value) {
    const std::string_view what = value.op == Op::view       ? "slice"
                                  : value.op == Op::restride ? "reshape"
                                  : is_update(value.op)      ? "assignment"
                                                             : info(value.op).name;
    return fmt::format("the {} of shape {}{}", what, to_string(value.shape),
                       value.name.empty() ? "" : fmt::format(" that gives {}", value.name));
}

/// Unwinds the recursion.
[[noreturn]] void refuse(const Value& value, std::string_view why) {
    throw NoStencil{fmt::format("{} {}", describe(value), why)};  // NOLINT(hicpp-exception-baseclass)
}

std::int64_t cell_count(const Box& box, int rank) {
    std::int64_t count = 1;
    for (int d = 0; d < rank; ++d) count *= box.high[d] - box.low[d];
    return count;
}

class Lowering {
public:
    /// Along the axes in `flush`, no plane may stand out from the grid.
    Lowering(const GridRequest& request, const Shape& grid, unsigned flush)
        : request_(request),
          graph_(request.graph),
          grid_(grid),
          rank_(rank_of(grid)),
          flush_(flush),
          program_{.grid = grid, .repeats = !request.states.empty()} {}

    GridProgram run() {
        for (std::size_t k = 0; k < request_.results.size(); ++k) add_result(k);
        for (const Target& total : request_.totals) add_total(total);
        for (const Probe& probe : request_.probes) add_probe(probe);
        return std::move(program_);
    }

    /// The axes along which a plane stands out from the grid, and would be wrong if the grid wrapped.
    unsigned unsafe_axes() const { return unsafe_; }

private:
    struct Known {
        Site site;
        Box region;
        int expression;
    };

    Cells& cells() { return program_.cells; }
    bool is_stored(int id) const { return request_.array_of[id] >= 0; }
    bool is_state(int id) const { return std::ranges::count(request_.states, id) > 0; }

    Footing whole_footing(int id) const {
        const auto footing = footing_of(graph_[id].shape, grid_, true);
        if (!footing || intersect(footing->box, whole_box(grid_)) != footing->box)
            refuse(graph_[id], fmt::format("does not lie on the grid of shape {}", to_string(grid_)));
        return *footing;
    }

    void add_result(std::size_t k) {
        const auto [id, array] = request_.results[k];
        const Shape& shape = graph_[id].shape;
        const Footing footing = whole_footing(id);
        for (const PerAxis& plane : footing.planes_of(shape)) {
            const Site site = footing.site_of(plane, shape);
            if (program_.repeats)
                program_.next[whole_plane(request_.states[k], footing, plane)] =
                    static_cast<int>(program_.outputs.size());
            const int expression = use(id, site, footing.box);
            if (footing.is_uniform() && cells().varies(expression))
                refuse(graph_[id], "is taken from the grid");
            program_.outputs.push_back(
                {expression, array, position_of(site, shape).affine(), footing.box, footing.is_uniform()});
        }
    }

    void add_total(const Target& total) {
        const Value& reduction = graph_[total.value];
        const int source = reduction.operands[0];
        const Footing footing = whole_footing(source);
        if (footing.is_uniform()) refuse(reduction, "is not over the grid");
        int all = -1;
        for (const PerAxis& plane : footing.planes_of(graph_[source].shape))
            all = combined(reduction.combine, all,
                           use(source, footing.site_of(plane, graph_[source].shape), footing.box));
        program_.observed.push_back(
            {.expression = all, .combine = reduction.combine, .array = total.array, .box = footing.box});
    }

    void add_probe(const Probe& probe) {
        const Shape& shape = graph_[probe.value].shape;
        const Footing footing = whole_footing(probe.value);
        if (footing.is_uniform()) refuse(graph_[probe.value], "is not over the grid");
        for (const PerAxis& plane : footing.planes_of(shape)) {
            const Site site = footing.site_of(plane, shape);
            program_.observed.push_back({.expression = use(probe.value, site, footing.box),
                                         .positions = use(probe.positions, site, footing.box),
                                         .array = probe.array,
                                         .box = footing.box});
        }
    }

    int combined(Op op, int so_far, int term) {
        return so_far < 0 ? term : cells().apply(op, cells().statements[term].type, {so_far, term, -1});
    }

    int integer(std::int64_t value, DType type = int32) {
        return cells().scalar(
            {.literal = type == int32 ? static_cast<std::uint32_t>(value) : static_cast<Bits>(value),
             .type = type});
    }

    /// The quotient of a division by a positive number or, with `remainder`, what that leaves.
    int divide(int numerator, std::int64_t divisor, bool remainder) {
        const DType type = cells().statements[numerator].type;
        const auto bits = static_cast<std::uint64_t>(divisor);
        if (!std::has_single_bit(bits))
            return cells().apply(remainder ? Op::remainder : Op::floor_divide, type,
                                 {numerator, integer(divisor, type), -1});
        return cells().apply(
            remainder ? Op::bitwise_and : Op::right_shift, type,
            {numerator, integer(remainder ? divisor - 1 : std::countr_zero(bits), type), -1});
    }

    int number(const Linear& linear, DType type) {
        const int numerator = cells().read(type, {.address = linear.affine()});
        return linear.divisor == 1 ? numerator : divide(numerator, linear.divisor, false);
    }

    /// The expression that is a value's element at a site, for the cells of a region.
    int use(int id, const Site& given, const Box& region) {
        const Value& value = graph_[id];
        if (++uses_ > most_visits || ++depth_ > deepest_use)
            refuse(value, "makes one step too long for one kernel");
        const Site site = settled(given, value.shape, region, rank_);
        std::vector<Known>& known = known_[id];
        auto same = std::ranges::find_if(
            known, [&](const Known& other) { return other.region == region && other.site == site; });
        if (same == known.end()) {
            const std::optional<int> tapped = tap(id, site, region);
            const int expression = tapped ? *tapped : compute(id, site, region);
            same = known.insert(known.end(), {site, region, expression});
        }
        --depth_;
        return same->expression;
    }

    std::optional<Footing> footing_for_planes(int id, const Site& site) const {
        const Value& value = graph_[id];
        if (is_state(id)) return whole_footing(id);
        if (!is_stored(id) && (value.operands.empty() || is_view(value.op))) return std::nullopt;
        // What is computed and then transposed lies on the grid the way that it is read.
        std::vector<int> followed(rank_, -1);
        for (int k = 0; k < std::ssize(site.coordinates) && !is_stored(id); ++k) {
            if (const auto axis = site.coordinates[k].only_axis()) followed[*axis] = k;
        }
        const auto footing = std::ranges::count(followed, -1) == 0
                                 ? footing_along(followed, value.shape, grid_)
                                 : footing_of(value.shape, grid_);
        return footing && !footing->is_uniform() && (standing_out(footing->box) & flush_) == 0 ? footing
                                                                                               : std::nullopt;
    }

    unsigned standing_out(const Box& box) const {
        unsigned axes = 0;
        for (int d = 0; d < rank_; ++d) axes |= box.low[d] < 0 || box.high[d] > grid_[d] ? 1U << d : 0;
        return axes;
    }

    /// A value's element as a near cell of one of its planes, if it is one.
    std::optional<int> tap(int id, const Site& site, const Box& region) {
        const std::optional<Footing> footing = footing_for_planes(id, site);
        if (!footing || site.position) return std::nullopt;
        const Shape& shape = graph_[id].shape;
        PerAxis plane{};
        for (int k = 0; k < rank_of(shape); ++k) {
            if (std::ranges::count(footing->axes, k) > 0) continue;
            if (!site.coordinates[k].is_fixed()) return std::nullopt;
            plane[k] = std::clamp<std::int64_t>(site.coordinates[k].offset, 0, shape[k] - 1);
        }
        // A constant that only a border needs is loaded there.
        if (is_stored(id) && !is_state(id) && !planes_.contains({id, footing->axes, plane}) &&
            4 * cell_count(region, rank_) < element_count(grid_))
            return std::nullopt;

        GridVector shift{};
        std::array wraps = program_.wraps;
        for (int d = 0; d < std::ssize(footing->axes); ++d) {
            const Linear& coordinate = site.coordinates[footing->axes[d]];
            const std::int64_t thickness = region.high[d] - region.low[d];
            std::int64_t distance = coordinate.offset + footing->box.low[d];
            if (thickness == 1 && coordinate.is_fixed()) {
                distance -= region.low[d];
            } else if (coordinate != Linear::along(d, coordinate.offset)) {
                if (thickness == 1 || thickness > thickest_border) return std::nullopt;
                return layer_by_layer(id, site, region, d);
            }
            if (std::abs(distance) > std::max(plain_shift, grid_[d] / 2)) {
                distance -= distance > 0 ? grid_[d] : -grid_[d];
                wraps[d] = true;
            }
            if (std::abs(distance) > longest_shift) return std::nullopt;
            shift[d] = static_cast<int>(distance);
        }
        program_.wraps = wraps;
        return cells().shifted(whole_plane(id, *footing, plane), shift);
    }

    int layer_by_layer(int id, const Site& site, const Box& region, int axis) {
        Box first = region;
        Box rest = region;
        first.high[axis] = ++rest.low[axis];
        const int others = use(id, site, rest);
        return choose(first, region, use(id, site, first), others);
    }

    int whole_plane(int id, const Footing& footing, const PerAxis& plane) {
        if (const auto known = planes_.find({id, footing.axes, plane}); known != planes_.end())
            return known->second;
        const Value& value = graph_[id];
        const Site site = footing.site_of(plane, value.shape);
        const int expression = is_stored(id)
                                   ? cells().read(value.type, {request_.array_of[id],
                                                               position_of(site, value.shape).affine(), true})
                                   : compute(id, site, footing.box);
        unsafe_ |= standing_out(footing.box) & (is_stored(id) ? ~0U : cells().coordinates_used(expression));
        for (int d = 0; d < rank_; ++d)
            program_.margin[d] =
                std::max(program_.margin[d], static_cast<int>(footing.box.high[d] - grid_[d]));
        return planes_[{id, footing.axes, plane}] = expression;
    }

    int compute(int id, const Site& site, const Box& region) {
        const Value& value = graph_[id];
        if (is_state(id))
            refuse(reader_ != nullptr ? *reader_ : value,
                   "takes cells of a state that are no near neighbours");
        if (!value.motion.extents.empty()) refuse(value, "shrinks or grows");
        if (element_count(value.shape) == 0) refuse(value, "is empty");
        const int expression =
            is_stored(id) ? load(id, position_of(site, value.shape)) : expand(value, site, region);
        if (!is_stored(id)) cells().offer_name(expression, value.name);
        return expression;
    }

    int load(int id, const Linear& position) {
        const int array = request_.array_of[id];
        if (position.divisor == 1) return cells().read(graph_[id].type, {array, position.affine()});
        return cells().gather(graph_[id].type, array,
                              number(position, element_count(graph_[id].shape) < 1 << 28 ? int32 : int64));
    }

    int expand(const Value& value, const Site& site, const Box& region) {
        switch (value.op) {
            case Op::scalar: return cells().scalar({value.slot, value.bits, value.type});
            case Op::iota: return number(position_of(site, value.shape), value.type);
            case Op::materialise: return use(value.operands[0], site, region);
            case Op::view:
            case Op::restride: return expand_view(value, site, region);
            case Op::update:
            case Op::overlay: return expand_update(value, site, region);
            case Op::reduce: return expand_reduction(value, site, region);
            case Op::matmul: return expand_product(value, site, region);
            case Op::gather: return expand_gather(value, site, region);
            default: break;
        }
        if (!is_elementwise(value.op)) refuse(value, "needs the whole array");
        std::array operands{-1, -1, -1};
        for (std::size_t k = 0; k < value.operands.size(); ++k)
            operands[k] = use(value.operands[k], site, region);
        return cells().apply(value.op, value.type, operands);
    }

    int expand_view(const Value& view, const Site& site, const Box& region) {
        const std::optional<Site> behind = site_behind(graph_, view, site);
        if (!behind) refuse(view, "is reshaped across the grid's axes");
        const Value* const outer = std::exchange(reader_, &view);
        const int expression = use(view.operands[0], *behind, region);
        reader_ = outer;
        return expression;
    }

    int expand_gather(const Value& gather, const Site& site, const Box& region) {
        const Value& table = graph_[gather.operands[0]];
        // A row of a constant table is as good as the table, if its positions are known to be in range.
        const bool is_row = !is_stored(gather.operands[0]) && gather.unique && table.op == Op::view &&
                            rank_of(table.shape) == 1;
        const int source = is_row ? table.operands[0] : gather.operands[0];
        if (!is_stored(source) || is_state(source))
            refuse(gather, "reads an array that changes at computed indices");
        int position = use(gather.operands[1], site, region);
        if (is_row) {
            const DType type = cells().statements[position].type;
            Linear row =
                position_of(*site_behind(graph_, table, {{Linear::along(0, 0)}}), graph_[source].shape);
            const int stride = integer(std::exchange(row.strides[0], 0), type);
            position = combined(Op::add, number(row, type), combined(Op::multiply, position, stride));
        }
        return cells().gather(gather.type, request_.array_of[source], position);
    }

    /// `inside` for the cells of a box, and `outside` for the rest of a region.
    int choose(Box box, const Box& region, int inside, int outside) {
        unsigned bounded = 0;
        for (int d = 0; d < rank_; ++d) {
            if (box.low[d] > region.low[d] || box.high[d] < region.high[d]) bounded |= 1U << d;
            // Boxes then differ less, and more tiles lie within them.
            if (box.low[d] == region.low[d]) box.low[d] = -beyond;
            if (box.high[d] == region.high[d]) box.high[d] = grid_[d] + beyond;
        }
        if (bounded == 0) return inside;
        return cells().apply(Op::where, cells().statements[inside].type,
                             {cells().inside(box, bounded), inside, outside});
    }

    int expand_update(const Value& update, const Site& site, const Box& region) {
        if (update.motion.any()) refuse(update, "moves from step to step");
        const auto written = written_cells(graph_, update, site, region);
        if (!written) refuse(update, "is read across the grid's axes");
        if (is_empty(written->box, rank_)) return use(update.operands[0], site, region);
        const Box rest = written->multiples.empty() ? subtract(region, written->box, rank_) : region;
        if (is_empty(rest, rank_)) return use(update.operands[1], written->source, region);

        const int old = use(update.operands[0], site, rest);
        int fresh = use(update.operands[1], written->source, written->box);
        int remainders = -1;
        for (const Linear& multiple : written->multiples)
            remainders =
                combined(Op::bitwise_or, remainders,
                         divide(cells().read(int32, {.address = multiple.affine()}), multiple.divisor, true));
        if (remainders >= 0) {
            const int is_written = cells().apply(Op::equal, bool_, {remainders, integer(0), -1});
            fresh = cells().apply(Op::where, update.type, {is_written, fresh, old});
        }
        return choose(written->box, region, fresh, old);
    }

    int expand_reduction(const Value& reduction, const Site& site, const Box& region) {
        const Shape& shape = graph_[reduction.operands[0]].shape;
        const std::int64_t terms = element_count(shape) / element_count(reduction.shape);
        if (terms > most_terms) refuse(reduction, "needs the whole array");
        if (site.position) refuse(reduction, "is reshaped across the grid's axes");
        int all = -1;
        for (std::int64_t term = 0; term < terms; ++term) {
            Site source;
            auto kept = site.coordinates.begin();
            std::int64_t inner = terms;
            for (int k = 0; k < rank_of(shape); ++k)
                source.coordinates.push_back(
                    (reduction.axes >> k & 1) != 0 ? Linear{term / (inner /= shape[k]) % shape[k]} : *kept++);
            all = combined(reduction.combine, all, use(reduction.operands[0], source, region));
        }
        return all;
    }

    int expand_product(const Value& product, const Site& site, const Box& region) {
        const std::int64_t terms = graph_[product.operands[0]].shape[-1];
        if (terms > most_planes) refuse(product, "needs whole rows");
        if (site.position) refuse(product, "is reshaped across the grid's axes");
        int all = -1;
        for (std::int64_t term = 0; term < terms; ++term) {
            std::array factors{-1, -1, -1};
            for (const int k : {0, 1}) {
                Site factor = site;
                *(factor.coordinates.end() - 1 - k) = {term};
                factors[k] = use(product.operands[k], factor, region);
            }
            all = combined(Op::add, all, cells().apply(Op::multiply, product.type, factors));
        }
        return all;
    }

    const GridRequest& request_;
    const Graph& graph_;
    const Shape& grid_;
    int rank_;
    unsigned flush_;
    GridProgram program_;
    std::unordered_map<int, std::vector<Known>> known_;
    std::map<std::tuple<int, std::vector<int>, PerAxis>, int> planes_;
    const Value* reader_ = nullptr;  ///< The innermost view that is being expanded.
    unsigned unsafe_ = 0;
    int uses_ = 0;
    int depth_ = 0;
};

}  // namespace

std::variant<GridProgram, NoStencil> lower_to_cells(const GridRequest& request, const Shape& grid) try {
    // Which axes wrap is known only at the end.
    for (unsigned flush = 0;;) {
        Lowering lowering(request, grid, flush);
        GridProgram program = lowering.run();
        unsigned wrapping = 0;
        for (int d = 0; d < max_grid_rank; ++d) wrapping |= program.wraps[d] ? 1U << d : 0;
        if ((lowering.unsafe_axes() & wrapping) == 0) return program;
        flush |= wrapping;
    }
} catch (NoStencil& refusal) {
    return std::move(refusal);
}

}  // namespace vgpu::ir
