#include "ir/base/families.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace vgpu::ir {
namespace {

constexpr std::int64_t power(int exponent) { return std::int64_t{1} << exponent; }
constexpr std::int64_t unbounded = std::numeric_limits<std::int64_t>::max();

// The times are fitted to an H100, and stand in for those of the other GPUs, on which nothing has been timed.
// Those GPUs' registers and longest kernels are what their compilers take: see scripts/test-drivers.
// clang-format off
//                        name              units regs code  dispatch   launch far near cache      float64 emulated fma    subgroups
constexpr Family cpu     {"CPU",              4,    0, 3000, unbounded, 2e4,   14, 0.5, 4'000'000, true};
constexpr Family nvidia  {"NVIDIA",         128,  128, 3000, power(38), 1e6,   11, 5,   8'000'000, true,   false,   true,  true};
constexpr Family software{"software",       128,  128, 3000, power(38), 1e6,   11, 5,   8'000'000, true,   false,   false, true};
constexpr Family amd     {"AMD",            128,  128, 3000, power(33), 1e6,   11, 5,   8'000'000, true};
constexpr Family intel   {"Intel",           32,   64, 1500, power(33), 1e6,   11, 5,   4'000'000, true};
constexpr Family intel_xe{"Intel Gen11/Xe",  32,   64, 1500, power(33), 1e6,   11, 5,   4'000'000, false,  true};
constexpr Family v3d     {"Raspberry Pi",     4,   30,  500, power(29), 1e6,   11, 5,     250'000};
constexpr Family es31    {"ES 3.1",         128,  128, 3000, power(29), 1e6,   11, 5,   8'000'000};
constexpr Family unknown {"unknown",         32,   30,  500, power(29), 1e6,   11, 5,   1'000'000, true};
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

}  // namespace

const Family& cpu_family() { return cpu; }
const Family& es31_minimum_family() { return es31; }

const Family& gpu_family(std::string_view vendor, std::string_view renderer) {
    for (const auto& [words, family] : signs) {
        for (std::string_view rest = words; !rest.empty();) {
            const std::string_view word = rest.substr(0, rest.find('|'));
            if (vendor.find(word) != vendor.npos || renderer.find(word) != renderer.npos) return family;
            rest.remove_prefix(std::min(rest.size(), word.size() + 1));
        }
    }
    return unknown;
}

}  // namespace vgpu::ir
