#include "vgpu/inspect.hpp"

#include "frontend/array/checks.hpp"
#include "frontend/complex/pair.hpp"
#include "frontend/devices/device_list.hpp"
#include "frontend/inspect/profile.hpp"
#include "runtime/inspect/counters.hpp"

namespace vgpu {

using namespace frontend;

namespace {

std::vector<ir::NodeRef> closed_nodes(Name name, const Array& a) {
    check_closed(name, a);
    std::vector<ir::NodeRef> nodes;
    for (const Array& part : real_parts(a)) nodes.push_back(share(part));
    return nodes;
}

}  // namespace

Array named(const Array& a, std::string_view name) {
    if (is_complex(a)) {
        const auto [re, im] = pair_of(a);
        named(re, name.empty() ? "" : fmt::format("{}_re", name));
        named(im, name.empty() ? "" : fmt::format("{}_im", name));
        return a;
    }
    // All default-constructed arrays share one node.
    if (a.size() > 0) device_of(a).set_name(share(a), name);
    return a;
}

std::string glsl(const Array& a) { return device_of(a).glsl(closed_nodes("glsl", a)); }
std::string c_source(const Array& a) { return device_of(a).c_source(closed_nodes("c_source", a)); }
std::string explain(const Array& a) { return device_of(a).explain(closed_nodes("explain", a)); }
std::string graphviz(const Array& a) { return device_of(a).graphviz(closed_nodes("graphviz", a)); }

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
