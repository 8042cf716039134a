#include "ir/plan/scatters.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <span>

#include "ir/graph/builder.hpp"

namespace vgpu::ir {
namespace {

/// Gives the last of each run of equal positions the sum of the run's values, by doubling.
int sum_runs(GraphBuilder& build, int positions, int values) {
    const std::int64_t count = build.shape(positions)[0];
    const DType type = build.type(values);
    for (std::int64_t distance = 1; distance < count; distance *= 2) {
        const auto earlier = [&](int source) { return build.slice(source, 0, 0, count - distance); };
        const auto later = [&](int source) { return build.slice(source, 0, distance, count - distance); };
        const int same_run = build.apply(Op::equal, bool_, {earlier(positions), later(positions)});
        const int sum = build.apply(Op::add, type, {earlier(values), later(values)});
        const int summed = build.apply(Op::where, type, {same_run, sum, later(values)});
        values = build.apply(Op::materialise, type, {build.overlay(values, summed, 0, distance)});
    }
    return values;
}

/// Sorts a scatter's writes by position, and keeps one for each position.
void make_unique(GraphBuilder& build, Value& scatter) {
    for (const int k : {1, 2}) scatter.operands[k] = build.flattened(scatter.operands[k]);
    const DType index_type = build.type(scatter.operands[1]);
    const Shape shape = build.shape(scatter.operands[1]);
    const int order = build.apply(Op::argsort, int32, {scatter.operands[1]});
    const int positions =
        build.apply(Op::materialise, index_type, {build.gather(scatter.operands[1], order)});
    const int values = build.gather(scatter.operands[2], order);

    const int skip = build.fill({}, index_type, index_type == int32 ? Bits{0xffffffff} : ~Bits{0});
    const int own = build.slice(positions, 0, 0, shape[0] - 1);
    const int repeats = build.apply(Op::equal, bool_, {own, build.slice(positions, 0, 1, shape[0] - 1)});
    scatter.operands[1] =
        build.overlay(positions, build.apply(Op::where, index_type, {repeats, skip, own}), 0, 0);
    scatter.operands[2] = scatter.combine == Op::add ? sum_runs(build, positions, values) : values;
    scatter.unique = true;
}

struct Terms {
    int positions;
    int values;
};

std::int64_t count_terms(const GraphBuilder& build, std::span<const Terms> lists) {
    std::int64_t count = 0;
    for (const Terms& terms : lists) count += element_count(build.shape(terms.values));
    return count;
}

/// Sums floats as integers, whose addition is associative. Each bin has the scale of its own greatest term,
/// so a small bin keeps its digits beside a large one. A float32 takes one limb of 64 bits, and a float64
/// two.
class FixedPointSum {
public:
    FixedPointSum(GraphBuilder& build, int base, std::span<const Terms> lists)
        : build_(build),
          base_(base),
          lists_(lists),
          type_(build.type(base)),
          limb_bits_(62 - static_cast<int>(std::bit_width(static_cast<Bits>(count_terms(build, lists))))) {}

    int add() {
        int tops = zeros(uint32);
        for (const auto& [positions, values] : lists_)
            tops = build_.scatter(Op::maximum, tops, positions, top_words(values));
        const int first = sums_of_limb(1, tops);
        int sum = weighted(first, 1);
        if (is_double()) sum = with(Op::add, sum, weighted(sums_of_limb(2, tops), 2));
        const int total =
            with(Op::add, base_, choice(is_finite(tops), scaled(sum, tops), beyond_finite(tops, first)));
        return choice(test(Op::equal, tops, number(uint32, 0)), base_, total);
    }

private:
    bool is_double() const { return type_ == float64; }
    DType bits_type() const { return is_double() ? uint64 : uint32; }
    int fraction_bits() const { return is_double() ? 52 : 23; }
    int exponent_shift() const { return fraction_bits() % 32; }  ///< In a top word.
    int exponent_bias() const { return is_double() ? 1023 : 127; }
    std::int64_t infinite_top() const { return std::int64_t{2 * exponent_bias() + 1} << exponent_shift(); }

    int zeros(DType type) { return build_.fill(build_.shape(base_), type, 0); }
    int number(DType type, std::int64_t value) {
        return build_.fill(
            {}, type, bytes_of(type) == 4 ? static_cast<std::uint32_t>(value) : static_cast<Bits>(value));
    }
    int real(double value) {
        return build_.fill({}, type_,
                           is_double() ? std::bit_cast<Bits>(value)
                                       : std::bit_cast<std::uint32_t>(static_cast<float>(value)));
    }
    int with(Op op, int a, int b) { return build_.apply(op, build_.type(a), {a, b}); }
    int with_number(Op op, int a, std::int64_t b) { return with(op, a, number(build_.type(a), b)); }
    int test(Op op, int a, int b) { return build_.apply(op, bool_, {a, b}); }
    int choice(int condition, int a, int b) {
        return build_.apply(Op::where, build_.type(a), {condition, a, b});
    }
    int cast(int a, DType type) { return build_.type(a) == type ? a : build_.apply(Op::cast, type, {a}); }

    int bits(int values) { return build_.apply(Op::bitcast, bits_type(), {values}); }
    int is_negative(int values) { return build_.apply(Op::signbit, bool_, {values}); }
    int is_finite(int tops) { return test(Op::less, tops, number(uint32, infinite_top())); }

    /// The upper 32 bits of each term's magnitude, and at least 1. Then come infinity, its negative and NaN.
    int top_words(int values) {
        const int word =
            cast(is_double() ? with_number(Op::right_shift, bits(values), 32) : bits(values), uint32);
        const int top = with_number(Op::bitwise_or, with_number(Op::bitwise_and, word, 0x7fffffff), 1);
        const int of_infinity =
            with(Op::add, number(uint32, infinite_top()), cast(is_negative(values), uint32));
        return choice(build_.apply(Op::isnan, bool_, {values}), number(uint32, infinite_top() + 2),
                      choice(is_finite(top), top, of_infinity));
    }

    /// The exponent's field, which for a denormal counts as 1.
    int exponent_of(int tops) {
        return with_number(Op::maximum, cast(with_number(Op::right_shift, tops, exponent_shift()), int32), 1);
    }

    /// Limb `k` of each term, from 1 on. In a bin that is not finite, it counts the positive infinities.
    int limb(int k, int values, int tops) {
        const int own_top = top_words(values);
        const int is_normal = test(Op::less_equal, number(uint32, 1 << exponent_shift()), own_top);
        const int fraction =
            with_number(Op::bitwise_and, bits(values), (std::int64_t{1} << fraction_bits()) - 1);
        const int mantissa =
            cast(choice(is_normal, with_number(Op::bitwise_or, fraction, std::int64_t{1} << fraction_bits()),
                        fraction),
                 uint64);
        const int shift = with_number(Op::add, with(Op::subtract, exponent_of(own_top), exponent_of(tops)),
                                      k * limb_bits_ - fraction_bits() - 1);
        const int magnitude = cast(build_.apply(Op::abs, int32, {shift}), uint64);
        const int moved =
            choice(test(Op::less, shift, number(int32, 0)), with(Op::right_shift, mantissa, magnitude),
                   with(Op::left_shift, mantissa, magnitude));
        const int digits =
            cast(with_number(Op::bitwise_and, moved, (std::int64_t{1} << limb_bits_) - 1), int64);
        return choice(is_finite(tops),
                      choice(is_negative(values), build_.apply(Op::negative, int64, {digits}), digits),
                      cast(test(Op::equal, own_top, number(uint32, infinite_top())), int64));
    }

    int sums_of_limb(int k, int tops) {
        int sums = zeros(int64);
        for (const auto& [positions, values] : lists_)
            sums = build_.scatter(Op::add, sums, positions, limb(k, values, build_.gather(tops, positions)));
        return sums;
    }

    /// The sums of limb `k`, in units of the power of two at or below each bin's greatest term.
    int weighted(int sums, int k) {
        return with(Op::multiply, cast(sums, type_), real(std::ldexp(2.0, -k * limb_bits_)));
    }

    int scaled(int sums, int tops) {
        const int power = with_number(Op::left_shift, cast(exponent_of(tops), bits_type()), fraction_bits());
        return with(Op::multiply, sums, build_.apply(Op::bitcast, type_, {power}));
    }

    int beyond_finite(int tops, int positive_infinities) {
        constexpr double infinity = std::numeric_limits<double>::infinity();
        const int is_positive = test(Op::equal, tops, number(uint32, infinite_top()));
        const int only_negative =
            with(Op::bitwise_and, test(Op::equal, tops, number(uint32, infinite_top() + 1)),
                 test(Op::equal, positive_infinities, number(int64, 0)));
        return choice(is_positive, real(infinity),
                      choice(only_negative, real(-infinity), real(std::numeric_limits<double>::quiet_NaN())));
    }

    GraphBuilder& build_;
    int base_;
    std::span<const Terms> lists_;
    DType type_;
    int limb_bits_;  ///< So few that the sum of all terms fits a limb.
};

/// Adds one number, which is `like`, for each term.
int add_by_counting(GraphBuilder& build, int base, int positions, Value like) {
    const int counts = build.scatter(Op::add, build.fill(build.shape(base), int32, 0), positions,
                                     build.fill(build.shape(positions), int32, 1));
    like.shape = {};
    const DType type = like.type;
    const int sums =
        build.apply(Op::multiply, type, {build.apply(Op::cast, type, {counts}), build.add(like)});
    return build.apply(Op::where, type,
                       {build.apply(Op::equal, bool_, {counts, build.fill({}, int32, 0)}), base,
                        build.apply(Op::add, type, {base, sums})});
}

class ScatterRewriter {
public:
    explicit ScatterRewriter(const Graph& graph) : graph_(graph), uses_(count_uses(graph)) {}

    Graph run() {
        int id = 0;
        return rewrite(graph_, [&](Graph& copy, Value value) {
            const bool base_is_own = value.op == Op::scatter && uses_[graph_[id].operands[0]] == 1;
            ++id;
            return value.op == Op::scatter ? add(copy, std::move(value), base_is_own)
                                           : copy.add(std::move(value));
        });
    }

private:
    struct Sum {
        int base;
        std::vector<Terms> lists;
    };

    int add(Graph& copy, Value scatter, bool base_is_own) {
        GraphBuilder build(copy);
        const int base = scatter.operands[0];
        const Terms terms{scatter.operands[1], scatter.operands[2]};
        const std::int64_t count = element_count(build.shape(terms.positions));
        if (scatter.unique || count <= 1 || (scatter.combine == Op::add && is_integer(scatter.type)))
            return copy.add(std::move(scatter));
        // The other ways pass over all the bins, where a sort touches only those that get a term.
        if (scatter.combine != Op::add || element_count(scatter.shape) > most_bins_per_term * count) {
            make_unique(build, scatter);
            return copy.add(std::move(scatter));
        }
        const Value source =
            copy[is_view(copy[terms.values].op) ? copy[terms.values].operands[0] : terms.values];
        if (source.op == Op::scalar) return add_by_counting(build, base, terms.positions, source);

        // Scatters one after another, as of a particle to the corners of its cell, are one sum.
        const bool continues =
            base_is_own && sums_.contains(base) && sums_[base].lists.size() < longest_chain;
        Sum sum = continues ? sums_[base] : Sum{base};
        sum.lists.push_back(terms);
        const int result = FixedPointSum(build, sum.base, sum.lists).add();
        sums_[result] = std::move(sum);
        return result;
    }

    static constexpr std::int64_t most_bins_per_term = 16;
    static constexpr std::size_t longest_chain = 9;

    const Graph& graph_;
    std::vector<int> uses_;
    std::map<int, Sum> sums_;  ///< By their value in the copy.
};

}  // namespace

Graph make_scatters_parallel(const Graph& graph) { return ScatterRewriter(graph).run(); }

}  // namespace vgpu::ir
