#include "frontend/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <optional>

#include "codegen/expression.hpp"
#include "frontend/device_list.hpp"
#include "frontend/primitives.hpp"
#include "runtime/chrome_trace.hpp"
#include "runtime/mutex.hpp"
#include "vgpu/algebra.hpp"
#include "vgpu/devices.hpp"
#include "vgpu/inspect.hpp"
#include "vgpu/iterate.hpp"
#include "vgpu/operators.hpp"

namespace vgpu {
namespace frontend {
namespace {

using runtime::Profile;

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

double giga_rate(double amount, double seconds) { return seconds > 0 ? amount / seconds / 1e9 : 0; }

/// How near a kernel comes to the lower of its two roofs, and which that is.
std::string share_of_roof(const Profile::Row& row, const Roofline& roof) {
    if (row.seconds <= 0) return "";
    const double moving = static_cast<double>(row.work.bytes) / roof.bytes_per_second;
    const double computing = row.work.flops / roof.flops_per_second;
    return fmt::format("{:.0f}% {}", 100 * std::max(moving, computing) / row.seconds,
                       moving >= computing ? "memory " : "compute");
}

std::string table_of(Profile profile, runtime::Device& device) {
    constexpr std::size_t most_rows = 30;
    constexpr std::size_t longest_formula = 70;
    std::string text = fmt::format("profile of {}, by {}\n", device.name(), profile.clock);
    std::optional<Roofline> roof;
    try {
        roof = roofline_of(device);
        text += fmt::format("  roofline: {:.1f} GB/s, {:.1f} GFLOP/s\n", roof->bytes_per_second / 1e9,
                            roof->flops_per_second / 1e9);
    } catch (const Error& error) {
        text += fmt::format("  the roofline cannot be measured: {}\n", error.what());
    }
    text += fmt::format("  {:>8} {:>10} {:>10} {:>8} {:>8} {:>13}  kernel\n", "calls", "total ms", "each us",
                        "GB/s", "GFLOP/s", "of the roof");
    std::erase_if(profile.rows, [](const Profile::Row& row) { return row.calls == 0; });
    std::ranges::stable_sort(profile.rows, std::greater(), &Profile::Row::seconds);
    const std::size_t shown = std::min(most_rows, profile.rows.size());
    for (const Profile::Row& row : std::span(profile.rows).first(shown)) {
        text += fmt::format("  {:8} {:10.3f} {:10.1f} {:8.1f} {:8.1f} {:>13}  {} {}: {}\n", row.calls,
                            row.seconds * 1e3, row.seconds * 1e6 / static_cast<double>(row.calls),
                            giga_rate(static_cast<double>(row.work.bytes), row.seconds),
                            giga_rate(row.work.flops, row.seconds), roof ? share_of_roof(row, *roof) : "",
                            row.kernel, row.domain, codegen::shortened(row.formula, longest_formula));
    }
    double rest = 0;
    for (const Profile::Row& row : std::span(profile.rows).subspan(shown)) rest += row.seconds;
    if (shown < profile.rows.size())
        text += fmt::format("  and {} more kernels, in {:.3f} ms\n", profile.rows.size() - shown, rest * 1e3);
    if (profile.untimed > 0)
        text += fmt::format("  {} launches are left out, since the GPU's clock jumped\n", profile.untimed);
    return text;
}

}  // namespace

Roofline roofline_of(runtime::Device& device) {
    static runtime::Mutex mutex;
    static auto* const known =
        new std::map<const runtime::Device*, Roofline>;  // Never destroyed, like the devices.
    const std::scoped_lock lock(mutex);
    if (const auto found = known->find(&device); found != known->end()) return found->second;
    const runtime::Unprofiled unprofiled;
    // On the CPU only BLAS fuses a multiply with an add.
    const Roofline roof{stream_rate(device),
                        std::max(product_rate(device), device.limits().gpu ? polynomial_rate(device) : 0)};
    return (*known)[&device] = roof;
}

std::string profile_tables() {
    std::string text;
    for (runtime::Device* device : opened_devices()) {
        try {
            if (Profile profile = device->profile(); !profile.rows.empty())
                text += table_of(std::move(profile), *device);
        } catch (const Error& error) {
            text += fmt::format("the profile of {} cannot be read: {}\n", device->name(), error.what());
        }
    }
    return text;
}

}  // namespace frontend

void start_profile() { runtime::start_profile(); }
void stop_profile() { runtime::stop_profile(); }

std::string profile_trace() {
    std::vector<runtime::DeviceProfile> profiles;
    for (runtime::Device* device : frontend::opened_devices())
        profiles.push_back({device->name(), device->profile()});
    return runtime::chrome_trace(profiles);
}

}  // namespace vgpu
