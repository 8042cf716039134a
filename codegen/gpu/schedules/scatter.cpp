#include "codegen/gpu/parts/buffers.hpp"
#include "codegen/gpu/parts/runs.hpp"
#include "codegen/gpu/schedules/list.hpp"

namespace vgpu::codegen::gpu {
namespace {

void combine_atomically(Writer& w, ir::Op op, const Expr& place, const Expr& value) {
    if (op == ir::Op::maximum)
        return w.when(place < value, [&] { w.run(built_in("atomicMax", {place, value})); });
    if (!is_pair(value->type.element)) return w.run(built_in("atomicAdd", {place, value}));
    w.comment("Whoever makes the low word wrap around adds the carry.");
    const Expr low = word_of(value, 0);
    const Expr before = w.declare({"before", uint32}, built_in("atomicAdd", {word_of(place, 0), low}));
    const Expr high = w.let("high", word_of(value, 1) + as(uint32, before + low < low));
    w.when(high != Expr(uint32, 0), [&] { w.run(built_in("atomicAdd", {word_of(place, 1), high})); });
}

void for_each_write(Writer& w, const std::function<void(const Expr& at, const Expr& value)>& write) {
    const Leaves fixed = load_fixed_leaves(w, w.kernel.body(), {});
    for_each_position(w, [&](const Expr& i) {
        const Exprs results = compute(w, point_at(w, i, {}, i), fixed);
        const Expr values = w.let("value", results[0]);
        const Expr positions = w.let("position", results[1]);
        for (int lane = 0; lane < w.kernel.lanes.count; ++lane) {
            const Expr at = w.let("at", narrow_position(w, lane_of(positions, lane)));
            const Expr exists = lane == 0 ? Expr(bool_, 1) : i + lane < w.count("count", 0, w.kernel.rank);
            w.when(exists && at >= 0 && at <= last_address(w, w.kernel.body().stores.front().buffer),
                   [&] { write(at, lane_of(values, lane)); });
        }
    });
}

void scatter_through_shared_memory(Writer& w, const ir::Store& target, int count) {
    const DType type = w.kernel.buffers[target.buffer];
    const Expr bins = w.global({"bins", type, StorageClass::shared, {count}});
    const auto for_each_bin = [&](const std::function<void(const Expr&)>& visit) {
        const Expr turns =
            w.integer("bin_turns", [buffer = target.buffer, group = w.invocations](const ir::Launch& launch) {
                return ir::ceil_div(launch.buffer_sizes[buffer], group);
            });
        w.loop("k", turns, [&](const Expr& k) { visit(w.let("bin", k * w.invocations + w.local())); });
    };
    w.comment("The group combines its own points first, since it would wait for the others at each bin.");
    for_each_bin([&](const Expr& bin) { w.set(bins[bin], Expr(type, 0)); });
    w.barrier();
    for_each_write(w, [&](const Expr& at, const Expr& value) {
        combine_atomically(w, target.combine, bins[at], value);
    });
    w.barrier();
    for_each_bin([&](const Expr& bin) {
        const Expr total = w.declare({"total", type}, bins[bin]);
        w.when(total != Expr(type, 0),
               [&] { combine_atomically(w, target.combine, data_of(w, target.buffer)[bin], total); });
    });
}

}  // namespace

void build(Writer& w, const ir::Scatter& scatter) {
    const ir::Store& target = w.kernel.body().stores.front();
    if (scatter.shared_bins > 0) return scatter_through_shared_memory(w, target, scatter.shared_bins);
    const DType type = w.kernel.buffers[target.buffer];
    for_each_write(w, [&](const Expr& at, const Expr& value) {
        if (target.combine == ir::no_combination) return store(w, target.buffer, at, value);
        if (ir::is_integer(type))
            return combine_atomically(w, target.combine, data_of(w, target.buffer)[at], value);
        w.comment("No other point has this position.");
        store(w, target.buffer, at,
              w.let("sum", combine(w, target.combine, type, load(w, target.buffer, at), value)));
    });
}

}  // namespace vgpu::codegen::gpu
