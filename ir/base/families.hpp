#pragma once

#include <cstdint>
#include <string_view>

// What a driver does not tell about a device. Time is counted in the simple instructions of one unit.

namespace vgpu::ir {

/// How a GPU compares with the CPU beside it, where nothing has been measured.
enum class Odds : std::uint8_t { slower, faster };

/// What a compiler does to arithmetic in OpenGL ES, which has no `precise`. Each includes the one before.
enum class Liberties : std::uint8_t { none, fuses_products, loses_signs };

struct Family {
    std::string_view name;
    int units = 0;           ///< The groups, or a CPU's tiles, that run at once.
    int registers = 0;       ///< The words that an invocation can keep before its compiler spills some.
    int roomy_group = 0;     ///< The most invocations in a group that leave each all those registers.
    int longest_kernel = 0;  ///< The simple instructions that compile in good time.
    // The same two for a stencil's tiles, which trade the number of groups that run at once for registers.
    int stencil_registers = 0;
    int longest_stencil = 0;
    int register_file = 0;  ///< The words that the groups on a unit share.
    /// The simple instructions that one submission may take under the watchdog.
    std::int64_t dispatch_work = 0;
    std::int64_t cache_bytes = 0;
    Odds odds = Odds::faster;
    Liberties liberties = Liberties::none;
    bool has_float64 = false;         ///< In hardware.
    bool emulates_float64 = false;    ///< Its driver offers the type, and takes minutes to compile it.
    bool fuses_multiply_add = false;  ///< GLSL's fma() rounds once. The language lets it round twice.
    bool packs_subgroups = false;     ///< Subgroups have one size, and hold consecutive invocations.
    bool has_huge_arrays = false;     ///< One allocation may be larger than 2 GiB.
    bool may_drop_work = false;       ///< Its driver may skip a dispatch, and report nothing.
    /// The most multiplications for which a plain reduction beats a matrix product's tiles, where measured.
    std::int64_t largest_untiled_product = 0;

    // These are fitted to an H100, and stand in for those of the other GPUs, on which nothing has been timed.
    double launch_time = 1e6;   ///< The fixed time of a launch.
    double far_byte_time = 11;  ///< Of a byte to or from main memory, while all units move some.
    double near_byte_time = 5;  ///< Of a byte to or from the cache.

    /// Kernels should hold no value that only hides latency.
    bool is_short_of_registers() const { return registers < 64; }
};

const Family& cpu_family();
/// A capable compiler under a strict watchdog, so that ES 3.1's minimum limits are all that holds a plan
/// back.
const Family& es31_minimum_family();
/// The family of a GL_VENDOR and a GL_RENDERER. An unknown GPU gets cautious values.
const Family& gpu_family(std::string_view vendor, std::string_view renderer);
/// Whether a GL_RENDERER has no memory of its own. GL has no query for this, so an unknown GPU has.
bool is_integrated(std::string_view renderer);

}  // namespace vgpu::ir
