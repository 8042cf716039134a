#include "codegen/gpu/parts/runs.hpp"

namespace vgpu::codegen::gpu {

void for_each_position(Writer& w, const std::function<void(const Expr&)>& visit) {
    const Expr turns = w.integer("turns", &ir::Launch::turns);
    w.comment("A group takes one run of consecutive points.");
    w.loop("turn", turns, [&](const Expr& turn) {
        const Expr i =
            w.let("i", ((w.group() * turns + turn) * w.invocations + w.local()) * w.kernel.lanes.count);
        w.leave_if(i >= w.count("count", 0, w.kernel.rank));
        visit(i);
    });
}

Exprs compute(Writer& w, const Point& point, const Leaves& known) {
    return BodyFunction(w, w.kernel.body(), "point")(load_leaves(w, w.kernel.body(), point, known));
}

}  // namespace vgpu::codegen::gpu
