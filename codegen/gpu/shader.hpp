#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "ir/base/limits.hpp"
#include "ir/kernel/kernel.hpp"
#include "ir/kernel/launch.hpp"

namespace vgpu::codegen {

struct GlslTarget {
    bool es = false;  ///< GLSL ES 3.10 rather than GLSL 4.30.
    bool fast_math = false;
    ir::Limits limits;
};

/// What a dispatch knows when it sets the uniforms.
struct Arguments {
    const ir::Launch& launch;
    std::span<const ir::Bits> scalars;
    /// A launch is split into dispatches of at most `groups_per_dispatch`. This is where the present one
    /// starts.
    std::int64_t first_group = 0;
};

enum class UniformType : std::uint8_t { int1, uint1, float1, uint2, double1 };

struct Uniform {
    std::string name;
    UniformType type;
    std::function<ir::Bits(const Arguments&)> value;  ///< For uint2, x is the low word.
};

/// A complete compute shader. The kernel's buffer k is at storage binding k, and groups count along x.
struct Shader {
    std::string source;
    std::vector<Uniform> uniforms;  ///< A driver may drop some as unused.
    int invocations = 0;
    int shared_bytes = 0;
    std::function<std::int64_t(const Arguments&)>
        cost;  ///< Of an invocation, in simple instructions, if it is known.
    /// For the user's own code: makes a driver's log into a message about the user's lines.
    std::function<std::string(const std::string& log)> blame;
};

Shader print_glsl(const ir::Kernel& kernel, const GlslTarget& target);

/// In simple instructions.
std::int64_t work_per_group(const Shader& shader, const Arguments& arguments);
/// The most groups that one dispatch may have, given the device's limit and its watchdog.
std::int64_t groups_per_dispatch(std::int64_t group_work, const ir::Limits& limits);

}  // namespace vgpu::codegen
