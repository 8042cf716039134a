#include "backend_cpu/kernels/butterflies.hpp"

#include <utility>

#include "backend_cpu/machine/isa.hpp"

namespace vgpu::cpu {
namespace {

template <class T>
struct Term {
    [[gnu::always_inline]] Term operator+(Term b) const { return {re + b.re, im + b.im}; }
    [[gnu::always_inline]] Term operator-(Term b) const { return {re - b.re, im - b.im}; }
    [[gnu::always_inline]] Term operator*(Term b) const {
        return {re * b.re - im * b.im, re * b.im + im * b.re};
    }
    [[gnu::always_inline]] Term operator*(T b) const { return {re * b, im * b}; }
    [[gnu::always_inline]] Term times_minus_i() const { return {im, -re}; }

    T re;
    T im;
};

template <class T, std::size_t Radix>
using Terms = std::array<Term<T>, Radix>;

/// The radix is 2, 4 or odd, and `roots` are its own.
template <class T, std::size_t Radix>
[[gnu::always_inline]] inline Terms<T, Radix> butterfly(const Terms<T, Radix>& x,
                                                        const Terms<T, Radix>& roots) {
    if constexpr (Radix == 2) {
        return {x[0] + x[1], x[0] - x[1]};
    } else if constexpr (Radix == 4) {
        const Term<T> odd = (x[1] - x[3]).times_minus_i();
        return {(x[0] + x[2]) + (x[1] + x[3]), (x[0] - x[2]) + odd, (x[0] + x[2]) - (x[1] + x[3]),
                (x[0] - x[2]) - odd};
    } else {
        Terms<T, Radix> y{x[0]};
#pragma GCC unroll 8
        for (std::size_t k = 1; k <= Radix / 2; ++k) {
            Term<T> even = x[0];
            Term<T> odd{};
#pragma GCC unroll 8
            for (std::size_t j = 1; j <= Radix / 2; ++j) {
                even = even + (x[j] + x[Radix - j]) * roots[j * k % Radix].re;
                odd = odd - (x[j] - x[Radix - j]) * roots[j * k % Radix].im;
            }
            y[0] = y[0] + (x[k] + x[Radix - k]);
            y[k] = even + odd.times_minus_i();
            y[Radix - k] = even - odd.times_minus_i();
        }
        return y;
    }
}

/// A stage has the form of a pass of `ir::Fourier`.
template <class T, std::size_t Radix>
[[gnu::always_inline]] inline void run_stage(const Points<T>* from, Points<T>* to, std::size_t length,
                                             std::size_t done, const RootsOfUnity* roots) {
    const std::size_t spacing = length / Radix;
    const auto powers_of = [&](std::size_t first) {
        Terms<T, Radix> powers{};
        for (std::size_t r = 0; r < Radix; ++r) {
            const auto [re, im] = (*roots)[static_cast<std::int64_t>(r * first)];
            powers[r] = {static_cast<T>(re), static_cast<T>(im)};
        }
        return powers;
    };
    const Terms<T, Radix> own_roots = powers_of(spacing);
    for (std::size_t k = 0; k < done; ++k) {
        const Terms<T, Radix> turns = powers_of(k * (spacing / done));
        for (std::size_t j = k; j < spacing; j += done) {
            const Points<T>* const in = from + j;
            Points<T>* const out = to + (j - k) * Radix + k;
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
            for (int lane = 0; lane < Points<T>::lanes; ++lane) {
                Terms<T, Radix> x{{{in->re[lane], in->im[lane]}}};
#pragma GCC unroll 16
                for (std::size_t r = 1; r < Radix; ++r)
                    x[r] = Term<T>{in[r * spacing].re[lane], in[r * spacing].im[lane]} * turns[r];
                const Terms<T, Radix> y = butterfly<T, Radix>(x, own_roots);
#pragma GCC unroll 16
                for (std::size_t r = 0; r < Radix; ++r) {
                    out[r * done].re[lane] = y[r].re;
                    out[r * done].im[lane] = y[r].im;
                }
            }
        }
    }
}

}  // namespace

template <class T>
std::span<Points<T>> transform_lines(std::span<Points<T>> points, std::span<Points<T>> spare,
                                     const RootsOfUnity& roots) {
    std::size_t done = 1;
    const auto run_stages = [&]<std::size_t Radix>() {
        for (; points.size() / done % Radix == 0; done *= Radix) {
            vectorised<run_stage<T, Radix>>()(points.data(), spare.data(), points.size(), done, &roots);
            std::swap(points, spare);
        }
    };
    [&]<std::size_t... Radix>(std::index_sequence<Radix...>) {
        (run_stages.template operator()<Radix>(), ...);
    }
    (std::index_sequence<4, 2, 3, 5, 7, 11, 13>());
    return points;
}

template std::span<Points<float>> transform_lines(std::span<Points<float>>, std::span<Points<float>>,
                                                  const RootsOfUnity&);
template std::span<Points<double>> transform_lines(std::span<Points<double>>, std::span<Points<double>>,
                                                   const RootsOfUnity&);

}  // namespace vgpu::cpu
