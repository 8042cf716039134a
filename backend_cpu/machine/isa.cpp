#include "backend_cpu/machine/isa.hpp"

#include <algorithm>
#include <fstream>

#include "runtime/os/machine.hpp"

namespace vgpu::cpu {
namespace {

#ifdef __ARM_FEATURE_FMA
constexpr bool baseline_fuses = true;
#else
constexpr bool baseline_fuses = false;
#endif

Isa detect_isa() {
#ifdef __x86_64__
    __builtin_cpu_init();  // Global arrays may get here before the run-time library's own constructor.
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
        return wide ? Isa::avx512 : Isa::avx2;
    }
#endif
    return Isa::baseline;
}

}  // namespace

Isa host_isa() {
    static const Isa isa = detect_isa();
    return isa;
}

// The flags name what we detected instead of saying -march=native. So the two tiers agree even under an
// emulator, which the compiler does not see, and the flags alone tell which CPUs can run a cached kernel.
IsaInfo info(Isa isa) {
    switch (isa) {
        case Isa::avx512:
            return {"AVX-512",
                    64,
                    true,
                    {"-mfma", "-mavx512f", "-mavx512vl", "-mavx512dq", "-mavx512bw",
                     "-mprefer-vector-width=512"}};
        case Isa::avx2: return {"AVX2", 32, true, {"-mfma", "-mavx2"}};
        case Isa::baseline: break;
    }
    return {"128-bit vectors", 16, baseline_fuses, {}};
}

std::string cpu_name() {
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line);) {
        const std::size_t colon = line.find(": ");
        const bool names_cpu = line.starts_with("model name") || line.starts_with("Model");
        if (names_cpu && colon != std::string::npos) return line.substr(colon + 2);
    }
    return "CPU";
}

std::int64_t cache_bytes() {
    static const std::int64_t bytes =
        std::clamp<std::int64_t>(os::last_level_cache_bytes(), 4 << 20, 48 << 20);
    return bytes;
}

}  // namespace vgpu::cpu
