#include "frontend/devices/device_list.hpp"

#include <algorithm>
#include <atomic>
#include <charconv>

#include "backend_cpu/cpu_backend.hpp"
#include "backend_gl/gl_backend.hpp"
#include "frontend/devices/contest.hpp"
#include "ir/base/errors.hpp"
#include "runtime/log.hpp"
#include "runtime/os/mutex.hpp"
#include "runtime/settings.hpp"
#include "vgpu/devices.hpp"

namespace vgpu {
namespace frontend {
namespace {

struct OpenDevice : runtime::Device {
    using Device::Device;

    ir::NodeRef empty = ir::make_leaf({.op = Op::scalar, .shape = {0}}, this);
};

struct DeviceList {
    runtime::Mutex mutex;
    std::vector<runtime::Device*> opened;
    std::vector<runtime::Device*> removed;
    std::atomic<runtime::Device*> current = nullptr;
    runtime::Device* best = nullptr;
    std::string why_best;
    bool has_slower_gpu = false;
};

DeviceList& list() {
    static auto* const never_destroyed = new DeviceList;
    return *never_destroyed;
}

runtime::Device* find_opened(std::string_view name) {
    const auto found = std::ranges::find(list().opened, name, &runtime::Device::name);
    return found == list().opened.end() ? nullptr : *found;
}

runtime::Device& open_cpu() {
    if (runtime::Device* cpu = find_opened("cpu")) return *cpu;
    return *list().opened.emplace_back(new OpenDevice("cpu", cpu::make_backend(), nullptr));
}

runtime::Device& open_with_fallback(std::string_view name, std::unique_ptr<runtime::Backend> backend) {
    runtime::Device& fallback = open_cpu();
    return *list().opened.emplace_back(new OpenDevice(std::string(name), std::move(backend), &fallback));
}

runtime::Device& open_gl(std::string_view name, const gl::Request& request) {
    return open_with_fallback(name, gl::make_backend(request));
}

bool is_usable(const gl::Adapter& adapter) { return adapter.desktop || adapter.es; }

std::unique_ptr<runtime::Backend> open_hardware() { return gl::make_backend({.allow_software = false}); }

runtime::Device& open_best() {
    try {
        auto backend = open_hardware();
        const Verdict verdict = weigh_against_cpu(*backend, open_hardware);
        list().why_best = verdict.reason;
        list().has_slower_gpu = !verdict.gpu_wins;
        if (verdict.gpu_wins) {
            runtime::Device* const gpu = find_opened("gl");
            return gpu != nullptr ? *gpu : open_with_fallback("gl", std::move(backend));
        }
    } catch (const Error& error) {
        list().why_best = error.what();
    }
    runtime::log_info("using the CPU: " + list().why_best);
    return open_cpu();
}

std::optional<gl::Request> gl_request(std::string_view name) {
    if (name == "gl") return gl::Request{};
    if (name == "gles") return gl::Request{.api = gl::Api::es};
    constexpr std::string_view prefix = "gl:";
    if (!name.starts_with(prefix)) return std::nullopt;
    int adapter = -1;
    std::from_chars(name.data() + prefix.size(), name.data() + name.size(), adapter);
    if (adapter < 0 || name.substr(prefix.size()) != std::to_string(adapter)) return std::nullopt;
    return gl::Request{.adapter = adapter};
}

}  // namespace

runtime::Device& open_device(std::string_view operation, std::string_view name) {
    const std::scoped_lock lock(list().mutex);
    if (name == "auto") {
        if (list().best == nullptr) list().best = &open_best();
        return *list().best;
    }
    if (name == "cpu") return open_cpu();
    if (runtime::Device* device = find_opened(name)) return *device;
    const auto request = gl_request(name);
    if (!request) fail("{}: there is no device \"{}\": use auto, cpu, gl, gles or gl:N", operation, name);
    try {
        return open_gl(name, *request);
    } catch (const Error& error) {
        fail("{}: cannot use the device \"{}\": {}", operation, name, error.what());
    }
}

std::vector<runtime::Device*> opened_devices() {
    const std::scoped_lock lock(list().mutex);
    return list().opened;
}

runtime::Device& add_device(std::string_view name, std::unique_ptr<runtime::Backend> backend) {
    const std::scoped_lock lock(list().mutex);
    return open_with_fallback(name, std::move(backend));
}

void remove_device(runtime::Device& device) {
    const std::scoped_lock lock(list().mutex);
    std::erase(list().opened, &device);
    list().removed.push_back(&device);
    if (list().current == &device) list().current = nullptr;
}

runtime::Device& current_device() {
    if (runtime::Device* device = list().current) return *device;
    runtime::Device* none = nullptr;
    list().current.compare_exchange_strong(none, &open_device("VGPU_DEVICE", runtime::settings().device));
    return *list().current;
}

std::string why_picked() {
    const std::scoped_lock lock(list().mutex);
    return list().why_best;
}

std::string why_no_gpu() {
    const std::scoped_lock lock(list().mutex);
    return list().best != nullptr && !list().best->limits().gpu ? list().why_best : "";
}

runtime::Device* open_slower_gpu(std::string_view operation) {
    {
        const std::scoped_lock lock(list().mutex);
        if (!list().has_slower_gpu) return nullptr;
    }
    return &open_device(operation, "gl");
}

ir::Node& empty_node() { return *static_cast<OpenDevice&>(current_device()).empty; }

}  // namespace frontend

std::vector<std::string> devices() {
    const std::vector<gl::Adapter> adapters = gl::adapters();
    std::vector<std::string> names{"cpu"};
    if (std::ranges::any_of(adapters, frontend::is_usable)) names.emplace_back("gl");
    if (std::ranges::any_of(adapters, &gl::Adapter::es)) names.emplace_back("gles");
    for (std::size_t k = 0; k < adapters.size(); ++k) {
        if (frontend::is_usable(adapters[k])) names.push_back("gl:" + std::to_string(k));
    }
    return names;
}

std::string default_device() { return frontend::current_device().name(); }

void set_default_device(std::string_view name) {
    frontend::list().current = &frontend::open_device("set_default_device", name);
}

}  // namespace vgpu
