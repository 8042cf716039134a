#pragma once

#include "ir/schedules/basic.hpp"

namespace vgpu::ir {

/// The domain is (batch..., m, n, k). Accesses 0 and 1 are the factors, and the output is dense, one chunk
/// after another. It has no body, or on a GPU an epilogue that each element of the product goes through.
struct Matmul : BasicSchedule {
    static constexpr std::string_view name = "matrix product";
    static constexpr int inner_rank = 1;
    static constexpr int own_flops = 2;

    void choose(Step& step, const Limits& limits);
    std::int64_t chunks(const Step& step, const Limits& limits) const;
    void share_out(const Kernel& kernel, const Limits& limits, TuningParameter parameter,
                   Launch& launch) const;
    void add_to(Key& key) const { key.add(blocks, depth, rows, columns); }

    int blocks = 1;  ///< An invocation computes this many blocks of 4 x 4 along both axes.
    int depth = 16;  ///< How far one turn advances along the inner axis.
    // The tile that one group computes.
    int rows = 0;
    int columns = 0;
};

}  // namespace vgpu::ir
