#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace vgpu::cpu {

/// The vector instructions that both tiers use. Off x86-64 there is only the baseline, such as NEON.
enum class Isa : std::uint8_t { baseline, avx2, avx512 };

struct IsaInfo {
    std::string_view name;
    int vector_bytes;
    bool fused_multiply_add;
    std::vector<std::string> compiler_flags;
};

/// The best that this CPU has.
Isa host_isa();
IsaInfo info(Isa isa);

/// The CPU's own name for itself.
std::string cpu_name();

/// The bytes of the largest cache, up to what one program can expect to keep in a server's.
std::int64_t cache_bytes();

/// Orders the stores that went past the cache before this thread's later ones.
inline void finish_stores() {
#ifdef __x86_64__
    __builtin_ia32_sfence();
#endif
}

namespace detail {

template <auto Loop>
struct Versions;

template <class... Args, void (*Loop)(Args...)>
struct Versions<Loop> {
#ifdef __x86_64__
    [[gnu::target("avx2,fma")]] static void avx2(Args... args) { Loop(args...); }
    [[gnu::target("avx2,fma,avx512f,avx512vl,avx512dq,avx512bw")]] static void avx512(Args... args) {
        Loop(args...);
    }
#endif
};

}  // namespace detail

/// `Loop`, which must be always_inline, as compiled for the host's instructions.
template <auto Loop>
auto vectorised() -> decltype(Loop) {
#ifdef __x86_64__
    if (host_isa() == Isa::avx512) return detail::Versions<Loop>::avx512;
    if (host_isa() == Isa::avx2) return detail::Versions<Loop>::avx2;
#endif
    return Loop;
}

}  // namespace vgpu::cpu
