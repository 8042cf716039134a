#pragma once

// LAPACK's Fortran interface, for which no header comes with OpenBLAS. A string's length follows the other
// arguments.

#include <complex>
#include <cstddef>

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
namespace vgpu::cpu {

using Option = const char*;
using Extent = const int*;

template <class T>
struct Lapack;

// clang-format off
#define VGPU_LAPACK(T, Real, letter, orthogonal, symmetric, MORE_WORK, EIGH_WORK, EIGENVALUES) \
    extern "C" { \
    void letter##getrf_(Extent, Extent, T*, Extent, int*, int*); \
    void letter##getrs_(Option, Extent, Extent, const T*, Extent, const int*, T*, Extent, int*, std::size_t); \
    void letter##trtrs_(Option, Option, Option, Extent, Extent, const T*, Extent, T*, Extent, int*, std::size_t, std::size_t, std::size_t); \
    void letter##gtsv_(Extent, Extent, T*, T*, T*, T*, Extent, int*); \
    void letter##potrf_(Option, Extent, T*, Extent, int*, std::size_t); \
    void letter##geqrf_(Extent, Extent, T*, Extent, T*, T*, Extent, int*); \
    void letter##orthogonal(Extent, Extent, Extent, T*, Extent, const T*, T*, Extent, int*); \
    void letter##gesdd_(Option, Extent, Extent, T*, Extent, Real*, T*, Extent, T*, Extent, T*, Extent, MORE_WORK(Real) int*, int*, std::size_t); \
    void letter##symmetric(Option, Option, Extent, T*, Extent, Real*, T*, Extent, EIGH_WORK(Real) int*, Extent, int*, std::size_t, std::size_t); \
    void letter##geev_(Option, Option, Extent, T*, Extent, EIGENVALUES(T), T*, Extent, T*, Extent, T*, Extent, MORE_WORK(Real) int*, std::size_t, std::size_t); \
    } \
    template <> \
    struct Lapack<T> { \
        static constexpr auto getrf = letter##getrf_; \
        static constexpr auto getrs = letter##getrs_; \
        static constexpr auto trtrs = letter##trtrs_; \
        static constexpr auto gtsv = letter##gtsv_; \
        static constexpr auto potrf = letter##potrf_; \
        static constexpr auto geqrf = letter##geqrf_; \
        static constexpr auto orgqr = letter##orthogonal; \
        static constexpr auto gesdd = letter##gesdd_; \
        static constexpr auto syevd = letter##symmetric; \
        static constexpr auto geev = letter##geev_; \
    };
#define VGPU_NOTHING(T)
#define VGPU_ARRAY(T) T*,
#define VGPU_SIZED_ARRAY(T) T*, Extent,
#define VGPU_ONE_ARRAY(T) T*
#define VGPU_TWO_ARRAYS(T) T*, T*
VGPU_LAPACK(float, float, s, orgqr_, syevd_, VGPU_NOTHING, VGPU_NOTHING, VGPU_TWO_ARRAYS)
VGPU_LAPACK(double, double, d, orgqr_, syevd_, VGPU_NOTHING, VGPU_NOTHING, VGPU_TWO_ARRAYS)
VGPU_LAPACK(std::complex<float>, float, c, ungqr_, heevd_, VGPU_ARRAY, VGPU_SIZED_ARRAY, VGPU_ONE_ARRAY)
VGPU_LAPACK(std::complex<double>, double, z, ungqr_, heevd_, VGPU_ARRAY, VGPU_SIZED_ARRAY, VGPU_ONE_ARRAY)
// clang-format on

}  // namespace vgpu::cpu
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
