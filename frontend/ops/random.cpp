#include "vgpu/random.hpp"

#include <cmath>
#include <numbers>

#include "frontend/array/elements.hpp"
#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/devices/device_list.hpp"
#include "frontend/loops/open_loop.hpp"
#include "frontend/ops/elementwise.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/patterns.hpp"

namespace vgpu::random {

using namespace frontend;

namespace {

constexpr std::uint64_t low_word = 0xffffffff;
constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;

/// SplitMix64's output function.
std::uint64_t scrambled(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

/// The arrays of random bits behind one call of a generator.
class Draw {
public:
    /// Draws on the device of the arrays among `parameters`, or else on that of the loop being traced.
    Draw(Name name, std::uint64_t seed, std::uint64_t number, const Shape& shape,
         std::initializer_list<Operand> parameters = {})
        : name_(name), state_(scrambled(scrambled(seed) + number)), shape_(shape) {
        check_shape(name, shape);
        const auto loops = OpenLoop::of_this_thread();
        place_ = loops.empty() ? place_among(parameters) : place_of(loops.back()->step());
    }

    /// uint32 or uint64.
    Array bits(DType type) {
        Array low = words();
        return type == uint32 ? low : (words().astype(uint64) << 32) | low.astype(uint64);
    }

    /// Every multiple of the type's precision in [0, 1) is equally likely.
    Array fractions(DType type) {
        if (!ir::is_float(type)) fail("{}: the type must be a float, not {}", name_, to_string(type));
        const int digits = type == float16 ? 11 : type == float32 ? 24 : 53;
        const Array whole = type == float64 ? bits(uint64) >> (64 - digits) : bits(uint32) >> (32 - digits);
        return (whole.astype(at_least_32_bits(type)) * std::ldexp(1.0, -digits)).astype(type);
    }

    /// A parameter of the distribution.
    Array parameter(const Operand& operand, DType type) const {
        Array a = to_array(name_, operand, type, place_);
        if (!broadcasts_to(shape_of(a), shape_)) {
            fail("{}: cannot broadcast a parameter of shape {} to {}", name_, to_string(shape_of(a)),
                 to_string(shape_));
        }
        return a;
    }

private:
    Array words() {
        const std::uint64_t key = scrambled(state_ += golden_ratio);
        Array first = primitive::constant(key, uint32, {}, place_);
        Array second = primitive::constant(key >> 32, uint32, {}, place_);
        for (const OpenLoop* loop : OpenLoop::of_this_thread()) rebind(second, loop->varied(second));
        const Array counter = primitive::iota(shape_, place_);
        if (type_of(counter) == int64) rebind(first, first + (counter >> 32).astype(uint32));
        Array drawn = apply(name_, Op::random_bits, uint32, {counter, first, second});
        OpenLoop::announce(node_of(drawn));
        return drawn;
    }

    Name name_;
    std::uint64_t state_;
    Shape shape_;
    ir::Place* place_;
};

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
    // The transform of Box and Muller.
    const Array radius = sqrt(-2 * log(1 - draw.fractions(wide)));
    const Array standard = radius * cos(2 * std::numbers::pi * draw.fractions(wide));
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
    if (ir::is_float(element) || !holds(low) || !holds(last)) {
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

}  // namespace vgpu::random
