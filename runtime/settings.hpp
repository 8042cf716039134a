#pragma once

#include <cstdint>
#include <string>

#include "ir/base/limits.hpp"

namespace vgpu::runtime {

enum class JitMode : std::uint8_t { automatic, always, never };

enum class LoweredLimits : std::uint8_t { none, es31_minimum, small_blocks };

/// The VGPU_* environment variables.
struct Settings {
    std::string device = "auto";
    std::string cache_dir;  ///< Empty if there is nowhere to keep a cache.
    std::string dump_dir;   ///< Empty for no dumps.
    LoweredLimits limits = LoweredLimits::none;
    bool subgroups = true;  ///< Otherwise a GPU's invocations exchange values through shared memory alone.
    bool ignores_lost_work = false;
    JitMode cpu_jit = JitMode::automatic;
    int threads = 0;  ///< 0 for all.
    ir::TileUse tiles = ir::TileUse::if_faster;
    bool tune = true;
    bool fast_math = false;
    bool profile = false;
};

/// Reads the environment on the first call. Throws if a variable has a value that it cannot take.
const Settings& settings();

/// Whether kernels planned from now on use the driver's float32 built-ins. It starts as the setting.
void set_fast_math(bool enabled);
bool fast_math();

}  // namespace vgpu::runtime
