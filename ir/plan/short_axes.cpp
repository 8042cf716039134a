#include "ir/plan/short_axes.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <span>

#include "ir/graph/builder.hpp"

namespace vgpu::ir {
namespace {

constexpr std::int64_t longest_unrolled = 16;
/// The planes of a vector of totals, such as a force, which one kernel then reduces side by side.
constexpr std::int64_t most_components = 4;
/// The terms for each element that they come from. With fewer, an axis is short, and tiles take its planes.
constexpr std::int64_t least_pairing = 12;
constexpr std::int64_t fewest_terms = 1 << 14;
constexpr int deepest_formula = 32;

Shape without_axis(const Shape& shape, int axis) {
    Shape rest;
    for (int d = 0; d < rank_of(shape); ++d) {
        if (d != axis) rest.push_back(shape[d]);
    }
    return rest;
}

/// The map of a view that lacks one axis of its source, and takes plane `k` of it.
AxisMap plane_map(int rank, int axis, std::int64_t k) {
    AxisMap map = AxisMap::identity(rank);
    for (int d = axis + 1; d < rank; ++d) --map.axis[d];
    map.axis[axis] = 0;
    map.step[axis] = 0;
    map.start[axis] = k;
    return map;
}

/// For each value, whether only reductions need it, through elementwise work.
std::vector<bool> find_reduced(const Graph& graph) {
    std::vector<bool> is_reduced(graph.values.size(), true);
    for (const Output& output : graph.outputs)
        is_reduced[output.value] = is_reduced[output.value] && !output.required;
    for (int id = graph.size() - 1; id >= 0; --id) {
        const Op op = graph[id].op;
        for (const int operand : graph[id].operands)
            is_reduced[operand] =
                is_reduced[operand] && (op == Op::reduce || (is_elementwise(op) && is_reduced[id]));
    }
    return is_reduced;
}

class Unroller {
public:
    explicit Unroller(Graph& graph) : graph_(graph), build_(graph) {}

    int add(Value value) {
        if (value.op != Op::reduce || !is_of_pairs(value.operands[0])) return graph_.add(std::move(value));
        const Shape terms = graph_[value.operands[0]].shape;
        const int axis = std::countr_zero(value.axes);
        if (std::has_single_bit(value.axes) && terms[axis] <= longest_unrolled) return unrolled(value, axis);
        for (int d = 0; d < rank_of(terms) && facts(value.operands[0]).has_unrolled; ++d) {
            if ((value.axes >> d & 1) == 0 && terms[d] > 1 && terms[d] <= most_components)
                return by_components(value, d);
        }
        return graph_.add(std::move(value));
    }

    bool has_short_sums(const Value& product) {
        const std::int64_t length = graph_[product.operands[0]].shape[-1];
        return rank_of(product.shape) < max_ndim && length <= longest_unrolled &&
               std::min(product.shape[-2], product.shape[-1]) >= least_pairing &&
               length * element_count(product.shape) >= fewest_terms;
    }

private:
    struct Facts {
        std::int64_t source_size = 0;  ///< Of the largest stored array that it is made from.
        bool has_unrolled = false;
        bool moves = false;
    };

    Facts& facts(int id) {
        while (std::ssize(facts_) <= id) {
            const Value& value = graph_.values[facts_.size()];
            Facts own{.moves = value.motion.any()};
            const bool is_fused = is_elementwise(value.op) || value.op == Op::view;
            if (!is_fused && value.op != Op::scalar) own.source_size = element_count(value.shape);
            for (const int operand : std::span(value.operands).first(is_fused ? value.operands.size() : 0)) {
                const Facts& other = facts_[operand];
                own = {std::max(own.source_size, other.source_size), own.has_unrolled || other.has_unrolled,
                       own.moves || other.moves};
            }
            facts_.push_back(own);
        }
        return facts_[id];
    }

    bool is_of_pairs(int id) {
        const std::int64_t terms = element_count(graph_[id].shape);
        return !facts(id).moves && terms >= std::max(fewest_terms, least_pairing * facts(id).source_size);
    }

    /// Takes the plane of an elementwise value's operands, so that nothing computes the whole value.
    int plane_of(int id, int axis, std::int64_t k, int depth = 0) {
        Value value = graph_[id];
        if (value.shape.empty()) return id;
        if (const auto known = planes_.find({id, axis, k}); known != planes_.end()) return known->second;
        const AxisMap map = plane_map(rank_of(value.shape), axis, k);
        value.shape = without_axis(value.shape, axis);
        if (!is_elementwise(value.op) || depth == deepest_formula) return build_.view(id, value.shape, map);
        for (int& operand : value.operands) operand = plane_of(operand, axis, k, depth + 1);
        value.name = {};
        return planes_[{id, axis, k}] = graph_.add(std::move(value));
    }

    int unrolled(const Value& reduction, int axis) {
        const int terms = reduction.operands[0];
        int total = plane_of(terms, axis, 0);
        for (std::int64_t k = 1; k < build_.shape(terms)[axis]; ++k)
            total = build_.apply(reduction.combine, reduction.type, {total, plane_of(terms, axis, k)});
        facts(total).has_unrolled = true;
        return total;
    }

    int by_components(const Value& reduction, int axis) {
        const unsigned earlier = (1U << axis) - 1;
        const int kept = axis - std::popcount(reduction.axes & earlier);
        Value component = reduction;
        component.axes =
            static_cast<std::uint8_t>((reduction.axes & earlier) | (reduction.axes >> 1 & ~earlier));
        component.shape = without_axis(reduction.shape, kept);
        component.name = {};
        int stacked = build_.fill(reduction.shape, reduction.type, 0);
        for (std::int64_t k = 0; k < reduction.shape[kept]; ++k) {
            component.operands = {plane_of(reduction.operands[0], axis, k)};
            const int totals = graph_.add(component);
            stacked = graph_.add({{.op = Op::overlay,
                                   .type = reduction.type,
                                   .shape = reduction.shape,
                                   .map = plane_map(rank_of(reduction.shape), kept, k)},
                                  {stacked, totals}});
        }
        return stacked;
    }

    Graph& graph_;
    GraphBuilder build_;
    std::vector<Facts> facts_;
    std::map<std::tuple<int, int, std::int64_t>, int> planes_;
};

/// The products behind each element, and their axis. The last axis is that along which the right factor lies
/// in memory.
Value sum_of_products(Graph& graph, const Value& product) {
    GraphBuilder build(graph);
    const int rank = rank_of(product.shape);
    const Value& right = graph[product.operands[1]];
    const bool is_transposed = right.op == Op::view && right.map.axis[rank - 1] == rank - 2 &&
                               rank_of(graph[right.operands[0]].shape) == rank;
    const int inner = is_transposed || product.shape[-1] < 8 ? rank : rank - 1;
    const int columns = 2 * rank - 1 - inner;
    Shape terms = product.shape;
    terms.push_back(product.shape[-1]);
    terms[inner] = right.shape[-2];
    std::array maps{AxisMap::identity(rank), AxisMap::identity(rank)};
    maps[0].axis[rank - 1] = maps[1].axis[rank - 2] = static_cast<std::int8_t>(inner);
    maps[1].axis[rank - 1] = static_cast<std::int8_t>(columns);
    const int products = build.apply(
        Op::multiply, product.type,
        {build.view(product.operands[0], terms, maps[0]), build.view(product.operands[1], terms, maps[1])});
    return {{.op = Op::reduce,
             .type = product.type,
             .combine = Op::add,
             .axes = static_cast<std::uint8_t>(1U << inner),
             .shape = product.shape},
            {products}};
}

}  // namespace

Graph unroll_short_sums(const Graph& graph, const Limits& limits) {
    const std::vector<bool> is_reduced = find_reduced(graph);
    std::optional<Unroller> unroller;
    int id = 0;
    return rewrite(graph, [&](Graph& copy, Value value) {
        if (!unroller) unroller.emplace(copy);
        // On a CPU, BLAS is faster than any fused loop.
        if (is_reduced[id++] && value.op == Op::matmul && limits.gpu && unroller->has_short_sums(value))
            value = sum_of_products(copy, value);
        return unroller->add(std::move(value));
    });
}

int product_as_sum(Graph& graph, const Value& product) { return graph.add(sum_of_products(graph, product)); }

Graph products_as_sums(const Graph& graph) {
    return rewrite(graph, [](Graph& copy, Value value) {
        const bool fits = value.op == Op::matmul && rank_of(value.shape) < max_ndim;
        return fits ? product_as_sum(copy, value) : copy.add(std::move(value));
    });
}

}  // namespace vgpu::ir
