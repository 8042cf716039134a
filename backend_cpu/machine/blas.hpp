#pragma once

#include <cblas.h>

#include <cstdint>
#include <limits>
#include <string>

namespace vgpu::cpu {

/// Of its extents and strides.
inline constexpr std::int64_t blas_limit = std::numeric_limits<int>::max();

template <class T>
struct Blas;

template <>
struct Blas<float> {
    static constexpr auto gemm = cblas_sgemm;
    static constexpr auto gemv = cblas_sgemv;
};

template <>
struct Blas<double> {
    static constexpr auto gemm = cblas_dgemm;
    static constexpr auto gemv = cblas_dgemv;
};

/// OpenBLAS cuts a product by its number of threads, which changes the bits, and its threads would fight
/// ours for the cores. So we cut products ourselves, and hold it to one thread meanwhile. Only a large
/// factorisation, which we cannot cut, gets more.
class BlasThreads {
public:
    explicit BlasThreads(int count = 1);
    BlasThreads(const BlasThreads&) = delete;
    BlasThreads& operator=(const BlasThreads&) = delete;
    ~BlasThreads();

private:
    int threads_before_ = 1;
};

/// The BLAS and the kernel that it uses, for people to read.
std::string describe_blas();

/// OpenBLAS goes by a processor's model, and takes one that is newer than itself for a Pentium 4. This makes
/// it go by the instructions then, unless OPENBLAS_CORETYPE says otherwise. It runs before `main`.
void correct_blas_kernel();

}  // namespace vgpu::cpu
