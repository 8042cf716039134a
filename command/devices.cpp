#include <utility>
#include <vgpu/devices.hpp>

#include "backend_gl/gl_backend.hpp"
#include "commands.hpp"
#include "frontend/devices/device_list.hpp"
#include "ir/base/errors.hpp"

namespace vgpu::command {
namespace {

Findings describe(const runtime::Device& device) {
    const ir::Limits& limits = device.limits();
    Findings fields{{"description", device.description()}, {"float64", limits.has_float64}};
    if (limits.gpu) {
        fields["limits"] = {{"buffers_per_kernel", limits.buffers},
                            {"bytes_per_buffer", limits.buffer_bytes},
                            {"groups_per_dispatch", limits.groups},
                            {"invocations_per_group", limits.invocations},
                            {"shared_bytes", limits.shared_bytes}};
    }
    return fields;
}

Findings passed_over(const runtime::Device& picked) {
    Findings reasons = Findings::object();
    bool met_pick = false;
    int index = 0;
    for (const gl::Adapter& adapter : gl::adapters()) {
        const std::string name = fmt::format("gl:{}", index++);
        if (!adapter.desktop && !adapter.es) {
            reasons[name] = fmt::format("it offers neither OpenGL 4.3 nor ES 3.1 ({})", adapter.description);
        } else if (adapter.software) {
            reasons[name] = "it is a software driver, which is slower than the cpu device";
        } else if (adapter.description != picked.description() || std::exchange(met_pick, true)) {
            reasons[name] = picked.limits().gpu ? "an earlier GPU was picked" : frontend::why_no_gpu();
        }
    }
    return reasons;
}

}  // namespace

Findings describe_device(const std::string& name) {
    try {
        return describe(frontend::open_device("devices", name));
    } catch (const Error& error) {
        return {{"error", error.what()}};
    }
}

Findings automatic_choice() {
    Findings choice{{"device", frontend::open_device("devices", "auto").name()},
                    {"reason", frontend::why_picked()}};
    if (const std::string reason = frontend::why_no_gpu(); !reason.empty()) choice["why_no_gpu"] = reason;
    return choice;
}

Findings list_devices() {
    Findings findings{{"auto", automatic_choice()}};
    findings["passed_over"] = passed_over(frontend::open_device("devices", "auto"));
    for (const std::string& name : devices()) findings["devices"][name] = describe_device(name);
    return findings;
}

}  // namespace vgpu::command
