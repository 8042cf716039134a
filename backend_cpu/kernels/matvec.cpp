#include "backend_cpu/kernels/matvec.hpp"

#include <algorithm>

#include "backend_cpu/blocks/element_types.hpp"
#include "backend_cpu/blocks/strided.hpp"
#include "backend_cpu/machine/blas.hpp"

namespace vgpu::cpu {

std::optional<MatrixTimesVector> MatrixTimesVector::find(const Job& job, const ir::Reduce& schedule) {
    const auto& [statements, stores] = job.kernel.body();
    if (job.kernel.rank != 2 || schedule.inner_rank != 1 || statements.size() != 3 || stores.size() != 1 ||
        stores[0].combine != ir::Op::add || statements[stores[0].value].op != ir::Op::multiply ||
        !ir::is_float(statements[0].type) || statements[0].op != ir::Op::load ||
        statements[1].op != ir::Op::load)
        return std::nullopt;
    for (const int first : {0, 1}) {
        const MatrixTimesVector product(job, statements[first].access, statements[1 - first].access);
        if (product.suits_blas()) return product;
    }
    return std::nullopt;
}

bool MatrixTimesVector::suits_blas() const {
    constexpr std::int64_t shortest_side = 16;
    const ir::Launch& launch = job_->launch;
    const ir::PerAxis& of_matrix = launch.addresses[matrix_].strides;
    const ir::PerAxis& of_vector = launch.addresses[vector_].strides;
    const int dense_axis = sums_along_rows() ? 1 : 0;
    const std::int64_t pitch = of_matrix[1 - dense_axis];
    return std::ranges::min(launch.extents) >= shortest_side && of_vector[0] == 0 && of_vector[1] > 0 &&
           of_matrix[dense_axis] == 1 && pitch >= launch.extents[dense_axis] &&
           std::max(pitch, of_vector[1]) <= blas_limit && !job_->kernel.accesses[matrix_].clamped &&
           !job_->kernel.accesses[vector_].clamped;
}

CombinedTiling MatrixTimesVector::tiling() const {
    constexpr std::int64_t few_rows = 32;
    constexpr std::int64_t more_rows = 128;
    return sums_along_rows() ? CombinedTiling(job_->launch, 1, few_rows, block_points)
                             : CombinedTiling(job_->launch, 1, block_points, more_rows);
}

void MatrixTimesVector::multiply(const Block& outputs, const Block& steps, std::byte* sums) const {
    const auto run = [&]<class T>(T zero) {
        const auto start_of = [&](int access) {
            return elements<T>(job_->buffers[job_->kernel.accesses[access].buffer].data) +
                   Footprint(nest(outputs, steps), job_->launch.addresses[access]).first;
        };
        const auto stride_of = [&](int access, int axis) {
            return static_cast<int>(job_->launch.addresses[access].strides[axis]);
        };
        // Some versions of BLAS scale the old result by zero, which would keep a NaN.
        std::fill_n(elements<T>(sums), outputs.count, zero);
        Blas<T>::gemv(sums_along_rows() ? CblasRowMajor : CblasColMajor, CblasNoTrans, outputs.count,
                      steps.count, 1, start_of(matrix_), stride_of(matrix_, sums_along_rows() ? 0 : 1),
                      start_of(vector_), stride_of(vector_, 1), 1, elements<T>(sums), 1);
    };
    job_->kernel.buffers.back() == float64 ? run(0.0) : run(0.0F);
}

}  // namespace vgpu::cpu
