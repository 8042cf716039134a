#pragma once

#include "codegen/gpu/parts/groups.hpp"

namespace vgpu::codegen::gpu {

/// What a team has made of its share of some terms.
struct Total {
    ir::Op combination;
    DType type;
    Expr value;
};

/// The groups that share the terms of the same totals: number `ticket`, and every `tickets`-th after it.
struct Partners {
    const Team& team;
    bool across;
    Expr ticket;
    Expr tickets;
    std::function<std::int64_t(const ir::Launch&)> count;
};

/// Leaves each team's totals in the workspace. The last of the partners to do so combines those of all, in a
/// fixed order, and goes on to `use` them. No group waits for another.
void finish_in_last_group(Writer& w, const Partners& partners, const std::vector<Total>& totals,
                          const std::function<void(const Exprs& wholes)>& use);

}  // namespace vgpu::codegen::gpu
