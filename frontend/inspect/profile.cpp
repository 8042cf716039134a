#include "frontend/inspect/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "codegen/text/expression.hpp"
#include "frontend/devices/device_list.hpp"
#include "frontend/inspect/roofline.hpp"
#include "runtime/inspect/chrome_trace.hpp"
#include "vgpu/inspect.hpp"

namespace vgpu {
namespace frontend {
namespace {

using runtime::Profile;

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
