#include "ir/loops/hoist.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "ir/graph/builder.hpp"
#include "ir/loops/transplant.hpp"
#include "ir/schedules/segments.hpp"

namespace vgpu::ir {
namespace {

/// Sorting the positions takes as long as a few scatters, and twice as many on a CPU.
constexpr std::int64_t fewest_steps_to_sort = 8;
/// With more bins, a segmented sum would mostly write zeros.
constexpr std::int64_t most_bins_per_term = 16;
/// The constants of a formula that are worth a sorted copy each.
constexpr std::size_t most_sorted_constants = 4;
constexpr int deepest_sorted_formula = 16;

/// A scatter's terms, sorted by their bins.
struct SortedTerms {
    SortedTerms(Graph& graph, int positions, std::int64_t bins)
        : terms(element_count(graph[positions].shape)), tiles(ceil_div(terms + bins, Segments::tile)) {
        GraphBuilder build(graph);
        const auto number = [&](DType type, std::int64_t value) {
            return build.fill({}, type, static_cast<Bits>(value));
        };
        // For each number below `count`, how many of the keys are less.
        const auto count_below = [&](int keys, std::int64_t count) {
            const int counts = build.scatter(Op::add, build.fill({count}, int32, 0),
                                             build.apply(Op::add, int32, {keys, number(int32, 1)}),
                                             build.fill(build.shape(keys), int32, 1));
            return build.scan(counts, Op::add, 0, {count});
        };
        // Positions that are no bin's come last, and lie in no segment.
        const DType type = build.type(positions) == int64 ? uint64 : uint32;
        const int clamped =
            build.apply(Op::minimum, type, {build.apply(Op::bitcast, type, {positions}), number(type, bins)});
        const int keys = build.flattened(build.apply(Op::cast, int32, {clamped}));
        const auto digits = ceil_div(static_cast<int>(std::bit_width(static_cast<Bits>(bins))), 8);
        order = build.add({{.op = Op::argsort, .type = int32, .runs = digits, .shape = {terms}}, {keys}});

        const int starts = count_below(keys, bins + 1);
        const int headings =
            build.apply(Op::add, int32,
                        {build.slice(starts, 0, 0, bins),
                         build.add(Operation{.op = Op::iota, .type = int32, .shape = {bins}})});
        const int tile_of = build.apply(Op::floor_divide, int32, {headings, number(int32, Segments::tile)});
        layout = build.overlay(build.overlay(build.fill({bins + tiles + 2}, int32, 0), starts, 0, 0),
                               count_below(tile_of, tiles + 1), 0, bins + 1);
    }

    std::int64_t terms;
    std::int64_t tiles;
    int order = 0;
    int layout = 0;  ///< As `Segments` takes it.
};

/// Moves the first axis behind the others if those are short, as an element's matrix is. Neighbouring
/// invocations can then store neighbours.
int with_planes_first(Graph& graph, int id) {
    constexpr std::int64_t most_entries = 32;
    const Shape shape = graph[id].shape;
    const int rank = rank_of(shape);
    if (rank < 2 || element_count(shape) > most_entries * shape[0]) return id;
    Shape moved = shape;
    AxisMap map = AxisMap::identity(rank);
    for (int d = 0; d < rank; ++d) {
        map.axis[d] = static_cast<std::int8_t>((d + rank - 1) % rank);
        moved[map.axis[d]] = shape[d];
    }
    return GraphBuilder(graph).view(id, moved, map);
}

class Hoister {
public:
    Hoister(Graph& outer, const Value& loop, const Limits& limits)
        : outer_(outer),
          loop_(loop),
          body_(loop.body->graph),
          limits_(limits),
          varies_(dependents_of(body_, [&](int id) {
              return follows_step(body_[id], loop.body->series) ||
                     (body_[id].op == Op::input && body_[id].slot < loop.body->states());
          })) {}

    bool has_work() const {
        bool found = false;
        for (int id = 0; id < body_.size(); ++id) {
            if (!body_[id].motion.extents.empty()) return false;
            found = found || (varies_[id] ? should_sort(body_[id]) : has_own_kernel(body_[id].op));
        }
        return found;
    }

    int rebuild() {
        builder_.keep_series(loop_.body->series);
        copies_.assign(body_.values.size(), -1);
        for (int k = 0; k < loop_.body->states(); ++k)
            copies_[state_of(body_, k)] = builder_.add_state(loop_.operands[k]);
        for (int id = 0; id < body_.size(); ++id) {
            if (!varies_[id] || copies_[id] >= 0) continue;
            copies_[id] = should_sort(body_[id])
                              ? segmented_sum(body_[id])
                              : add_like(body_[id], [&](int operand) { return inside(operand); });
        }
        std::vector<int> next;
        for (const Output& output : body_.outputs) next.push_back(inside(output.value));
        return builder_.finish(next, loop_.runs);
    }

private:
    bool should_sort(const Value& value) const {
        if (value.op != Op::scatter || value.combine != Op::add || value.unique || !is_float(value.type) ||
            varies_[value.operands[1]] || loop_.runs < fewest_steps_to_sort)
            return false;
        const std::int64_t terms = element_count(body_[value.operands[1]].shape);
        const std::int64_t bins = element_count(value.shape);
        // A CPU's threads add into few bins of their own, which is faster.
        if (!limits_.gpu && (loop_.runs < 2 * fewest_steps_to_sort || terms > most_bins_per_term * bins))
            return false;
        return terms > 1 && bins > 0 && bins <= most_bins_per_term * terms &&
               terms + bins <= largest_gpu_count;
    }

    int inside(int id) { return varies_[id] ? copies_[id] : builder_.capture(before_(id)); }

    int add_like(Value value, const std::function<int(int)>& translate) {
        for (int& operand : value.operands) operand = translate(operand);
        return builder_.add(std::move(value));
    }

    bool is_one_number(int id) const {
        return body_[id].shape.empty() || body_[id].op == Op::scalar ||
               (body_[id].op == Op::view && body_[body_[id].operands[0]].shape.empty());
    }

    /// Whether a formula depends on the term only through constants, and which those are.
    bool find_constants(int id, int depth, std::set<int>& seen, std::size_t& constants) const {
        const Value& value = body_[id];
        if (is_one_number(id) || !seen.insert(id).second) return true;
        if (!varies_[id]) return ++constants <= most_sorted_constants;
        if (depth == deepest_sorted_formula || (!is_elementwise(value.op) && value.op != Op::gather))
            return false;
        return std::all_of(value.operands.begin() + (value.op == Op::gather ? 1 : 0), value.operands.end(),
                           [&](int operand) { return find_constants(operand, depth + 1, seen, constants); });
    }

    /// The same formula on sorted copies of those constants.
    int in_order(int id, const SortedTerms& sorted, std::map<int, int>& known) {
        if (body_[id].shape.empty()) return inside(id);
        if (known.contains(id)) return known[id];
        Value value = body_[id];
        value.shape = {sorted.terms};
        if (!varies_[id] && !is_one_number(id))
            return known[id] = builder_.capture(GraphBuilder(outer_).gather(before_(id), sorted.order));
        for (std::size_t k = 0; k < value.operands.size(); ++k) {
            const int operand = value.operands[k];
            value.operands[k] =
                value.op == Op::gather && k == 0 ? inside(operand) : in_order(operand, sorted, known);
        }
        return known[id] = builder_.add(std::move(value));
    }

    int segmented_sum(const Value& scatter) {
        const std::int64_t bins = element_count(scatter.shape);
        const int values = scatter.operands[2];
        std::set<int> seen;
        std::size_t constants = 0;
        const bool fuses = find_constants(values, 0, seen, constants);
        const auto arranged = [&](Graph& graph, int id) {
            return fuses || !is_elementwise(body_[values].op) ? id : with_planes_first(graph, id);
        };
        const SortedTerms sorted(outer_, arranged(outer_, before_(scatter.operands[1])), bins);
        std::map<int, int> known;
        const int terms =
            fuses ? in_order(values, sorted, known)
                  : inner_.gather(arranged(builder_.body(), inside(values)), builder_.capture(sorted.order));
        const int sums = inner_.add(
            {{.op = Op::segment_sum, .type = scatter.type, .runs = bins, .shape = {bins + sorted.tiles}},
             {builder_.capture(sorted.layout), terms}});
        return inner_.apply(Op::add, scatter.type,
                            {inside(scatter.operands[0]),
                             inner_.restride(sums, scatter.shape, dense_strides(scatter.shape))});
    }

    Graph& outer_;
    const Value& loop_;
    const Graph& body_;
    const Limits& limits_;
    std::vector<bool> varies_;
    Transplant before_{loop_, body_, outer_};
    LoopBuilder builder_{outer_};
    GraphBuilder inner_{builder_.body()};
    std::vector<int> copies_;  ///< In the new body, of the values that vary.
};

bool has_loop(const Graph& graph) { return std::ranges::count(graph.values, Op::loop, &Value::op) > 0; }

}  // namespace

Graph hoist_from_loops(Graph graph, const Limits& limits) {
    if (!has_loop(graph)) return graph;
    return rewrite(graph, [&](Graph& copy, Value value) {
        if (value.op != Op::loop || value.runs < 2) return copy.add(std::move(value));
        // What leaves an inner loop may leave this one too.
        if (has_loop(value.body->graph)) {
            LoopBody body = *value.body;
            body.graph = hoist_from_loops(std::move(body.graph), limits);
            value.body = std::make_shared<const LoopBody>(std::move(body));
        }
        Hoister hoister(copy, value, limits);
        return hoister.has_work() ? hoister.rebuild() : copy.add(std::move(value));
    });
}

}  // namespace vgpu::ir
