#pragma once

// Fourier transforms of several lines at once, one in each lane of a vector.

#include <array>
#include <span>

#include "backend_cpu/machine/memory.hpp"
#include "backend_cpu/machine/roots.hpp"

namespace vgpu::cpu {

/// One point of each of some lines.
template <class T>
struct alignas(cache_line) Points {
    static constexpr int lanes = cache_line / sizeof(T);

    std::array<T, lanes> re;
    std::array<T, lanes> im;
};

/// Gives the forward transform, in one of the two spans. `roots` are those of their length.
template <class T>
std::span<Points<T>> transform_lines(std::span<Points<T>> points, std::span<Points<T>> spare,
                                     const RootsOfUnity& roots);

}  // namespace vgpu::cpu
