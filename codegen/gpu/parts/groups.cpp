#include "codegen/gpu/parts/groups.hpp"

#include "codegen/gpu/parts/routines.hpp"
#include "codegen/text/spelling.hpp"

namespace vgpu::codegen::gpu {
namespace {

/// An element for each invocation.
Expr partials(Writer& w, DType type) {
    return w.global({"partial_" + short_name(type), type, StorageClass::shared, {w.invocations}});
}

void for_each_doubling(Writer& w, const Expr& first, const Expr& end,
                       const std::function<void(const Expr&)>& body) {
    w.loop(
        "gap", first,
        [&](const Expr& gap) {
            return Exprs{gap < end, gap * 2};
        },
        body);
}

void publish(Writer& w, const Expr& place, const Expr& value) {
    w.barrier();
    w.set(place, value);
    w.barrier();
}

Expr total_in_subgroups(Writer& w, ir::Op combination, DType type, const Expr& value, bool across) {
    const int width = w.target.limits.subgroup_size;
    const Team team(w, across);
    const Expr total = w.variable("total", value);
    for_each_doubling(w, team.spacing, across ? width : min(team.size, width), [&](const Expr& gap) {
        w.set(total,
              combine(w, combination, type, total, Exchange::take_directly(w, total, w.local() ^ gap)));
    });
    w.when(across ? Expr(bool_, 1) : team.size > width, [&] {
        w.comment("The team's subgroups meet in shared memory.");
        const Expr partial = partials(w, type);
        publish(w, partial[w.local()], total);
        const Expr first = w.let("first", w.local() - team.member * team.spacing);
        const Expr stride = w.let("stride", across ? max(team.spacing, width) : width);
        w.set(total, partial[first]);
        w.loop(
            "k", stride,
            [&](const Expr& k) {
                return Exprs{k < (across ? w.invocations : team.size), k + stride};
            },
            [&](const Expr& k) { w.set(total, combine(w, combination, type, total, partial[first + k])); });
    });
    return total;
}

Expr total_in_memory(Writer& w, ir::Op combination, DType type, const Expr& value, bool across) {
    const Team team(w, across);
    const Expr partial = partials(w, type);
    const Expr own = partial[w.local()];
    publish(w, own, value);
    w.loop(
        "gap", team.size >> 1,
        [&](const Expr& gap) {
            return Exprs{gap > 0, gap >> 1};
        },
        [&](const Expr& gap) {
            w.when(team.member < gap, [&] {
                w.set(own, combine(w, combination, type, own, partial[w.local() + gap * team.spacing]));
            });
            w.barrier();
        });
    return partial[w.local() - team.member * team.spacing];
}

void scan_in_subgroups(Writer& w, ir::Op combination, const Expr& identity, const Expr& total,
                       const Running& running) {
    const DType type = total->type.element;
    const int width = w.target.limits.subgroup_size;
    const Team team(w, false);
    const Expr lane = w.let("lane", team.member & (width - 1));
    const Expr lanes = w.let("lanes", min(team.size, width));
    for_each_doubling(w, 1, lanes, [&](const Expr& gap) {
        const Expr earlier = w.let("earlier", Exchange::take_directly(w, total, w.local() - gap));
        w.when(lane >= gap, [&] { w.set(total, combine(w, combination, type, earlier, total)); });
    });
    w.set(running.before,
          choose(lane == 0, identity, w.let("previous", Exchange::take_directly(w, total, w.local() - 1))));
    w.set(running.all, Exchange::take_directly(w, total, w.local() | (lanes - 1)));
    w.when(team.size > width, [&] {
        w.comment("The team's subgroups meet in shared memory.");
        const Expr partial = partials(w, type);
        publish(w, partial[w.local()], running.all);
        w.set(total, identity);
        w.loop(
            "k", 0,
            [&](const Expr& k) {
                return Exprs{k < team.size, k + width};
            },
            [&](const Expr& k) {
                w.when(k == team.member - lane,
                       [&] { w.set(running.before, combine(w, combination, type, total, running.before)); });
                w.set(total, combine(w, combination, type, total, partial[w.local() - team.member + k]));
            });
        w.set(running.all, total);
    });
}

void scan_in_memory(Writer& w, ir::Op combination, const Expr& identity, const Expr& total,
                    const Running& running) {
    const Team team(w, false);
    const Expr partial = partials(w, total->type.element);
    for_each_doubling(w, 1, 2 * team.size, [&](const Expr& gap) {
        publish(w, partial[w.local()], total);
        w.when(team.member >= gap, [&] {
            w.set(total, combine(w, combination, total->type.element, partial[w.local() - gap], total));
        });
    });
    w.set(running.before, choose(team.member == 0, identity, partial[max(w.local() - 1, 0)]));
    w.set(running.all, partial[w.local() - team.member + team.size - 1]);
}

}  // namespace

Team::Team(Writer& w, bool across)
    : size(w.integer("team", &ir::Launch::team)),
      count(w.let("teams", w.invocations >> built_in("findLSB", {size}))),
      spacing(across ? count : 1) {
    const Expr near = across ? count : size;
    const Expr low = w.local() & (near - 1);
    const Expr high = w.local() >> built_in("findLSB", {near});
    member = w.let("member", across ? high : low);
    number = across ? low : high;
}

Expr team_total(Writer& w, ir::Op combination, DType type, const Expr& value, bool across) {
    return w.call(fmt::format("team_{}", ir::info(combination).name), {{"value", value}},
                  [&](const Exprs& x) {
                      w.comment("Combines the values of a team's members in a tree.");
                      return (w.target.limits.subgroup_size > 1 ? total_in_subgroups : total_in_memory)(
                          w, combination, type, x[0], across);
                  });
}

Running team_scan(Writer& w, ir::Op combination, const Expr& identity, const Expr& value) {
    Running running{w.declare({"earlier", value->type}), w.declare({"of_team", value->type})};
    w.run(w.call(
        "team_scan", {{"value", value}, {"before", running.before, true}, {"of_all", running.all, true}},
        [&](const Exprs& x) {
            w.comment("Combines the values of the earlier members of a team, and of all, by doubling.");
            (w.target.limits.subgroup_size > 1 ? scan_in_subgroups : scan_in_memory)(
                w, combination, identity, w.variable("total", x[0]), {x[1], x[2]});
            return Expr();
        }));
    return running;
}

Expr Exchange::take_directly(Writer& w, const Expr& value, const Expr& from) {
    const auto shuffle = [&](const Expr& x, const Expr& source) {
        return built_in("subgroupShuffle", {x, as(uint32, source & (w.target.limits.subgroup_size - 1))});
    };
    if (ir::bytes_of(value->type.element) < 8) return shuffle(value, from);
    return w.call_in_lanes("shuffle", {{"value", value}, {"source", from}}, [&](const Exprs& x) {
        if (is_pair(x[0]->type.element)) return shuffle(x[0], x[1]);
        return built_in("packDouble2x32", float64,
                        {shuffle(built_in("unpackDouble2x32", uint64, {x[0]}), x[1])});
    });
}

Exchange::Exchange(Writer& w, const std::map<int, Expr>& offered, const Expr& half) {
    if (offered.empty()) return;
    std::map<DType, int> used;
    half.exists() ? w.set(start_ = half, half ^ w.invocations) : w.barrier();
    for (const auto& [key, value] : offered) {
        const DType type = value->type.element;
        const Expr edges = w.global({"edges_" + short_name(type),
                                     type,
                                     StorageClass::shared,
                                     {0, w.invocations * (half.exists() ? 2 : 1)}});
        places_[key] = edges[used[type]++];
        edges->variable->extents[0] = std::max(edges->variable->extents[0], used[type]);
        w.set(places_[key][w.local() + start_], value);
    }
    w.barrier();
}

}  // namespace vgpu::codegen::gpu
