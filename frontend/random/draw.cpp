#include "frontend/random/draw.hpp"

#include <cmath>
#include <numbers>

#include "frontend/array/promotion.hpp"
#include "frontend/loops/open_loop.hpp"
#include "frontend/ops/elementwise.hpp"
#include "vgpu/operators.hpp"

namespace vgpu::frontend {
namespace {

/// SplitMix64's output function.
std::uint64_t scrambled(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

int digits_in(DType type) { return type == float16 ? 11 : type == float32 ? 24 : 53; }

}  // namespace

Draw::Draw(Name name, std::uint64_t seed, std::uint64_t number, const Shape& shape,
           std::initializer_list<Operand> parameters)
    : name_(name), state_(scrambled(scrambled(seed) + number)), shape_(shape) {
    check_shape(name, shape);
    const auto loops = OpenLoop::of_this_thread();
    place_ = loops.empty() ? place_among(parameters) : place_of(loops.back()->step());
}

Array Draw::bits(DType type) {
    Array low = words();
    return type == uint32 ? low : (words().astype(uint64) << 32) | low.astype(uint64);
}

Array Draw::fractions(DType type) {
    if (!ir::is_float(type)) fail("{}: the type must be a float, not {}", name_, to_string(type));
    const int digits = digits_in(type);
    const Array whole = type == float64 ? bits(uint64) >> (64 - digits) : bits(uint32) >> (32 - digits);
    return (whole.astype(at_least_32_bits(type)) * std::ldexp(1.0, -digits)).astype(type);
}

Array Draw::exponentials(DType type) {
    return maximum(-log1p(-fractions(type)), std::ldexp(0.5, -digits_in(type)));
}

// The transform of Box and Muller.
Array Draw::normals(DType type) {
    const Array radius = sqrt(-2 * log(1 - fractions(type)));
    return radius * cos(2 * std::numbers::pi * fractions(type));
}

Array Draw::parameter(const Operand& operand, DType type) const {
    Array a = to_array(name_, operand, type, place_);
    if (!broadcasts_to(shape_of(a), shape_)) {
        fail("{}: cannot broadcast a parameter of shape {} to {}", name_, to_string(shape_of(a)),
             to_string(shape_));
    }
    return a;
}

Array Draw::words() {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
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

}  // namespace vgpu::frontend
