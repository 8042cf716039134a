#include "vgpu/random.hpp"

#include <cmath>

#include "frontend/array/elements.hpp"
#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/ops/elementwise.hpp"
#include "frontend/random/draw.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/patterns.hpp"
#include "vgpu/reductions.hpp"

namespace vgpu::random {

using namespace frontend;

namespace {

constexpr std::uint64_t low_word = 0xffffffff;

/// The upper half of the product of uint32 or uint64 numbers.
Array upper_half(const Array& x, std::uint64_t y) {
    if (type_of(x) == uint32) return apply("integers", Op::multiply_high, uint32, {x, y});
    const Array low = x & low_word;
    const Array high = x >> 32;
    const Array middle = high * (y & low_word) + ((low * (y & low_word)) >> 32);
    return high * (y >> 32) + (middle >> 32) + ((low * (y >> 32) + (middle & low_word)) >> 32);
}

bool is_less(const Scalar& a, const Scalar& b) {
    return (a.real < 0) != (b.real < 0) ? a.real < 0 : a.integer < b.integer;
}

Array random_order(Draw draw) { return argsort(draw.bits(uint64)); }

void check_probabilities(const Array& p, std::int64_t n, std::int64_t distinct) {
    if (shape_of(p) != Shape{n})
        fail("choice: there are {} things to choose from, but p has the shape {}", n, to_string(shape_of(p)));
    check_real("choice", p);
    if (node_of(p).open_loop != 0) return;
    const Array wide = p.astype(working_type(type_of(p)));
    const std::vector<double> facts =
        stack({min(wide), sum(wide), count_nonzero(p) >= distinct}).to_vector<double>();
    constexpr double tolerance = 1e-3;
    if (!(facts[0] >= 0 && std::abs(facts[1] - 1) < tolerance))
        fail("choice: p must not be negative and must sum to 1, but its least is {} and its sum {}", facts[0],
             facts[1]);
    if (facts[2] == 0) fail("choice: fewer than {} things have a probability above 0", distinct);
}

/// Integers add up exactly, so nothing is ever drawn whose probability is 0.
Array by_probabilities(Draw draw, const Array& p) {
    const Array wide = p.astype(working_type(type_of(p)));
    const Array ends = cumsum((wide / sum(wide) * 0x1p62).astype(uint64));
    return searchsorted(ends, (draw.bits(uint64) >> 2) % ends(-1), Side::right);
}

}  // namespace

Array Generator::uniform(const Shape& shape, DType type) {
    return Draw("uniform", seed_, draws_++, shape).fractions(type);
}

Array Generator::uniform(const Operand& low, const Operand& high, const Shape& shape, DType type) {
    Draw draw("uniform", seed_, draws_++, shape, {low, high});
    const Array fractions = draw.fractions(type);
    const Array from = draw.parameter(low, type);
    const Array to = draw.parameter(high, type);
    const Array x = from + (to - from) * fractions;
    return where(x == to, from, x);  // Rounding can reach the open end.
}

Array Generator::normal(const Shape& shape, DType type) { return normal(0, 1, shape, type); }

Array Generator::normal(const Operand& mean, const Operand& deviation, const Shape& shape, DType type) {
    if (Access::array(deviation) == nullptr && Access::scalar(deviation).real < 0) {
        fail("normal: the standard deviation {} is negative", describe(Access::scalar(deviation)));
    }
    Draw draw("normal", seed_, draws_++, shape, {mean, deviation});
    const DType wide = type == float16 ? float32 : type;
    const Array standard = draw.normals(wide);
    return (draw.parameter(mean, wide) + draw.parameter(deviation, wide) * standard).astype(type);
}

Array Generator::integers(Scalar low, Scalar high, const Shape& shape, std::optional<DType> type) {
    if (low.kind == Scalar::Kind::real || high.kind == Scalar::Kind::real || !is_less(low, high)) {
        fail("integers: the bounds {} and {} must be integers, and the first the lesser", describe(low),
             describe(high));
    }
    const Scalar last =
        high.real > 0 ? Scalar(high.integer - 1) : Scalar(static_cast<std::int64_t>(high.integer) - 1);
    const DType element = type.value_or(common_type(Access::operand(low), Access::operand(last)));
    const auto holds = [&](const Scalar& bound) {
        return element == bool_ ? bound.integer <= 1 : fits(bound, element);
    };
    if (ir::is_inexact(element) || !holds(low) || !holds(last)) {
        fail("integers: {} cannot hold the integers from {} to {}", to_string(element), describe(low),
             describe(last));
    }
    Draw draw("integers", seed_, draws_++, shape);
    const std::uint64_t range = high.integer - low.integer;
    const DType word = range <= low_word ? uint32 : uint64;
    // The whole part of range times a fraction of two words. With one, large ranges would be uneven.
    const Array leading = draw.bits(word);
    const Array rest = leading * range;
    const Array carry = rest + upper_half(draw.bits(word), range) < rest;
    const Array offsets =
        (upper_half(leading, range) + carry).astype(ir::bytes_of(element) == 8 ? uint64 : uint32);
    return (offsets + primitive::constant(low, type_of(offsets), {}, place_of(offsets))).astype(element);
}

Array Generator::permutation(AnyInteger n) { return random_order(Draw("permutation", seed_, draws_++, {n})); }

Array Generator::permutation(const Array& a) {
    check_axes_between("permutation", a, 1);
    return take(a, random_order(Draw("permutation", seed_, draws_++, {shape_of(a)[0]}, {a})), 0);
}

Array Generator::choice(AnyInteger n, const Shape& shape, bool replace, const std::optional<Array>& p) {
    check_shape("choice", shape);
    const std::int64_t count = ir::element_count(shape);
    if (n.value < (replace ? std::min<std::int64_t>(count, 1) : count))
        fail("choice: cannot take {} of {} things{}", count, n.value,
             replace ? "" : " without replacing them");
    if (count == 0) return integers(0, 1, shape);
    if (!p) return replace ? integers(0, n.value, shape) : reshaped(permutation(n)(slice(count)), shape);
    check_probabilities(*p, n.value, replace ? 1 : count);
    if (replace)
        return clip(by_probabilities(Draw("choice", seed_, draws_++, shape, {*p}), *p), 0, n.value - 1);
    // A race: the things arrive at the rates p.
    const Array times =
        Draw("choice", seed_, draws_++, {n}, {*p}).exponentials(working_type(type_of(*p))) / *p;
    return reshaped(argsort(times)(slice(count)), shape);
}

Array Generator::choice(const Array& a, const Shape& shape, bool replace, const std::optional<Array>& p) {
    check_axes_between("choice", a, 1);
    return take(a, choice(shape_of(a)[0], shape, replace, p).to(a.device()), 0);
}

}  // namespace vgpu::random
