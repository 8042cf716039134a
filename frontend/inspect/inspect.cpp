#include "vgpu/inspect.hpp"

#include "frontend/array/checks.hpp"
#include "frontend/devices/device_list.hpp"
#include "frontend/inspect/profile.hpp"
#include "runtime/inspect/counters.hpp"

namespace vgpu {

using namespace frontend;

namespace {

ir::NodeRef closed_node(Name name, const Array& a) {
    check_closed(name, a);
    return share(a);
}

}  // namespace

Array named(const Array& a, std::string_view name) {
    // All default-constructed arrays share one node.
    if (a.size() > 0) device_of(a).set_name(share(a), name);
    return a;
}

std::string glsl(const Array& a) { return device_of(a).glsl(closed_node("glsl", a)); }
std::string c_source(const Array& a) { return device_of(a).c_source(closed_node("c_source", a)); }
std::string explain(const Array& a) { return device_of(a).explain(closed_node("explain", a)); }
std::string graphviz(const Array& a) { return device_of(a).graphviz(closed_node("graphviz", a)); }

Stats stats() {
    const runtime::Counters& totals = runtime::counters();
    return {.dispatches = totals.dispatches,
            .compiles = totals.compiles,
            .memory_hits = totals.memory_hits,
            .disk_hits = totals.disk_hits,
            .bytes_in_use = totals.bytes_in_use,
            .peak_bytes = totals.peak_bytes};
}

std::string report() {
    std::string text = fmt::format("default device: {}\n", current_device().name());
    if (const std::string reason = why_no_gpu(); !reason.empty())
        text += fmt::format("no GPU was picked: {}\n", reason);
    for (runtime::Device* device : opened_devices()) text += device->report();
    const Stats totals = stats();
    constexpr double mebibyte = 1 << 20;
    text += fmt::format(
        "dispatches: {}\nkernels: {} compiled, {} found in memory, {} loaded from disk\n"
        "memory: {:.1f} MiB in use, {:.1f} MiB at the peak\n",
        totals.dispatches, totals.compiles, totals.memory_hits, totals.disk_hits,
        static_cast<double>(totals.bytes_in_use) / mebibyte,
        static_cast<double>(totals.peak_bytes) / mebibyte);
    return text + profile_tables();
}

}  // namespace vgpu
