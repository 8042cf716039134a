#include "ir/base/families.hpp"

#include <array>
#include <limits>

namespace vgpu::ir {
namespace {

constexpr std::int64_t power(int exponent) { return std::int64_t{1} << exponent; }
constexpr std::int64_t unbounded = std::numeric_limits<std::int64_t>::max();

// clang-format off
//                        name            units  regs  code  dispatch   launch far near cache      fma    subgroups
constexpr Family cpu     {"CPU",              4,    0, 3000, unbounded, 2e4,   14, 0.5, 4'000'000};
constexpr Family nvidia  {"NVIDIA",         128,  128, 3000, power(38), 1e6,   11, 5,   8'000'000, true,  true};
constexpr Family software{"software",       128,  128, 3000, power(38), 1e6,   11, 5,   8'000'000, false, true};
constexpr Family amd     {"AMD",            128,  128, 3000, power(33), 1e6,   11, 5,   8'000'000};
constexpr Family intel   {"Intel",          128,  128, 3000, power(33), 1e6,   11, 5,   8'000'000};
constexpr Family unknown {"unknown",        128,  128, 3000, power(29), 1e6,   11, 5,   8'000'000};
// clang-format on

struct Sign {
    std::string_view text;
    const Family& family;
};

/// The first that a vendor or a renderer contains decides.
constexpr std::array signs{Sign{"llvmpipe", software},
                           Sign{"softpipe", software},
                           Sign{"SwiftShader", software},
                           Sign{"Software Rasterizer", software},
                           Sign{"NVIDIA", nvidia},
                           Sign{"AMD", amd},
                           Sign{"ATI ", amd},
                           Sign{"Intel", intel}};

}  // namespace

const Family& cpu_family() { return cpu; }

const Family& gpu_family(std::string_view vendor, std::string_view renderer) {
    for (const auto& [text, family] : signs) {
        if (vendor.find(text) != vendor.npos || renderer.find(text) != renderer.npos) return family;
    }
    return unknown;
}

}  // namespace vgpu::ir
