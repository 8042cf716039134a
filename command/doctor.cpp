#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numbers>
#include <vgpu/vgpu.hpp>

#include "backend_cpu/cpu_backend.hpp"
#include "backend_cpu/jit/c_compiler.hpp"
#include "backend_cpu/machine/blas.hpp"
#include "commands.hpp"
#include "frontend/devices/device_list.hpp"
#include "frontend/inspect/roofline.hpp"
#include "ir/base/errors.hpp"
#include "runtime/os/machine.hpp"

namespace vgpu::command {
namespace {

// Each check gives its relative error, against an answer that is known without vgpu.

double error_of(const Array& a, double answer) { return std::abs(a.item<double>() / answer - 1); }

/// A sine wave is an eigenvector of a heat step.
double check_stencil() {
    constexpr int cells = 64;
    constexpr int steps = 30;
    const Array wave = sin(linspace(0, std::numbers::pi, cells + 1));
    const slice in(1, -1), lo(0, -2), hi(2, {});
    Array u = wave(slice(), newaxis) * wave;
    eval(u);
    for (int step = 0; step < steps; ++step)
        u(in, in) = 0.2 * (u(in, in) + u(in, lo) + u(in, hi) + u(lo, in) + u(hi, in));
    return error_of(max(u), std::pow(0.2 + 0.8 * std::cos(std::numbers::pi / cells), steps));
}

double check_math() {
    constexpr int count = 100'001;
    double total = 0;
    for (int k = 0; k < count; ++k) total += std::exp(std::sin(k / 64.0)) + std::log1p(std::sqrt(k / 64.0));
    const Array x = arange(count) / 64;
    return error_of(sum(exp(sin(x)) + log1p(sqrt(x))), total);
}

double check_product() {
    constexpr int size = 100;
    const Array a = reshape(arange(size * size) % 7, {size, size}).astype(float32);
    double corner = 0;
    for (int k = 0; k < size; ++k) corner += ((size - 1) * size + k) % 7 * ((k * size + size - 1) % 7);
    return error_of(matmul(a, a)(-1, -1), corner);
}

/// Multiplying by 7919 permutes the remainders of a prime.
double check_sort() {
    constexpr int prime = 5003;
    return error_of(sum(sort(arange(prime) * 7919 % prime) == arange(prime)), prime);
}

double check_scan() {
    constexpr int count = 30'000;
    const Array k = arange(count);
    return error_of(sum(cumsum(2 * k + 1, 0) == (k + 1) * (k + 1)), count);
}

/// Runs a check, and says how it failed if it did.
std::string verdict_of(double (*check)()) {
    constexpr double tolerance = 1e-5;
    try {
        const double error = check();
        return error <= tolerance ? "right" : fmt::format("WRONG, by {:.2g} of the answer", error);
    } catch (const Error& error) {
        return fmt::format("FAILED: {}", error.what());
    }
}

Findings examine(const std::string& name) {
    Findings findings = describe_device(name);
    bool ok = !findings.contains("error");
    if (ok) {
        set_default_device(name);
        for (const auto& [topic, check] : {std::pair{"stencil", &check_stencil},
                                           {"math", &check_math},
                                           {"matmul", &check_product},
                                           {"sort", &check_sort},
                                           {"scan", &check_scan}}) {
            ok &= (findings["answers"][topic] = verdict_of(check)) == "right";
        }
        try {
            const auto [bytes, flops] = frontend::roofline_of(frontend::current_device());
            findings["speed"] = {{"GB/s", std::round(bytes / 1e7) / 100},
                                 {"GFLOP/s", std::round(flops / 1e7) / 100}};
        } catch (const Error& error) {
            findings["error"] = error.what();
            ok = false;
        }
    }
    findings["ok"] = ok;
    return findings;
}

/// A report gets pasted in public, so it leaves out where its user lives.
std::string without_home(std::string text) {
    const char* variable = std::getenv("HOME");
    const std::string home = fmt::format("{}/", variable != nullptr ? variable : "");
    if (const auto at = text.find(home); home.size() > 2 && at != std::string::npos)
        text.replace(at, home.size(), "~/");
    return text;
}

Findings our_variables() {
    Findings variables = Findings::object();
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string text = *entry;
        const std::size_t sign = text.find('=');
        if (text.starts_with("VGPU_")) variables[text.substr(0, sign)] = without_home(text.substr(sign + 1));
    }
    return variables;
}

std::string state_of_cache() {
    try {
        const Findings cache = verify_cache();
        return fmt::format("{} whole and {} damaged entries", cache["whole"].get<int>(),
                           cache["damaged"].size());
    } catch (const Error& error) {
        return without_home(error.what());
    }
}

}  // namespace

Findings doctor(std::vector<std::string> devices) {
    const cpu::Options options;
    const bool has_compiler = cpu::CCompiler(options.compiler, options.compile_time_limit).found();
    Findings findings{
        {"version", VGPU_VERSION},
        {"system", os::system_description()},
        {"built_with", __VERSION__},
        {"c_compiler", has_compiler ? "found" : "missing, so CPU kernels stay in the interpreter"},
        {"blas", cpu::describe_blas()},
        {"environment", our_variables()},
        {"cache", state_of_cache()},
        {"auto", automatic_choice()}};
    if (devices.empty()) {
        const std::string& wanted = runtime::settings().device;
        devices = {"cpu", wanted == "auto" ? findings["auto"]["device"].get<std::string>() : wanted};
    }
    Findings examined = Findings::object();
    for (const std::string& name : devices) {
        if (!examined.contains(name)) examined[name] = examine(name);
    }
    findings["devices"] = examined;
    findings["ok"] = std::all_of(examined.begin(), examined.end(),
                                 [](const Findings& each) { return each["ok"] == true; });
    return findings;
}

}  // namespace vgpu::command
