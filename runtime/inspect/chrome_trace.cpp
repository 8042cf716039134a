#include "runtime/inspect/chrome_trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace vgpu::runtime {
namespace {

using nlohmann::json;

std::string track_name(const DeviceProfile& track) {
    const Profile& profile = track.profile;
    std::int64_t launches = profile.untimed;
    for (const Profile::Row& row : profile.rows) launches += row.calls;
    const std::string name = fmt::format("{}, by {}", track.device, profile.clock);
    return launches == std::ssize(profile.calls)
               ? name
               : fmt::format("{} ({} of {} launches)", name, profile.calls.size(), launches);
}

json arguments_of(const Profile::Call& call, const Profile::Row& row) {
    json arguments{{"kernel", row.kernel},
                   {"domain", row.domain},
                   {"bytes", call.work.bytes},
                   {"flops", call.work.flops}};
    if (call.seconds > 0) {
        arguments["GB/s"] = static_cast<double>(call.work.bytes) / call.seconds / 1e9;
        arguments["GFLOP/s"] = call.work.flops / call.seconds / 1e9;
    }
    return arguments;
}

}  // namespace

std::string chrome_trace(std::span<const DeviceProfile> profiles) {
    Timer::Time origin = Timer::Time::max();
    for (const auto& [device, profile] : profiles) {
        if (!profile.calls.empty()) origin = std::min(origin, profile.calls.front().start);
    }
    // Events are written one by one, since a tree of them all would take many times their text.
    std::string events;
    int track = 0;
    const auto add = [&](json event) {
        event["pid"] = 1;
        event["tid"] = track;
        events += events.empty() ? "\n" : ",\n";
        events += event.dump(-1, ' ', false, json::error_handler_t::replace);
    };
    for (const DeviceProfile& each : profiles) {
        if (each.profile.rows.empty()) continue;
        ++track;
        add({{"ph", "M"}, {"name", "thread_name"}, {"args", {{"name", track_name(each)}}}});
        for (const Profile::Call& call : each.profile.calls) {
            const Profile::Row& row = each.profile.rows[call.row];
            add({{"ph", "X"},
                 {"cat", "kernel"},
                 {"name", row.formula},
                 {"ts", std::chrono::duration<double, std::micro>(call.start - origin).count()},
                 {"dur", call.seconds * 1e6},
                 {"args", arguments_of(call, row)}});
        }
    }
    return fmt::format("{{\"displayTimeUnit\": \"ns\", \"traceEvents\": [{}\n]}}\n", events);
}

}  // namespace vgpu::runtime
