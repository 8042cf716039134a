#include <algorithm>
#include <cmath>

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
            {"double_pendulum", double_pendulum},
            {"softmax", softmax}};
}

}  // namespace bench
