#include "backend_cpu/machine/blas.hpp"

#include <cblas.h>
#include <fmt/core.h>

#include <cstdlib>
#include <string_view>

#include "backend_cpu/machine/isa.hpp"
#include "runtime/os/machine.hpp"

#if VGPU_HAVE_OPENBLAS

// Only an OpenBLAS with kernels for many processors has these.
extern "C" [[gnu::weak]] void gotoblas_dynamic_init();
extern "C" [[gnu::weak]] void gotoblas_dynamic_quit();

namespace vgpu::cpu {
namespace {

[[gnu::constructor]] void correct_blas_at_start() { correct_blas_kernel(); }

}  // namespace

BlasThreads::BlasThreads(int count) : threads_before_(openblas_get_num_threads()) {
    openblas_set_num_threads(count);
}
BlasThreads::~BlasThreads() { openblas_set_num_threads(threads_before_); }

std::string describe_blas() {
    return fmt::format("OpenBLAS, with its kernel for {}", openblas_get_corename());
}

void correct_blas_kernel() {
    constexpr const char* choice = "OPENBLAS_CORETYPE";
    if (host_isa() == Isa::baseline || std::string_view(openblas_get_corename()) != "Prescott" ||
        std::getenv(choice) != nullptr || gotoblas_dynamic_init == nullptr ||
        gotoblas_dynamic_quit == nullptr)
        return;
    os::set_variable(choice, host_isa() == Isa::avx512 ? "SkylakeX" : "Haswell");
    gotoblas_dynamic_quit();
    gotoblas_dynamic_init();
    os::unset_variable(choice);
}

}  // namespace vgpu::cpu

#else

namespace vgpu::cpu {

BlasThreads::BlasThreads(int /*count*/) {}
BlasThreads::~BlasThreads() = default;
std::string describe_blas() { return "a CBLAS other than OpenBLAS"; }
void correct_blas_kernel() {}

}  // namespace vgpu::cpu

#endif
