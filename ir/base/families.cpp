#include "ir/base/families.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <limits>
#include <string>

namespace vgpu::ir {
namespace {

constexpr std::int64_t power(int exponent) { return std::int64_t{1} << exponent; }
constexpr std::int64_t unbounded = std::numeric_limits<std::int64_t>::max();

constexpr Family cpu{.name = "CPU",
                     .units = 4,
                     .longest_kernel = 3000,
                     .longest_stencil = 16000,
                     .dispatch_work = unbounded,
                     .cache_bytes = 4'000'000,
                     .has_float64 = true,
                     .launch_time = 2e4,
                     .far_byte_time = 14,
                     .near_byte_time = 0.5};

// The registers, groups and longest kernels are what each GPU's compiler takes: see scripts/test-drivers.
using enum Odds;
using enum Liberties;
// clang-format off
//                        name             units regs group code  tile regs, code  file   dispatch   cache      odds    in ES           float64 emulated fma    subgroups huge   drops  untiled
constexpr Family nvidia  {"NVIDIA",         128, 128, 512,  3000, 240,  16000, 65536, power(38), 8'000'000, faster, loses_signs,    true,   false,   true,  true,     true,  false, power(23)};
constexpr Family software{"software",       128, 128, 512,  3000, 240,   4000, 65536, power(38), 8'000'000, slower, none,           true,   false,   false, true};
constexpr Family amd     {"AMD",            128, 128, 512,  3000, 104,   4000, 65536, power(33), 8'000'000, faster, fuses_products, true};
constexpr Family intel   {"Intel",           32,  64, 256,  1500,  66,   2000, 16896, power(33), 4'000'000, faster, fuses_products, true};
constexpr Family intel_xe{"Intel Gen11/Xe",  32,  64, 256,  1500,  66,   2000, 16896, power(33), 4'000'000, faster, fuses_products, false,  true};
constexpr Family v3d     {"Raspberry Pi",     4,  30, 256,   240,  46,    530, 11776, power(29),   250'000, slower, none,           false,  false,   false, false,    false, true};
constexpr Family es31    {"ES 3.1",         128, 128, 512,  3000, 128,   4000, 65536, power(29), 8'000'000, faster, loses_signs,    false,  false,   false, false,    false, true};
constexpr Family unknown {"unknown",         32,  30, 256,   240,  46,    530, 11776, power(29), 1'000'000, faster, fuses_products, true,   false,   false, false,    false, true};
// clang-format on

struct Sign {
    std::string_view words;  ///< Any of these, with bars between them.
    const Family& family;
};

/// The first that a vendor or a renderer contains decides.
constexpr std::array signs{
    Sign{"llvmpipe|softpipe|SwiftShader|Software Rasterizer", software},
    Sign{"NVIDIA", nvidia},
    Sign{"AMD|ATI ", amd},
    Sign{"(ICL|(EHL|(JSL|(TGL|(RKL|(ADL|(RPL|(DG1|(SG1|(DG2|(ATS", intel_xe},
    Sign{"Intel", intel},
    Sign{"V3D", v3d},
};

/// The chips of AMD's APUs, as Mesa has named them.
constexpr std::string_view amd_apus =
    "kaveri|kabini|mullins|carrizo|stoney|raven|picasso|renoir|vangogh|rembrandt|yellow_carp|raphael|"
    "mendocino|phoenix|gfx1036|gfx1037|gfx1103|gfx115";
constexpr std::string_view intel_cards = "(DG1|(DG2|(SG1|(ATS|(BMG";

bool has_any(std::string_view text, std::string_view words) {
    while (!words.empty()) {
        const std::string_view word = words.substr(0, words.find('|'));
        if (text.find(word) != text.npos) return true;
        words.remove_prefix(std::min(words.size(), word.size() + 1));
    }
    return false;
}

}  // namespace

const Family& cpu_family() { return cpu; }
const Family& es31_minimum_family() { return es31; }

const Family& gpu_family(std::string_view vendor, std::string_view renderer) {
    for (const auto& [words, family] : signs) {
        if (has_any(vendor, words) || has_any(renderer, words)) return family;
    }
    return unknown;
}

bool is_integrated(std::string_view renderer) {
    const Family* const family = &gpu_family("", renderer);
    if (family == &intel || family == &intel_xe) return !has_any(renderer, intel_cards);
    if (family != &amd) return family == &software || family == &v3d;
    std::string lower(renderer);
    for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return has_any(lower, amd_apus);
}

}  // namespace vgpu::ir
