#include <fmt/format.h>

#include <algorithm>

#include "codegen/gpu/parts/buffers.hpp"
#include "codegen/gpu/parts/groups.hpp"
#include "codegen/gpu/parts/lanes.hpp"
#include "codegen/gpu/parts/last_group.hpp"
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
    // As in `ir::Reduce`.
    bool fuses_products = false;
    int staged = 0;
};

/// The same body, but it gives the first factor of each total's term, and then the second of each.
ir::Body with_factors(ir::Body body) {
    for (ir::Store& store : std::vector(body.stores)) {
        store.value = body.statements[store.value].operands[1];
        body.stores.push_back(store);
    }
    for (ir::Store& store : std::span(body.stores).first(body.stores.size() / 2))
        store.value = body.statements[store.value].operands[0];
    return body;
}

class RowWriter {
public:
    RowWriter(Writer& w, RowWork work)
        : w_(w),
          work_(std::move(work)),
          lanes_(work_.staged > 0 ? work_.batch : w.kernel.lanes.count),
          outer_rank_(w.kernel.rank - inner_rank_of(w.kernel)),
          length_(w.count("row_length", outer_rank_, w.kernel.rank)),
          outer_(locate(w, {}, work_.row, outer_rank_)) {
        for (const ir::Body& body : w.kernel.bodies) {
            for (const ir::Statement& statement : body.statements) {
                if (statement.op == ir::Op::term) terms_[statement.buffer] = {};
            }
        }
    }

    /// Takes the row through a body, and gives the team's totals.
    std::vector<Total> run(const ir::Body& body, const std::string& name) {
        const ir::Body computed = work_.fuses_products ? with_factors(body) : body;
        const BodyFunction compute(w_, computed, name);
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
        const Leaves known =
            w_.kernel.is<ir::Reduce>() ? load_fixed_leaves(w_, body, outer_) : totals_read_by(body);
        work_.staged > 0 ? take_staged(body, compute, totals, known)
                         : take_from_memory(body, compute, totals, known);
        std::vector<Total> of_team;
        for (const Expr& total : totals) of_team.push_back(team_result(body.stores[of_team.size()], total));
        return of_team;
    }

    /// Stores a body's totals, and takes them through some epilogues.
    void finish(const ir::Body& body, const Exprs& totals, std::span<const ir::Body> epilogues) {
        for (std::size_t k = 0; k < totals.size(); ++k) totals_[body.stores[k].buffer] = totals[k];
        w_.when(work_.team.member == 0 && work_.has_work, [&] {
            for (std::size_t k = 0; k < totals.size(); ++k)
                store(w_, body.stores[k].buffer, work_.output, totals[k]);
            for (const ir::Body& epilogue : epilogues) run_epilogue(epilogue);
        });
    }

private:
    void take_from_memory(const ir::Body& body, const BodyFunction& compute, const Exprs& totals,
                          Leaves known) {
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
    }

    void take_staged(const ir::Body& body, const BodyFunction& compute, const Exprs& totals, Leaves known) {
        const int staged = work_.staged;
        const Team& team = work_.team;
        const Expr rounds = w_.integer("rounds", [=](const ir::Launch& launch) {
            return ir::ceil_div(launch.turns * launch.team, staged);
        });
        const Expr turns = w_.integer("turns_per_round", [=](const ir::Launch& launch) {
            return std::min(launch.turns, staged / launch.team);
        });
        const Expr start = w_.let("start", work_.first_turn * team.size * lanes_);
        const Expr end = w_.let(
            "chunk_end", min(start + w_.integer("turns", &ir::Launch::turns) * team.size * lanes_, length_));
        w_.loop("round", rounds, [&](const Expr& round) {
            const Expr first = w_.let("first", start + round * (staged * lanes_));
            const Leaves partners = stage_partners(body, first, known);
            const auto values_at = [&](const Expr& place) {
                for (const auto& [k, array] : partners)
                    known[k] = w_.let(leaf_name(w_, body.statements[k]), array[place]);
                return named(compute(known));
            };
            const Expr whole = w_.let("whole", (end - first) >> 2);
            w_.loop("turn", turns, [&](const Expr& turn) {
                const Expr place = w_.let("place", turn * team.size + team.member);
                w_.leave_if(place >= whole);
                add_lanes(body, values_at(place), totals);
            });
            w_.when(team.member == 0 && whole >= 0 && whole < staged && (end & 3) != 0,
                    [&] { add_last_lanes(body, values_at(whole), totals, end & -4); });
        });
    }

    /// Gives an array in shared memory for each leaf that changes along the row, and adds the others to
    /// `known`.
    Leaves stage_partners(const ir::Body& body, const Expr& first, Leaves& known) {
        Leaves arrays;
        for (int k = 0; k < std::ssize(body.statements); ++k) {
            const ir::Statement& leaf = body.statements[k];
            if (leaf.access < 0 || known.contains(k)) continue;
            const ir::Walk walk = w_.kernel.accesses[leaf.access].walk;
            if (walk == ir::Walk::fixed || walk == ir::Walk::repeated) {
                known[k] =
                    w_.let(leaf_name(w_, leaf), value_at(w_, leaf.access, leaf.type, {{work_.row, 0}}));
            } else {
                arrays[k] = w_.global({leaf_name(w_, leaf) + "_staged",
                                       {leaf.type, lanes_},
                                       StorageClass::shared,
                                       {work_.staged}});
            }
        }
        w_.comment("All rows have the same partners, which the group loads together.");
        w_.barrier();
        w_.when(w_.local() < work_.staged && first + w_.local() * lanes_ < length_, [&] {
            const Point point{
                {0, w_.let("columns", min(and_next_three(first + w_.local() * lanes_), length_ - 1))}};
            for (const auto& [k, array] : arrays)
                w_.set(array[w_.local()],
                       value_at(w_, body.statements[k].access, body.statements[k].type, point));
        });
        w_.barrier();
        return arrays;
    }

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

    Exprs named(Exprs results) {
        for (Expr& result : results) result = result->form == Form::call ? w_.let("value", result) : result;
        return results;
    }

    void take_values(const ir::Body& body, const Exprs& results, const Exprs& totals, const Point& point,
                     const Expr& j, const Expr& part) {
        const Exprs values = named(results);
        for (std::size_t k = 0; k < totals.size(); ++k) {
            if (terms_.contains(body.stores[k].buffer))
                w_.set(terms_[body.stores[k].buffer][part], spread(values[k], lanes_));
        }
        const bool may_overrun = lanes_ > 1 && (w_.kernel.rank == 1 || w_.kernel.lanes.ragged);
        w_.when(
            may_overrun ? j + lanes_ <= length_ : Expr(bool_, 1), [&] { add_lanes(body, values, totals); },
            [&] { add_last_lanes(body, values, totals, j); });
        for (std::size_t k = totals.size(); k < body.stores.size(); ++k)
            store_at(w_, body.stores[k], point, values[k]);
    }

    void add_terms(const ir::Body& body, const Exprs& values, const Exprs& totals,
                   const std::function<Expr(const Expr&)>& part_of) {
        for (std::size_t k = 0; k < totals.size(); ++k) {
            const ir::Store& target = body.stores[k];
            const Expr total = part_of(totals[k]);
            w_.set(total, work_.fuses_products ? multiply_add(w_, part_of(values[k]),
                                                              part_of(values[totals.size() + k]), total)
                                               : combine(w_, target.combine, w_.kernel.buffers[target.buffer],
                                                         total, part_of(values[k])));
        }
    }
    void add_lanes(const ir::Body& body, const Exprs& values, const Exprs& totals) {
        add_terms(body, values, totals, [&](const Expr& x) { return spread(x, lanes_); });
    }
    /// For lanes from `j` on that run past the end of the row.
    void add_last_lanes(const ir::Body& body, const Exprs& values, const Exprs& totals, const Expr& j) {
        for (int lane = 0; lane < lanes_ - 1; ++lane)
            w_.when(lane == 0 ? Expr(bool_, 1) : j + lane < length_, [&] {
                add_terms(body, values, totals, [&](const Expr& x) { return lane_of(x, lane); });
            });
    }

    Total team_result(const ir::Store& target, const Expr& total) {
        const DType type = w_.kernel.buffers[target.buffer];
        const auto join = [&](const Expr& a, const Expr& b) {
            return combine(w_, target.combine, type, a, b);
        };
        const Expr own = lanes_ == 1 ? total
                                     : w_.let("own", join(join(lane_of(total, 0), lane_of(total, 1)),
                                                          join(lane_of(total, 2), lane_of(total, 3))));
        return {
            target.combine, type,
            w_.let(w_.buffer_name(target.buffer), team_total(w_, target.combine, type, own, work_.across))};
    }

    void run_epilogue(const ir::Body& body) {
        Point point{outer_};
        point.coordinates.resize(w_.kernel.rank, 0);
        Leaves leaves = totals_read_by(body);
        for (int k = 0; k < std::ssize(body.statements); ++k) {
            const ir::Statement& leaf = body.statements[k];
            if (leaf.access >= 0 && !leaves.contains(k))
                leaves[k] = w_.let(leaf_name(w_, leaf), value_at(w_, leaf.access, leaf.type, point));
        }
        const Exprs results =
            BodyFunction(w_, body, w_.buffer_name(body.stores[0].buffer) + "_epilogue")(leaves);
        for (std::size_t k = 0; k < results.size(); ++k) {
            const int buffer = body.stores[k].buffer;
            store(w_, buffer, work_.output, totals_[buffer] = w_.let(w_.buffer_name(buffer), results[k]));
        }
    }

    Writer& w_;
    RowWork work_;
    int lanes_;
    int outer_rank_;
    Expr length_;
    Exprs outer_;
    std::map<int, Expr> terms_;   ///< By the buffer of their total, the values that a later body takes.
    std::map<int, Expr> totals_;  ///< By buffer. They include the results of epilogues.
};

Exprs values_of(const std::vector<Total>& totals) {
    Exprs values;
    for (const Total& total : totals) values.push_back(total.value);
    return values;
}

}  // namespace

void build(Writer& w, const ir::Reduce& reduce) {
    const int outer_rank = w.kernel.rank - reduce.inner_rank;
    w.comment("A team of invocations takes a chunk of one row: of the elements behind one total.");
    const Team team(w, reduce.across);
    const Expr rows = w.count("row_count", 0, outer_rank);
    const Expr tickets = outer_rank == 0 ? 1 : w.integer("groups_per_chunk", [](const ir::Launch& launch) {
        return launch.groups / launch.chunks;
    });
    const Expr chunk = w.let("chunk", w.group() / tickets);
    const Expr ticket = outer_rank == 0 ? 0 : w.let("row_block", w.group() - chunk * tickets);
    const Expr item = w.let("item", ticket * team.count + team.number);
    const Expr has_row = w.let("has_row", item < rows);
    const Expr row = outer_rank == 0 ? 0 : w.let("row", min(item, rows - 1));
    const auto totals_per_chunk = [buffer = w.kernel.body().stores[0].buffer](const ir::Launch& launch) {
        return launch.buffer_sizes[buffer] / launch.chunks;
    };
    const Expr pitch = outer_rank == 0 ? 1 : w.integer("chunk_stride", totals_per_chunk);
    RowWriter writer(
        w, {.team = team,
            .across = reduce.across,
            .batch = reduce.batch,
            .row = row,
            .first_turn = chunk * w.integer("turns", &ir::Launch::turns),
            .end = w.let("end", choose(has_row, w.count("row_length", outer_rank, w.kernel.rank), 0)),
            .has_work = has_row,
            .output = w.kernel.uses_workspace ? row : chunk * pitch + row,
            .fuses_products = reduce.fuses_products,
            .staged = reduce.staged});
    const auto finish = [&](const Exprs& wholes) {
        writer.finish(w.kernel.body(), wholes, std::span(w.kernel.bodies).subspan(1));
    };
    const std::vector<Total> totals = writer.run(w.kernel.body(), "point");
    if (!w.kernel.uses_workspace) return finish(values_of(totals));
    finish_in_last_group(w, {team, reduce.across, ticket, tickets, &ir::Launch::chunks}, totals, finish);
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
            const ir::Body& body = w.kernel.bodies[k];
            writer.finish(body, values_of(writer.run(body, fmt::format("pass{}", k + 1))), {});
        }
    });
}

}  // namespace vgpu::codegen::gpu
