#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "runtime/execute/backend.hpp"
#include "runtime/settings.hpp"

namespace vgpu::cpu {

struct Options {
    runtime::JitMode jit = runtime::settings().cpu_jit;
    int threads = runtime::settings().threads;  ///< 0 for all.
    std::string compiler = "cc";                ///< A path, or a name to look for in PATH.
    std::chrono::milliseconds compile_time_limit = std::chrono::seconds(30);
};

std::unique_ptr<runtime::Backend> make_backend(const Options& options = {});

}  // namespace vgpu::cpu
