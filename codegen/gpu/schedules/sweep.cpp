#include <algorithm>

#include "codegen/gpu/parts/runs.hpp"
#include "codegen/gpu/parts/scalars.hpp"
#include "codegen/gpu/schedules/list.hpp"

namespace vgpu::codegen::gpu {
namespace {

class SweepWriter {
public:
    SweepWriter(Writer& w, const ir::Sweep& sweep, const Expr& i)
        : w_(w), sweep_(sweep), point_(point_at(w, i, {}, i)) {
        known_ = load_leaves(w, body_, point_, {}, [&](const ir::Statement& leaf) {
            const auto number = &leaf - body_.statements.data();
            return leaf.access < 0 || !steps(leaf.access) || std::ranges::count(sweep.feeds, number) > 0;
        });
        w.comment("What a step takes from the one before stays in registers.");
        for (std::size_t k = 0; k < body_.stores.size(); ++k) {
            const int buffer = body_.stores[k].buffer;
            latest_.push_back(w.declare({"latest_" + w.buffer_name(buffer), w.kernel.buffers[buffer]}));
            if (const int fed = sweep.feeds[k]; fed >= 0)
                w.set(latest_[k], std::exchange(known_[fed], latest_[k]));
        }
    }

    void write() {
        const Expr steps = w_.integer("steps", &ir::Launch::steps);
        const Expr batches = w_.integer("batches", [batch = sweep_.batch](const ir::Launch& launch) {
            return ir::ceil_div(launch.steps, batch);
        });
        w_.loop("batch", batches, [&](const Expr& batch) {
            const Expr first = w_.let("first", batch * sweep_.batch);
            const Leaves fetched = fetch(first, steps - 1);
            w_.loop("k", sweep_.batch, [&](const Expr& k) {
                Leaves leaves = known_;
                for (const auto& [load, values] : fetched) leaves[load] = values[k];
                w_.when(first + k < steps, [&] { take_step(w_.let("step", first + k), leaves); });
            });
        });
        store_where(false, point_);
    }

private:
    bool steps(int access) const { return w_.kernel.accesses[access].steps; }
    Point in_step(const Expr& step) const { return {point_.coordinates, point_.position, step}; }

    Leaves fetch(const Expr& first, const Expr& last) {
        Leaves fetched;
        for (const int load : sweep_.ahead) {
            const ir::Statement& leaf = body_.statements[load];
            fetched[load] =
                w_.declare({.name = leaf_name(w_, leaf), .type = leaf.type, .extents = {sweep_.batch}});
        }
        if (fetched.empty()) return fetched;
        w_.comment("The loads of several steps wait for memory together.");
        w_.loop("k", sweep_.batch, [&](const Expr& k) {
            const Point point = in_step(w_.let("step", min(first + k, last)));
            for (const int load : sweep_.ahead) {
                const ir::Statement& leaf = body_.statements[load];
                w_.set(fetched[load][k], value_at(w_, leaf.access, leaf.type, point));
            }
        });
        return fetched;
    }

    void take_step(const Expr& step, const Leaves& leaves) {
        select_step(w_, step);
        Exprs next = compute(w_, in_step(step), leaves);
        for (Expr& value : next) value = next.size() > 1 ? w_.let("next", value) : value;
        for (std::size_t k = 0; k < next.size(); ++k) w_.set(latest_[k], next[k]);
        store_where(true, in_step(step));
    }

    void store_where(bool stepping, const Point& point) {
        for (std::size_t k = 0; k < body_.stores.size(); ++k) {
            if (steps(body_.stores[k].access) == stepping) store_at(w_, body_.stores[k], point, latest_[k]);
        }
    }

    Writer& w_;
    const ir::Sweep& sweep_;
    const ir::Body& body_ = w_.kernel.body();
    Point point_;
    Leaves known_;
    Exprs latest_;  ///< The value of each store.
};

}  // namespace

void build(Writer& w, const ir::Sweep& sweep) {
    w.invocations = sweep.invocations;
    const Expr i = w.let("i", w.group() * w.invocations + w.local());
    w.when(i < w.count("count", 0, w.kernel.rank), [&] { SweepWriter(w, sweep, i).write(); });
}

}  // namespace vgpu::codegen::gpu
