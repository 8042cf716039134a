#include <algorithm>
#include <cmath>

#include "../lattice.hpp"
#include "peer.hpp"

namespace bench {
namespace {

/// Below this, a second thread costs more than it gives.
constexpr std::int64_t worth_threads = 50'000;

void mises(Data& d) {
#pragma omp parallel for simd if (parallel : d.size > worth_threads)
    for (std::int64_t i = 0; i < d.size; ++i)
        d.result[i] = std::sqrt(d.a[i] * d.a[i] + d.b[i] * d.b[i] - d.a[i] * d.b[i] + 3 * d.c[i] * d.c[i]);
}

void sum(Data& d) {
    constexpr std::int64_t block = 4096;
    double total = 0;
#pragma omp parallel for reduction(+ : total)
    for (std::int64_t first = 0; first < d.size; first += block) {
        float part = 0;
        for (std::int64_t i = first; i < std::min(first + block, d.size); ++i) part += d.a[i];
        total += part;
    }
    d.result[0] = static_cast<float>(total);
}

void heat(Data& d) {
    const std::int64_t n = d.size;
#pragma omp parallel for
    for (std::int64_t y = 1; y < n - 1; ++y) {
        const float* u = &d.a[y * n];
        float* next = &d.result[y * n];
#pragma omp simd
        for (std::int64_t x = 1; x < n - 1; ++x)
            next[x] = u[x] + 0.2F * (u[x - 1] + u[x + 1] + u[x - n] + u[x + n] - 4 * u[x]);
    }
}

void heat3d(Data& d) {
    const std::int64_t n = d.size;
#pragma omp parallel for
    for (std::int64_t z = 1; z < n - 1; ++z) {
        for (std::int64_t y = 1; y < n - 1; ++y) {
            const float* u = &d.a[(z * n + y) * n];
            float* next = &d.result[(z * n + y) * n];
#pragma omp simd
            for (std::int64_t x = 1; x < n - 1; ++x)
                next[x] = u[x] + 0.1F * (u[x - 1] + u[x + 1] + u[x - n] + u[x + n] + u[x - n * n] +
                                         u[x + n * n] - 6 * u[x]);
        }
    }
}

/// Collides a row, and pushes its populations to their neighbours. What leaves a row at its ends is
/// overwritten anyway.
void lattice_boltzmann(Data& d) {
    const std::int64_t rows = d.size;
    const std::int64_t columns = 2 * rows;
    const auto row = [&](int k, std::int64_t y) { return (k * rows + (y + rows) % rows) * columns; };
#pragma omp parallel for
    for (std::int64_t y = 0; y < rows; ++y) {
        std::array<const float*, 9> from{};
        std::array<float*, 9> to{};
        for (int k = 0; k < 9; ++k) {
            from[k] = &d.a[row(k, y)];
            to[k] = &d.result[row(k, y + north[k])];
        }
        const float* solid = &d.b[y * columns];
        const auto push = [&](std::int64_t x, const auto& has_column) __attribute__((always_inline)) {
            const auto f = [&](int k) { return from[k][x]; };
            const float rho = f(0) + f(1) + f(2) + f(3) + f(4) + f(5) + f(6) + f(7) + f(8);
            const float ux = (f(1) + f(5) + f(8) - f(3) - f(6) - f(7)) / rho;
            const float uy = (f(2) + f(5) + f(6) - f(4) - f(7) - f(8)) / rho;
            const std::array now{f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8)};
            const bool bounces = solid[x] != 0;
#pragma GCC unroll 9
            for (int k = 0; k < 9; ++k) {
                const float collided = now[k] - relaxation * (now[k] - equilibrium(k, rho, ux, uy));
                if (has_column(x + east[k])) to[k][x + east[k]] = bounces ? now[opposite[k]] : collided;
            }
        };
#pragma GCC ivdep
        for (std::int64_t x = 1; x < columns - 1; ++x) push(x, [](std::int64_t /*x*/) { return true; });
        for (const std::int64_t end : {std::int64_t{0}, columns - 1})
            push(end, [&](std::int64_t x) { return x >= 0 && x < columns; });
        for (int k = 0; k < 9; ++k) {
            to[k][0] = equilibrium(k, 1.0F, inflow, 0.0F);
            to[k][columns - 1] = to[k][columns - 2];
        }
    }
}

void double_pendulum(Data& d) {
#pragma omp parallel for simd
    for (std::int64_t i = 0; i < d.size; ++i) {
        const float cosine = std::cos(d.a[i] - d.b[i]);
        d.second[i] = d.c[i] - 0.015F * (2 * std::sin(d.a[i]) + std::sin(d.b[i])) / (2 - cosine * cosine);
        d.result[i] = d.a[i] + 0.015F * d.second[i];
    }
}

void softmax(Data& d) {
#pragma omp parallel for
    for (std::int64_t row = 0; row < d.size; ++row) {
        const float* x = &d.a[row * softmax_columns];
        float* y = &d.result[row * softmax_columns];
        float greatest = x[0];
        float total = 0;
        for (int j = 0; j < softmax_columns; ++j) greatest = std::max(greatest, x[j]);
#pragma omp simd reduction(+ : total)
        for (int j = 0; j < softmax_columns; ++j) {
            y[j] = std::exp(x[j] - greatest);
            total += y[j];
        }
        for (int j = 0; j < softmax_columns; ++j) y[j] /= total;
    }
}

}  // namespace

Peer openmp_peer() {
    return {{"mises", mises},
            {"sum", sum},
            {"heat", heat},
            {"heat3d", heat3d},
            {"lbm", lattice_boltzmann},
            {"double_pendulum", double_pendulum},
            {"softmax", softmax}};
}

}  // namespace bench
