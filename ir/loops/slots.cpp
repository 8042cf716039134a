#include "ir/loops/slots.hpp"

#include <algorithm>

#include "ir/graph/index.hpp"

namespace vgpu::ir {
namespace {

bool is_one_number(const Graph& body, const Value& value) {
    return value.op == Op::scalar || element_count(value.shape) == 1 ||
           (value.op == Op::view && body[value.operands[0]].shape.empty());
}

}  // namespace

Slots::Slots(const LoopSite& site)
    : site_(site),
      body_(site.body),
      changes_(dependents_of(
          body_,
          [&](int id) { return site.is_state(id) || follows_step(body_[id], site.loop.body->series); })),
      outside_(site.loop, body_, site.outer) {}

int Slots::of(int positions, const Shape& grid) {
    positions = behind_reshape(body_, positions);
    const auto [entry, is_new] = made_.try_emplace({positions, {grid.begin(), grid.end()}});
    if (!is_new) return entry->second;
    Graph& outer = site_.outer;
    const Shape list{element_count(body_[positions].shape)};
    const int flat =
        outer.add({{.op = Op::restride, .type = body_[positions].type, .shape = list, .map = {.step = {1}}},
                   {outside_(positions)}});
    const int none = outer.add(literal(grid, int32, ~std::uint32_t{0}));
    const int numbers = outer.add(Operation{.op = Op::iota, .type = int32, .shape = list});
    return entry->second =
               outer.add({{.op = Op::scatter, .type = int32, .shape = grid}, {none, flat, numbers}});
}

bool Slots::can_choose(int id) const {
    const Value& value = body_[id];
    return value.op == Op::scatter && value.combine == no_combination && site_.is_large(id) &&
           !is_constant(id) && is_constant(value.operands[1]) && can_spread(value.operands[2], value);
}

bool Slots::can_spread(int id, const Value& scatter) const {
    const Value& value = body_[behind_reshape(body_, id)];
    if (value.op == Op::gather &&
        behind_reshape(body_, value.operands[1]) == behind_reshape(body_, scatter.operands[1]))
        return body_[value.operands[0]].shape == scatter.shape;
    if (is_constant(id) || is_one_number(body_, value)) return true;
    if (value.op == Op::view) return rank_of(value.shape) == 1 && is_constant(value.operands[0]);
    return is_elementwise(value.op) &&
           std::ranges::all_of(value.operands, [&](int operand) { return can_spread(operand, scatter); });
}

/// Gives each cell the element of a value that is in its slot.
int Slots::spread(int id, const Value& scatter, Transplant& copy, LoopBuilder& builder) {
    id = behind_reshape(body_, id);
    Value value = body_[id];
    if (value.op == Op::gather &&
        behind_reshape(body_, value.operands[1]) == behind_reshape(body_, scatter.operands[1]))
        return copy(value.operands[0]);
    if (is_one_number(body_, value))
        return builder.add({{.op = Op::view, .type = value.type, .shape = scatter.shape}, {copy(id)}});
    if (is_constant(id) || value.op == Op::view) {
        const int table = is_constant(id) ? builder.capture_whole(outside_(id)) : copy(id);
        return builder.add({{.op = Op::gather, .type = value.type, .unique = true, .shape = scatter.shape},
                            {table, builder.capture(of(scatter.operands[1], scatter.shape))}});
    }
    for (int& operand : value.operands) operand = spread(operand, scatter, copy, builder);
    value.shape = scatter.shape;
    return builder.add(std::move(value));
}

int Slots::as_choice(int id, Transplant& copy, LoopBuilder& builder) {
    const Value& scatter = body_[id];
    const int slots = builder.capture(of(scatter.operands[1], scatter.shape));
    const int is_idle = builder.add({{.op = Op::less, .type = bool_, .shape = scatter.shape},
                                     {slots, builder.add(literal({}, int32, 0))}});
    const int base = copy(scatter.operands[0]);
    return builder.add({{.op = Op::where, .type = scatter.type, .shape = scatter.shape},
                        {is_idle, base, spread(scatter.operands[2], scatter, copy, builder)}});
}

}  // namespace vgpu::ir
