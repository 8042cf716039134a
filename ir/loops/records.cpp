#include "ir/loops/records.hpp"

#include <algorithm>

#include "ir/graph/index.hpp"
#include "ir/graph/motion.hpp"
#include "ir/loops/fusion.hpp"
#include "ir/loops/transplant.hpp"

namespace vgpu::ir {
namespace {

Motion advancing_by(std::int64_t count) {
    Motion motion{.starts = std::vector<Rates>(max_ndim)};
    motion.starts[0][step_index] = count;
    return motion;
}

int flattened(LoopBuilder& builder, int id) {
    const Value& source = builder.body()[id];
    return builder.add({{.op = Op::restride,
                         .type = source.type,
                         .shape = {element_count(source.shape)},
                         .map = {.step = {1}}},
                        {id}});
}

}  // namespace

std::optional<Record> record_in(const Graph& body, int state, std::int64_t steps) {
    const int id = body.outputs[state].value;
    const int input = state_of(body, state);
    const Value& next = body[id];
    std::int64_t uses = std::ranges::count(body.outputs, id, &Output::value) +
                        std::ranges::count(body.outputs, input, &Output::value);
    for (const Value& value : body.values)
        uses += std::ranges::count(value.operands, input) + std::ranges::count(value.operands, id);
    if (uses != 2 || next.operands.empty() || next.operands[0] != input) return std::nullopt;

    if (next.op == Op::update && next.motion == advancing_by(1) && next.map == AxisMap{} &&
        next.shape == Shape{room_for_totals(steps)}) {
        const Value& total = body[next.operands[1]];
        if (total.op == Op::reduce && total.shape.empty()) return Record{next.operands[1]};
    }
    if (next.op != Op::scatter || !next.unique || next.combine != no_combination ||
        body[next.operands[1]].type != int32)
        return std::nullopt;
    const Record record{behind_reshape(body, next.operands[2]), behind_reshape(body, next.operands[1])};
    return body[record.value].shape == body[record.positions].shape ? std::optional(record) : std::nullopt;
}

bool is_written_by_step(const Graph& body, int state) {
    bool moves = false;
    int id = body.outputs[state].value;
    for (; body[id].op == Op::update; id = body[id].operands[0]) moves |= moves_with(body[id], step_index);
    return moves && id == state_of(body, state);
}

std::int64_t room_for_totals(std::int64_t steps) { return steps + std::min(steps, longest_kernel_loop); }

int record_total(LoopBuilder& builder, int record, int total) {
    Value update(
        {.op = Op::update, .type = builder.body()[record].type, .shape = builder.body()[record].shape},
        {record, total});
    update.motion = advancing_by(1);
    return builder.add(std::move(update));
}

int record_samples(LoopBuilder& builder, int record, int grid, int slots, std::int64_t count) {
    const Value whole = builder.body()[record];
    const Shape shape = builder.body()[grid].shape;
    const Operation numbers{.op = Op::iota, .type = int32, .shape = whole.shape};
    Value first({.op = Op::view, .type = int32}, {builder.add(numbers)});
    first.motion = advancing_by(count);
    const int is_idle = builder.add(
        {{.op = Op::less, .type = bool_, .shape = shape}, {slots, builder.add(literal({}, int32, 0))}});
    const int own =
        builder.add({{.op = Op::add, .type = int32, .shape = shape}, {slots, builder.add(std::move(first))}});
    const int positions =
        builder.add({{.op = Op::where, .type = int32, .shape = shape}, {is_idle, slots, own}});
    return builder.add({{.op = Op::scatter, .type = whole.type, .unique = true, .shape = whole.shape},
                        {record, flattened(builder, positions), flattened(builder, grid)}});
}

Value entry_of(const Operation& record, int id, const Shape& shape) {
    Value view(
        {.op = Op::restride, .type = record.type, .shape = shape, .map = {.step = dense_strides(shape)}},
        {id});
    view.motion = advancing_by(element_count(shape));
    return view;
}

}  // namespace vgpu::ir
