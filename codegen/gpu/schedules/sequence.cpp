#include <fmt/core.h>

#include <algorithm>

#include "codegen/gpu/parts/buffers.hpp"
#include "codegen/gpu/parts/library.hpp"
#include "codegen/gpu/parts/routines.hpp"
#include "codegen/gpu/parts/scalars.hpp"
#include "codegen/gpu/parts/slots.hpp"
#include "codegen/gpu/schedules/list.hpp"

namespace vgpu::codegen::gpu {
namespace {

using Part = ir::Sequence::Part;
using Layout = ir::SequenceLayout;

/// The partial totals that one invocation combines before the next barrier.
constexpr int fan_in = 32;

/// Which step a part is in. Layout numbers hold for the launch's first step, and inner loops count from 0.
struct Clock {
    Expr step = 0;
    bool is_outermost = true;
};

/// Writes one body over its domain.
class PartWriter {
public:
    PartWriter(Writer& w, const Part& part, Clock clock)
        : w_(w),
          part_(part),
          clock_(std::move(clock)),
          function_(w, body_, fmt::format("part{}", part.body)) {}

    void write() {
        if (part_.inner_rank == 0)
            return for_each("i", w_.local(), w_.invocations, 0, part_.rank, {},
                            [&](const Exprs& at, const Expr&) { map_at(at); });
        if (part_.team > 1) return reduce_in_teams();
        for_each("i", w_.local(), w_.invocations, 0, outer_rank_, {}, [&](const Exprs& at, const Expr& i) {
            const Exprs totals = combine_terms(at, 0);
            for (std::size_t k = 0; k < totals.size(); ++k) store(w_, body_.stores[k].buffer, i, totals[k]);
        });
    }

private:
    using Visit = std::function<void(const Exprs& coordinates, const Expr& position)>;

    Expr number(std::string_view what, const std::function<std::int64_t(const Layout::Domain&)>& of) {
        return layout_number(w_, fmt::format("part{}_{}", part_.body, what),
                             [of, body = part_.body](const Layout& layout, const ir::Indices&) {
                                 return of(layout.domains[body]);
                             });
    }

    static std::int64_t count_between(const Layout::Domain& domain, int first, int last) {
        std::int64_t count = 1;
        for (int d = first; d < last; ++d) count *= domain.bounds[d];
        return count;
    }

    Expr count(int first, int last) {
        if (first == last) return 1;
        return number(fmt::format("count{}{}", first, last),
                      [=](const Layout::Domain& domain) { return count_between(domain, first, last); });
    }

    Expr moving(const std::string& name, bool steps, const std::function<ir::Moving(const Layout&)>& of) {
        Expr first = layout_number(
            w_, name, [of, counts_on = clock_.is_outermost](const Layout& layout, ir::Indices indices) {
                if (!counts_on) indices[ir::step_index] = 0;
                return of(layout).at(indices);
            });
        if (!steps) return first;
        return first + clock_.step *
                           layout_number(w_, name + "_rate", [of](const Layout& layout, const ir::Indices&) {
                               return of(layout).rates[ir::step_index];
                           });
    }

    /// Visits a position among the axes from `first` up to `last`, if the domain has it in this step.
    void visit_position(const Expr& position, int first, int last, Exprs at, const Visit& visit) {
        at.resize(last);
        Expr rest = position;
        for (int d = last - 1; d > first; --d) {
            const Expr outer = w_.let("rest", as(int32, as(uint32, rest) / as(uint32, count(d, d + 1))));
            at[d] = w_.let(fmt::format("i{}", d), rest - outer * count(d, d + 1));
            rest = outer;
        }
        if (first < last) at[first] = rest;
        Expr exists = position < count(first, last);
        for (int d = first; d < last && part_.shrinks; ++d)
            exists = exists && at[d] < moving(
                                           fmt::format("part{}_extent{}", part_.body, d), true,
                                           [d, body = part_.body](const Layout& layout) {
                                               return layout.domains[body].extents[d];
                                           });
        w_.when(exists, [&] { visit(at, position); });
    }

    /// Visits every `stride`-th position from `start` on.
    void for_each(const std::string& name, const Expr& start, int stride, int first, int last,
                  const Exprs& outer, const Visit& visit) {
        const Expr turns = number(fmt::format("turns{}", first), [=](const Layout::Domain& domain) {
            return ir::ceil_div(count_between(domain, first, last), stride);
        });
        w_.loop("turn", first == last ? 1 : turns, [&](const Expr& turn) {
            visit_position(w_.let(name, turn * stride + start), first, last, outer, visit);
        });
    }

    Expr address(int access, const Exprs& at) {
        const ir::Access& pattern = w_.kernel.accesses[access];
        const std::string& name = w_.access_name(access);
        Expr sum = moving(name + "_offset", pattern.steps, [access](const Layout& layout) {
            return ir::Moving{layout.addresses[access].offset, layout.addresses[access].rates};
        });
        for (int d = 0; d < part_.rank && pattern.walk != ir::Walk::fixed; ++d)
            sum = sum + at[d] * layout_number(w_, fmt::format("{}_stride{}", name, d),
                                              [=](const Layout& layout, const ir::Indices&) {
                                                  return layout.addresses[access].strides[d];
                                              });
        return sum;
    }

    Expr is_inside(int box, const Exprs& at) {
        Expr test(bool_, 1);
        for (int d = 0; d < part_.rank; ++d) {
            const auto end = [&](const char* which, ir::PerAxis ir::Box::*ends) {
                return layout_number(
                    w_, fmt::format("box{}_{}{}", box, which, d),
                    [=](const Layout& layout, const ir::Indices&) { return (layout.boxes[box].*ends)[d]; });
            };
            test = test && at[d] >= end("low", &ir::Box::low) && at[d] < end("high", &ir::Box::high);
        }
        return test;
    }

    Expr leaf_at(const ir::Statement& leaf, const Exprs& at) {
        if (leaf.box >= 0) return is_inside(leaf.box, at);
        const ir::Access& access = w_.kernel.accesses[leaf.access];
        const Expr place = address(leaf.access, at);
        if (access.buffer < 0)
            return is_pair(leaf.type) ? library(w_, "wide_from_int", leaf.type, {place}) : place;
        return load(w_, access.buffer, access.clamped ? clamped_address(w_, access.buffer, place) : place);
    }

    Exprs values_at(const Exprs& at) {
        Leaves leaves;
        for (int k = 0; k < std::ssize(body_.statements); ++k) {
            const ir::Statement& leaf = body_.statements[k];
            if (leaf.access >= 0 || leaf.box >= 0) leaves[k] = w_.let(leaf_name(w_, leaf), leaf_at(leaf, at));
        }
        Exprs values = function_(leaves);
        for (Expr& value : values) value = w_.let("value", value);
        return values;
    }

    void map_at(const Exprs& at) {
        const Exprs values = values_at(at);
        for (std::size_t k = 0; k < body_.stores.size(); ++k) {
            const ir::Store& target = body_.stores[k];
            if (target.position < 0) {
                store(w_, target.buffer, address(target.access, at), values[k]);
                continue;
            }
            const Expr position = w_.let("position", narrow_position(w_, values.back()));
            w_.when(position >= 0 && position <= last_address(w_, target.buffer),
                    [&] { store(w_, target.buffer, position, values[k]); });
        }
    }

    DType type_of(const ir::Store& total) const { return w_.kernel.buffers[total.buffer]; }

    Exprs start_totals() {
        Exprs totals;
        for (const ir::Store& total : body_.stores)
            totals.push_back(w_.variable("total", identity_of(total.combine, type_of(total))));
        return totals;
    }

    void add_terms(const Exprs& totals, const Exprs& outer, const Expr& member) {
        for_each("term", member, part_.team, outer_rank_, part_.rank, outer,
                 [&](const Exprs& at, const Expr&) {
                     const Exprs values = values_at(at);
                     for (std::size_t k = 0; k < totals.size(); ++k)
                         w_.set(totals[k], combine(w_, body_.stores[k].combine, type_of(body_.stores[k]),
                                                   totals[k], values[k]));
                 });
    }

    Exprs combine_terms(const Exprs& outer, const Expr& member) {
        Exprs totals = start_totals();
        add_terms(totals, outer, member);
        return totals;
    }

    /// A group has room for the teams of all totals.
    void reduce_in_teams() {
        const Expr row = w_.let("row", w_.local() / part_.team);
        const Expr member = w_.let("member", w_.local() % part_.team);
        const Exprs totals = start_totals();
        visit_position(row, 0, outer_rank_, {},
                       [&](const Exprs& at, const Expr&) { add_terms(totals, at, member); });
        for (std::size_t k = 0; k < totals.size(); ++k) {
            const ir::Store& target = body_.stores[k];
            for (int left = part_.team; left > 1; left /= std::min(left, fan_in)) {
                if (k > 0 || left < part_.team) w_.barrier();
                gather_partials(target, totals[k], member, left);
            }
            w_.when(member == 0 && row < count(0, outer_rank_),
                    [&] { store(w_, target.buffer, row, totals[k]); });
        }
    }

    /// Lets the first members of each team combine the totals of the first `left`.
    void gather_partials(const ir::Store& target, const Expr& total, const Expr& member, int left) {
        const DType type = type_of(target);
        const int each = std::min(left, fan_in);
        write_words(w_, shared_words(w_), w_.local() * words_in(type), type, total);
        w_.barrier();
        w_.when(member < left / each, [&] {
            w_.loop("other", each - 1, [&](const Expr& other) {
                const Expr from = w_.let("from", (w_.local() + (other + 1) * (left / each)) * words_in(type));
                w_.set(total, combine(w_, target.combine, type, total,
                                      read_words(w_, shared_words(w_), from, type)));
            });
        });
    }

    Writer& w_;
    const Part& part_;
    const ir::Body& body_ = w_.kernel.bodies[part_.body];
    int outer_rank_ = part_.rank - part_.inner_rank;
    Clock clock_;
    BodyFunction function_;
};

void wait_for_stores(Writer& w, const ir::Body& body) {
    const ir::Sequence& sequence = *w.kernel.as<ir::Sequence>();
    const bool uses_workspace = std::ranges::any_of(body.stores, [&](const ir::Store& target) {
        const int local = target.buffer - w.kernel.bound_count();
        return local >= 0 && !sequence.slots[sequence.slot_of[local]].is_shared;
    });
    if (uses_workspace) w.run(built_in("memoryBarrierBuffer", int32, {}));
    w.barrier();
}

void hand_over(Writer& w, const Part& loop) {
    Exprs starts;
    for (const auto& move : loop.handover) starts.push_back(w.let("start", start_of_slot(w, move.second)));
    for (std::size_t k = 0; k < starts.size(); ++k)
        w.set(start_of_slot(w, loop.handover[k].first), starts[k]);
}

void write_parts(Writer& w, const std::vector<Part>& parts, const Clock& clock) {
    for (const Part& part : parts) {
        const auto take_step = [&](const Expr& step) {
            write_parts(w, part.parts, {step, part.loop == 0});
            hand_over(w, part);
        };
        if (part.body >= 0) {
            PartWriter(w, part, clock).write();
            wait_for_stores(w, w.kernel.bodies[part.body]);
        } else if (part.loop == 0) {
            w.comment("One group takes whole steps, and waits for itself between their parts.");
            for_each_step(w, take_step);
        } else {
            const Expr steps = w.integer(fmt::format("loop{}_steps", part.loop),
                                         [loop = part.loop](const ir::Launch& launch) {
                                             return launch.of<ir::Sequence>().layout->steps[loop];
                                         });
            w.loop("inner_step", steps, take_step);
        }
    }
}

}  // namespace

void build(Writer& w, const ir::Sequence& sequence) {
    w.invocations = sequence.invocations;
    for (int slot = 0; slot < std::ssize(sequence.slots); ++slot) {
        if (sequence.slots[slot].changes_places) w.set(start_of_slot(w, slot), first_start_of_slot(w, slot));
    }
    write_parts(w, sequence.parts, {});
}

}  // namespace vgpu::codegen::gpu
