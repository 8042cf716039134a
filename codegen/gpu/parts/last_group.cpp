#include "codegen/gpu/parts/last_group.hpp"

#include "codegen/gpu/parts/routines.hpp"
#include "codegen/gpu/parts/slots.hpp"

namespace vgpu::codegen::gpu {
namespace {

/// The workspace's words for each team's totals.
class Slots {
public:
    Slots(Writer& w, const Team& team, const std::vector<Total>& totals)
        : w_(w), team_(team), words_(workspace(w)) {
        for (const Total& total : totals) starts_.push_back(starts_.back() + words_in(total.type));
    }

    Expr ticket(const Expr& number) const { return words_[number]; }
    Expr of_group(const Expr& group) const {
        return w_.let("slot", (group * team_.count + team_.number) * starts_.back() + ir::Workspace::tickets);
    }

    void write(const Expr& slot, std::size_t k, const Total& total) const {
        write_words(w_, words_, slot + starts_[k], total.type, total.value);
    }
    Expr read(const Expr& slot, std::size_t k, DType type) const {
        return read_words(w_, words_, slot + starts_[k], type);
    }

private:
    Writer& w_;
    const Team& team_;
    Expr words_;
    std::vector<int> starts_{0};
};

Exprs combine_slots(Writer& w, const Partners& partners, const Slots& slots,
                    const std::vector<Total>& totals) {
    const Team& team = partners.team;
    const Expr count = w.integer("partners", partners.count);
    const Expr turns = w.integer("partner_turns", [of = partners.count](const ir::Launch& launch) {
        return ir::ceil_div(of(launch), launch.team);
    });
    Exprs wholes;
    for (const Total& total : totals)
        wholes.push_back(w.variable("of_all", identity_of(total.combination, total.type)));
    w.loop("turn", turns, [&](const Expr& turn) {
        const Expr partner = w.let("partner", turn * team.size + team.member);
        w.leave_if(partner >= count);
        const Expr slot = slots.of_group(partner * partners.tickets + partners.ticket);
        for (std::size_t k = 0; k < totals.size(); ++k)
            w.set(wholes[k], combine(w, totals[k].combination, totals[k].type, wholes[k],
                                     slots.read(slot, k, totals[k].type)));
    });
    for (std::size_t k = 0; k < totals.size(); ++k)
        w.set(wholes[k], team_total(w, totals[k].combination, totals[k].type, wholes[k], partners.across));
    return wholes;
}

}  // namespace

void finish_in_last_group(Writer& w, const Partners& partners, const std::vector<Total>& totals,
                          const std::function<void(const Exprs&)>& use) {
    const Slots slots(w, partners.team, totals);
    const Expr is_last = w.global({"is_last", bool_, StorageClass::shared});
    const auto fence = [&] { w.run(built_in("memoryBarrierBuffer", int32, {})); };
    w.comment("Each group leaves its totals in the workspace, and the last to do so combines them.");
    w.when(partners.team.member == 0, [&] {
        const Expr slot = slots.of_group(w.group());
        for (std::size_t k = 0; k < totals.size(); ++k) slots.write(slot, k, totals[k]);
        fence();
    });
    w.barrier();
    w.when(w.local() == 0, [&] {
        const Expr ticket = slots.ticket(partners.ticket);
        w.set(is_last, as(int32, built_in("atomicAdd", {ticket, Expr(uint32, 1)})) ==
                           w.integer("partners", partners.count) - 1);
        w.when(is_last, [&] {
            w.set(ticket, Expr(uint32, 0));
            fence();
        });
    });
    w.barrier();
    w.when(is_last, [&] { use(combine_slots(w, partners, slots, totals)); });
}

}  // namespace vgpu::codegen::gpu
