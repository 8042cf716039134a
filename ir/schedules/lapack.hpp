#pragma once

#include "ir/graph/lapack.hpp"
#include "ir/schedules/basic.hpp"

namespace vgpu::ir {

/// Has no body, and runs only on the CPU. The domain is the matrices.
struct Lapack : BasicSchedule {
    static constexpr std::string_view name = "LAPACK call";

    void add_to(Key& key) const {
        key.add(call.routine, call.matrix.rows, call.matrix.columns, call.matrix.parts, call.row_length);
    }

    LapackCall call;
};

}  // namespace vgpu::ir
