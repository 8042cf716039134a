#pragma once

#include <optional>

#include "backend_cpu/blocks/job.hpp"
#include "backend_cpu/blocks/tiling.hpp"

namespace vgpu::cpu {

/// A reduction that is a stored matrix times a stored vector, which BLAS multiplies panel by panel.
class MatrixTimesVector {
public:
    static std::optional<MatrixTimesVector> find(const Job& job, const ir::Reduce& schedule);

    /// Its panels are short enough along the sums to bound the rounding error.
    CombinedTiling tiling() const;
    void multiply(const Block& outputs, const Block& steps, std::byte* sums) const;

private:
    MatrixTimesVector(const Job& job, int matrix, int vector)
        : job_(&job), matrix_(matrix), vector_(vector) {}

    /// Whether the terms of one sum lie side by side.
    bool sums_along_rows() const { return job_->launch.addresses[matrix_].strides[1] == 1; }
    bool suits_blas() const;

    const Job* job_;
    // Their accesses.
    int matrix_;
    int vector_;
};

}  // namespace vgpu::cpu
