#include "arguments.hpp"

#include <cmath>
#include <numbers>
#include <random>
#include <utility>

namespace vgpu::test {
namespace {

constexpr Real half_pi = std::numbers::pi_v<Real> / 2;

Column float_edges(const FloatFormat& format) {
    const Real largest = format.overflow - format.ulp(format.overflow);
    const Real epsilon = format.ulp(1);
    const Real whole = 1 / epsilon;
    // Of all float32 and float64 numbers, these come closest to a multiple of pi/2.
    const Real hardest_angle = format.digits == 24 ? 16367173 * 0x1p72L : 6381956970095103 * 0x1p797L;
    Column edges{not_a_number};
    for (const Real edge : {0.0L,
                            format.ulp(0),
                            format.smallest_normal,
                            1e-10L,
                            0.5L - epsilon / 4,
                            0.5L,
                            1 - epsilon / 2,
                            1.0L,
                            1 + epsilon,
                            1.5L,
                            half_pi,
                            2.0L,
                            2.5L,
                            3.0L,
                            10.0L,
                            200.0L,
                            65520.0L,
                            whole - 0.5L,
                            whole + 1,
                            1e8L,
                            0x1p31L,
                            0x1p32L,
                            1e10L,
                            0x1p63L,
                            0x1p64L,
                            hardest_angle,
                            largest / 3,
                            largest,
                            infinity}) {
        edges.push_back(format.round(edge));
        edges.push_back(format.round(-edge));
    }
    return edges;
}

Column integer_edges(DType type) {
    Column edges;
    for (const int bit : {0, 1, 2, 3, 4, 5, 6, 7, 8, 15, 16, 24, 31, 32, 53, 63}) {
        if (bit >= 8 * ir::bytes_of(type)) break;
        const std::uint64_t power = std::uint64_t{1} << bit;
        for (const std::uint64_t bits : {power - 1, power, power + 1, -power}) {
            edges.push_back(from_bits(bits, type));
        }
    }
    return edges;
}

class Sampler {
public:
    Sampler(DType type, std::uint64_t seed) : type_(type), format_(type), random_(seed) {}

    std::pair<Real, Real> pair() {
        if (!ir::is_float(type_)) return {integer(), integer()};
        const Real x = format_.round(with_any_sign(magnitude()));
        return {x, format_.round(with_any_sign(partner(x)))};
    }

private:
    Real uniform(Real low, Real high) { return low + (high - low) * (random_() * 0x1p-64L); }
    Real any_octave(int low, int high) { return std::exp2(static_cast<double>(uniform(low, high))); }
    Real with_any_sign(Real x) { return random_() % 2 == 0 ? x : -x; }
    Real one_of(std::initializer_list<Real> choices) { return choices.begin()[random_() % choices.size()]; }
    Real near(Real x) { return x + with_any_sign(x * any_octave(-format_.digits - 2, -3)); }

    Real integer() {
        const int width = 8 * ir::bytes_of(type_);
        const std::uint64_t bits = random_() >> (64 - width);
        const std::uint64_t shortened = bits >> (random_() % width);
        return from_bits(random_() % 3 == 0 ? -shortened : shortened, type_);
    }

    Real magnitude() {
        const Real ln_overflow = std::log(format_.overflow);
        switch (random_() % 8) {
            case 0: return any_octave(-format_.max_exponent - format_.digits, format_.max_exponent + 1);
            case 1: return any_octave(-format_.digits - 4, format_.digits + 16);
            case 2: return uniform(0, one_of({20, 1.1L * ln_overflow, 1.2L * format_.max_exponent, 0x1p14L}));
            case 3: return near(one_of({1, 1, ln_overflow, format_.smallest_normal, format_.overflow}));
            case 4: return near(half_pi * std::floor(any_octave(0, 22)));
            case 5: return uniform(0, 4);
            default: return uniform(0, 1.5);
        }
    }

    Real partner(Real x) {
        switch (random_() % 6) {
            case 0: return x * any_octave(-2, 2);
            case 1: return x * any_octave(-format_.digits - 4, 0);
            case 2: return std::floor(any_octave(0, 7));
            case 3: return uniform(0, 1.05L * format_.max_exponent) / std::log2(std::abs(x));  // For pow.
            default: return magnitude();
        }
    }

    DType type_;
    FloatFormat format_;
    std::mt19937_64 random_;
};

}  // namespace

Arguments draw_arguments(DType type, int count, std::uint64_t seed) {
    Arguments arguments{type};
    const auto add = [&](std::pair<Real, Real> pair) {
        arguments.x.push_back(pair.first);
        arguments.y.push_back(pair.second);
    };
    const Column edges = ir::is_float(type) ? float_edges(FloatFormat(type)) : integer_edges(type);
    for (const Real x : edges) {
        for (const Real y : edges) add({x, y});
    }
    Sampler sampler(type, seed);
    for (int i = 0; i < count; ++i) add(sampler.pair());
    return arguments;
}

}  // namespace vgpu::test
