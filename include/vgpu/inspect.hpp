#pragma once

// None of these evaluates an array. For one that is evaluated, they describe the work that produced it.

#include <cstdint>
#include <string>
#include <string_view>

#include "vgpu/array.hpp"

namespace vgpu {

/// Gives the value that `a` has now a name, which is any text, and returns `a`. The calls below show the
/// name. It changes no result and no kernel. Copies of `a` share it, and an empty one takes it away.
Array named(const Array& a, std::string_view name);

/// The compute shaders for `a`, each complete from its `#version` line. It needs no GPU.
std::string glsl(const Array& a);
/// The C functions that the CPU back end compiles for `a`.
std::string c_source(const Array& a);
/// The kernels for `a`, and why the work was cut between them.
std::string explain(const Array& a);
/// The operations for `a` in Graphviz's DOT language, with a cluster for each kernel.
std::string graphviz(const Array& a);

/// The process's totals over all devices.
struct Stats {
    std::int64_t dispatches = 0;    ///< Kernel launches.
    std::int64_t compiles = 0;      ///< Kernels built from source.
    std::int64_t memory_hits = 0;   ///< Kernels found in memory.
    std::int64_t disk_hits = 0;     ///< Kernels loaded from the cache folder.
    std::int64_t bytes_in_use = 0;  ///< Device memory that arrays hold now.
    std::int64_t peak_bytes = 0;    ///< The most that they have held.
};

/// The counts so far.
Stats stats();
/// For people to read: the devices in use, what ran on each, and what fell back to the CPU and why.
/// If there is a profile, it adds each kernel's time and speed.
std::string report();

/// Begins a new profile, which times each kernel on every device. VGPU_PROFILE=on begins one at start-up.
void start_profile();
/// Times no more kernels. The profile stays until the next one begins.
void stop_profile();
/// The profile's launches, as JSON that Perfetto and chrome://tracing open.
std::string profile_trace();

}  // namespace vgpu
