#include "frontend/inspect/roofline.hpp"

#include <algorithm>
#include <chrono>
#include <limits>
#include <map>

#include "frontend/array/primitives.hpp"
#include "runtime/inspect/profiler.hpp"
#include "runtime/os/mutex.hpp"
#include "vgpu/algebra.hpp"
#include "vgpu/devices.hpp"
#include "vgpu/iterate.hpp"
#include "vgpu/operators.hpp"

namespace vgpu::frontend {
namespace {

/// A run of this length is long beside the wait that ends it.
constexpr double long_enough = 4e-3;

Array stored_halves(const Shape& shape, runtime::Device& device) {
    Array a = primitive::constant(0.5, float32, shape, &device);
    eval(a);
    return a;
}

/// The shortest of a few runs, after one that compiles.
double best_seconds(runtime::Device& device, const std::function<void()>& run) {
    double best = std::numeric_limits<double>::infinity();
    for (int round = 0; round < 4; ++round) {
        const auto start = std::chrono::steady_clock::now();
        run();
        device.synchronize();
        const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
        if (round > 0) best = std::min(best, time.count());
    }
    return best;
}

struct Trial {
    double amount;
    double seconds;
};

/// Doubles a size until its trial is long enough, and gives that trial's amount per second.
double rate_of(std::int64_t size, std::int64_t largest, const std::function<Trial(std::int64_t)>& attempt) {
    for (;; size *= 2) {
        const auto [amount, seconds] = attempt(size);
        if (seconds >= long_enough || 2 * size > largest) return amount / seconds;
    }
}

double stream_rate(runtime::Device& device) {
    constexpr int passes = 4;
    constexpr std::int64_t past_caches = 1 << 23;
    const std::int64_t largest = std::min<std::int64_t>(1 << 26, device.limits().buffer_bytes / 4);
    return rate_of(past_caches, largest, [&](std::int64_t size) {
        Array a = stored_halves({size}, device);
        const Array b = stored_halves({size}, device);
        const double seconds = best_seconds(device, [&] {
            for (int pass = 0; pass < passes; ++pass) eval(a += b);
        });
        return Trial{3.0 * sizeof(float) * passes * static_cast<double>(size), seconds};
    });
}

double product_rate(runtime::Device& device) {
    return rate_of(128, 4096, [&](std::int64_t size) {
        const Array a = stored_halves({size, size}, device);
        return Trial{2 * static_cast<double>(size * size * size),
                     best_seconds(device, [&] { eval(matmul(a, a)); })};
    });
}

double polynomial_rate(runtime::Device& device) {
    constexpr int steps = 64;
    constexpr int degree = 8;
    const auto step = [](Array x) {
        for (int k = 0; k < degree; ++k) x = x * x + 0.125;
        return x;
    };
    return rate_of(1 << 12, 1 << 24, [&](std::int64_t size) {
        const Array a = stored_halves({size}, device);
        return Trial{2.0 * degree * steps * static_cast<double>(size),
                     best_seconds(device, [&] { eval(iterate(steps, step, a)); })};
    });
}

}  // namespace

Roofline measure_roofline(runtime::Device& device) {
    const runtime::Unprofiled unprofiled;
    // On the CPU only BLAS fuses a multiply with an add.
    return {stream_rate(device),
            std::max(product_rate(device), device.limits().gpu ? polynomial_rate(device) : 0)};
}

Roofline roofline_of(runtime::Device& device) {
    static runtime::Mutex mutex;
    static auto* const known =
        new std::map<const runtime::Device*, Roofline>;  // Never destroyed, like the devices.
    const std::scoped_lock lock(mutex);
    if (const auto found = known->find(&device); found != known->end()) return found->second;
    return (*known)[&device] = measure_roofline(device);
}

}  // namespace vgpu::frontend
