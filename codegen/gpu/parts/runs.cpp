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

void store_results(Writer& w, const Point& point, const Exprs& results) {
    const std::vector<ir::Store>& stores = w.kernel.body().stores;
    Exprs values;
    for (const Expr& result : results)
        values.push_back(result->variable != nullptr
                             ? result
                             : w.let(w.buffer_name(stores[values.size()].buffer), result));
    for (std::size_t k = 0; k < stores.size(); ++k) store_at(w, stores[k], point, values[k]);
}

}  // namespace vgpu::codegen::gpu
