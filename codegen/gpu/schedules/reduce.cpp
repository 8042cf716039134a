#include <fmt/format.h>

#include <algorithm>

#include "codegen/gpu/parts/buffers.hpp"
#include "codegen/gpu/parts/groups.hpp"
#include "codegen/gpu/parts/lanes.hpp"
#include "codegen/gpu/schedules/list.hpp"

namespace vgpu::codegen::gpu {
namespace {

/// A team's work on a row: the elements behind one total, or a chunk of them.
struct RowWork {
    const Team& team;
    bool across;
    int batch;
    Expr row;
    Expr first_turn;
    Expr end;  ///< Of the row, or 0 for a team without one.
    Expr has_work;
    Expr output;  ///< Where its totals go.
};

class RowWriter {
public:
    RowWriter(Writer& w, RowWork work)
        : w_(w),
          work_(std::move(work)),
          lanes_(w.kernel.lanes.count),
          outer_rank_(w.kernel.rank - inner_rank_of(w.kernel)),
          length_(w.count("row_length", outer_rank_, w.kernel.rank)),
          outer_(locate(w, {}, work_.row, outer_rank_)) {
        for (const ir::Body& body : w.kernel.bodies) {
            for (const ir::Statement& statement : body.statements) {
                if (statement.op == ir::Op::term) terms_[statement.buffer] = {};
            }
        }
    }

    void write(const ir::Body& body, const std::string& name) {
        const BodyFunction compute(w_, body, name);
        Exprs totals;
        for (const ir::Store& target : body.stores) {
            if (!target.is_total()) continue;
            const DType type = w_.kernel.buffers[target.buffer];
            totals.push_back(w_.variable(w_.buffer_name(target.buffer) + "_so_far",
                                         spread(identity_of(target.combine, type), lanes_)));
            if (terms_.contains(target.buffer))
                terms_[target.buffer] =
                    declare_batch(w_.buffer_name(target.buffer) + "_terms", {type, lanes_});
        }
        Leaves known =
            w_.kernel.bodies.size() == 1 ? load_fixed_leaves(w_, body, outer_) : totals_read_by(body);
        w_.loop("turn", terms_.empty() ? w_.integer("turns", &ir::Launch::turns) : 1, [&](const Expr& turn) {
            const Leaves batched = load_batch(body, turn, known);
            w_.loop("part", work_.batch, [&](const Expr& part) {
                for (const auto& [statement, array] : batched) known[statement] = array[part];
                for (int k = 0; k < std::ssize(body.statements); ++k) {
                    if (body.statements[k].op == ir::Op::term)
                        known[k] = terms_[body.statements[k].buffer][part];
                }
                const Expr j = w_.let("j", place(turn, part));
                w_.when(j < work_.end, [&] {
                    const Point point = point_at(w_, work_.row * length_ + j, outer_, j);
                    take_values(body, compute(load_leaves(w_, body, point, known)), totals, point, j, part);
                });
            });
        });
        for (std::size_t k = 0; k < totals.size(); ++k) finish(body.stores[k], totals[k]);
    }

private:
    Expr place(const Expr& turn, const Expr& part) const {
        return (((work_.first_turn + turn) * work_.batch + part) * work_.team.size + work_.team.member) *
               lanes_;
    }

    Expr declare_batch(std::string name, Type type) {
        return w_.declare({.name = std::move(name), .type = type, .extents = {work_.batch}});
    }

    Leaves totals_read_by(const ir::Body& body) const {
        Leaves known;
        for (int k = 0; k < std::ssize(body.statements); ++k) {
            const int access = body.statements[k].access;
            const auto total = totals_.find(access < 0 ? -1 : w_.kernel.accesses[access].buffer);
            if (total != totals_.end()) known[k] = total->second;
        }
        return known;
    }

    /// Gives an array for each load.
    Leaves load_batch(const ir::Body& body, const Expr& turn, const Leaves& known) {
        Leaves arrays;
        for (int k = 0; k < std::ssize(body.statements) && work_.batch > 1; ++k) {
            const ir::Statement& leaf = body.statements[k];
            if (leaf.op != ir::Op::load || known.contains(k)) continue;
            const ir::Walk walk = w_.kernel.accesses[leaf.access].walk;
            if (arrays.empty()) w_.comment("With no branch and no use between them, these loads overlap.");
            arrays[k] = declare_batch(
                leaf_name(w_, leaf) + "_batch",
                {leaf.type, walk == ir::Walk::fixed || walk == ir::Walk::repeated ? 1 : lanes_});
        }
        w_.loop("part", work_.batch, [&](const Expr& part) {
            const Expr j =
                w_.let("j", min(place(turn, part), lanes_ > 1 ? (length_ - 1) & -lanes_ : length_ - 1));
            Leaves loaded = load_leaves(w_, body, point_at(w_, work_.row * length_ + j, outer_, j), known);
            for (const auto& [statement, array] : arrays) w_.set(array[part], loaded[statement]);
        });
        return arrays;
    }

    void take_values(const ir::Body& body, const Exprs& results, const Exprs& totals, const Point& point,
                     const Expr& j, const Expr& part) {
        Exprs values;
        for (const Expr& result : results)
            values.push_back(result->form == Form::call ? w_.let("value", result) : result);
        for (std::size_t k = 0; k < totals.size(); ++k) {
            const ir::Store& target = body.stores[k];
            const auto add = [&](const Expr& total, const Expr& value) {
                w_.set(total, combine(w_, target.combine, w_.kernel.buffers[target.buffer], total, value));
            };
            if (terms_.contains(target.buffer))
                w_.set(terms_[target.buffer][part], spread(values[k], lanes_));
            const bool may_overrun = lanes_ > 1 && (w_.kernel.rank == 1 || w_.kernel.lanes.ragged);
            if (!may_overrun) add(totals[k], values[k]);
            for (int lane = 0; lane < lanes_ && may_overrun; ++lane)
                w_.when(lane == 0 ? Expr(bool_, 1) : j + lane < length_,
                        [&] { add(lane_of(totals[k], lane), lane_of(values[k], lane)); });
        }
        for (std::size_t k = totals.size(); k < values.size(); ++k)
            store_at(w_, body.stores[k], point, values[k]);
    }

    void finish(const ir::Store& target, const Expr& total) {
        const DType type = w_.kernel.buffers[target.buffer];
        const auto join = [&](const Expr& a, const Expr& b) {
            return combine(w_, target.combine, type, a, b);
        };
        const Expr own = lanes_ == 1 ? total
                                     : w_.let("own", join(join(lane_of(total, 0), lane_of(total, 1)),
                                                          join(lane_of(total, 2), lane_of(total, 3))));
        const Expr whole = totals_[target.buffer] =
            w_.let(w_.buffer_name(target.buffer), team_total(w_, target.combine, type, own, work_.across));
        w_.when(work_.team.member == 0 && work_.has_work,
                [&] { store(w_, target.buffer, work_.output, whole); });
    }

    Writer& w_;
    RowWork work_;
    int lanes_;
    int outer_rank_;
    Expr length_;
    Exprs outer_;
    std::map<int, Expr> terms_;   ///< By the buffer of their total, the values that a later body takes.
    std::map<int, Expr> totals_;  ///< By buffer.
};

}  // namespace

void build(Writer& w, const ir::Reduce& reduce) {
    const int outer_rank = w.kernel.rank - reduce.inner_rank;
    w.comment("A team of invocations takes a chunk of one row: of the elements behind one total.");
    const Team team(w, reduce.across);
    const Expr rows = w.count("row_count", 0, outer_rank);
    const Expr item = w.let("item", w.group() * team.count + team.number);
    const Expr chunk = w.let("chunk", item / rows);
    const Expr row = outer_rank == 0 ? 0 : w.let("row", item - chunk * rows);
    const auto totals_per_chunk = [buffer = w.kernel.body().stores[0].buffer](const ir::Launch& launch) {
        return launch.buffer_sizes[buffer] / launch.chunks;
    };
    const Expr pitch = outer_rank == 0 ? 1 : w.integer("chunk_stride", totals_per_chunk);
    RowWriter(w, {.team = team,
                  .across = reduce.across,
                  .batch = reduce.batch,
                  .row = row,
                  .first_turn = chunk * w.integer("turns", &ir::Launch::turns),
                  .end = w.count("row_length", outer_rank, w.kernel.rank),
                  .has_work = chunk < w.integer("chunks", &ir::Launch::chunks),
                  .output = chunk * pitch + row})
        .write(w.kernel.body(), "point");
}

void build(Writer& w, const ir::Rows& schedule) {
    w.comment("A team of invocations takes a few rows, one after another.");
    const Team team(w, false);
    const Expr share = w.integer(
        "rows_per_team", [](const ir::Launch& launch) { return launch.of<ir::Rows>().rows_per_team; });
    w.loop("own_row", share, [&](const Expr& own_row) {
        const Expr item = w.let("item", (w.group() * share + own_row) * team.count + team.number);
        const Expr has_row = w.let("has_row", item < w.extent(0));
        const Expr row = w.let("row", min(item, w.extent(0) - 1));
        RowWriter writer(w, {.team = team,
                             .across = false,
                             .batch = schedule.batch,
                             .row = row,
                             .first_turn = 0,
                             .end = w.let("end", choose(has_row, w.count("row_length", 1, 2), 0)),
                             .has_work = has_row,
                             .output = row});
        for (std::size_t k = 0; k < w.kernel.bodies.size(); ++k) {
            const ir::Store& first = w.kernel.bodies[k].stores.front();
            w.comment(fmt::format("Pass {} {} {}.", k + 1,
                                  first.is_total() ? "reduces the row to" : "stores the row of",
                                  w.buffer_name(first.buffer)));
            writer.write(w.kernel.bodies[k], fmt::format("pass{}", k + 1));
        }
    });
}

}  // namespace vgpu::codegen::gpu
