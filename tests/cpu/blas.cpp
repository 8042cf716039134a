#include "backend_cpu/machine/blas.hpp"

#include <doctest/doctest.h>

#include <cstdlib>

#include "backend_cpu/machine/isa.hpp"

extern "C" [[gnu::weak]] void gotoblas_dynamic_init();
extern "C" [[gnu::weak]] void gotoblas_dynamic_quit();

namespace vgpu::cpu {

TEST_CASE("an OpenBLAS that does not know the processor gets a kernel for its instructions" *
          doctest::skip(gotoblas_dynamic_init == nullptr || host_isa() == Isa::baseline)) {
    setenv("OPENBLAS_CORETYPE", "Prescott", 1);
    gotoblas_dynamic_quit();
    gotoblas_dynamic_init();
    correct_blas_kernel();
    CHECK(describe_blas().ends_with("Prescott"));
    unsetenv("OPENBLAS_CORETYPE");
    correct_blas_kernel();
    CHECK(describe_blas().ends_with(host_isa() == Isa::avx512 ? "SkylakeX" : "Haswell"));
}

}  // namespace vgpu::cpu
