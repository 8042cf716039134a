#include "ir/loops/vectorise.hpp"

#include <algorithm>

#include "ir/graph/builder.hpp"
#include "ir/graph/index.hpp"
#include "ir/graph/motion.hpp"
#include "ir/graph/simplify.hpp"
#include "ir/loops/lines.hpp"
#include "ir/loops/slides.hpp"
#include "ir/loops/transplant.hpp"

namespace vgpu::ir {
namespace {

/// A value of all steps may be stored, so it may have this many elements, or as many as an array of the loop.
constexpr std::int64_t affordable_size = 1 << 25;

/// The map of a value with a first axis for the step, which it follows along the axes that moved.
AxisMap with_step_axis(const Value& value, int source_rank) {
    AxisMap map = value.map;
    for (int k = 0; k < source_rank; ++k) {
        const std::int64_t rate = value.motion.starts.empty() ? 0 : value.motion.starts[k][step_index];
        map.axis[k] = static_cast<std::int8_t>(map.step[k] != 0 ? map.axis[k] + 1 : 0);
        map.step[k] += rate;
    }
    return map;
}

/// The same for a source that has such an axis too.
AxisMap from_step_axis(const Value& value, int source_rank) {
    AxisMap map = with_step_axis(value, source_rank);
    std::shift_right(map.axis.begin(), map.axis.end(), 1);
    std::shift_right(map.start.begin(), map.start.end(), 1);
    std::shift_right(map.step.begin(), map.step.end(), 1);
    map.axis[0] = 0;
    map.start[0] = 0;
    map.step[0] = 1;
    return map;
}

PerAxis after(std::int64_t first, PerAxis others) {
    std::shift_right(others.begin(), others.end(), 1);
    others[0] = first;
    return others;
}

class Vectoriser {
public:
    Vectoriser(Graph& outer, const Value& loop)
        : outer_(outer),
          loop_(loop),
          body_(simplify(follow_slides(*loop.body))),
          varies_(dependents_of(body_, [&](int id) { return follows_step(body_[id], loop.body->series); })),
          first_write_(body_.values.size(), -1),
          invariant_(loop, body_, outer),
          copies_(body_.values.size(), -1) {}

    Replacement run() && {
        for (int k = 0; k < loop_.body->states(); ++k) {
            const std::vector<int> versions = versions_of(body_, k);
            if (versions.empty()) return std::nullopt;
            for (const int id : versions) first_write_[id] = versions[1];
            copies_[versions.front()] = loop_.operands[k];
        }
        for (const int operand : loop_.operands)
            largest_ = std::max(largest_, element_count(outer_[operand].shape));
        for (int id = 0; id < body_.size(); ++id) {
            if (!keeps_to_its_slab(id) || (varies_[id] && !can_vectorise(id))) return std::nullopt;
        }
        for (int id = 0; id < body_.size(); ++id) {
            if (varies_[id]) copies_[id] = outer_.add(vectorised(id));
        }
        std::vector<int> results;
        for (const Output& output : body_.outputs) results.push_back(copies_[output.value]);
        return results;
    }

private:
    bool is_state(int id) const { return first_write_[id] >= 0; }

    /// Whether a value uses a state only where this step writes it, along the axis that the loop goes
    /// through.
    bool keeps_to_its_slab(int id) const {
        const Value& value = body_[id];
        for (std::size_t k = 0; k < value.operands.size(); ++k) {
            if (!is_state(value.operands[k])) continue;
            if (k > 0 || (value.op != Op::view && !is_state(id))) return false;
            const Value& write = body_[first_write_[value.operands[k]]];
            const auto axis = swept_axis(value.map, value.motion.starts);
            if (!axis || value.motion.starts != write.motion.starts ||
                value.map.start[*axis] != write.map.start[*axis])
                return false;
        }
        return true;
    }

    bool can_vectorise(int id) const {
        const Value& value = body_[id];
        const bool moves_otherwise = std::ranges::any_of(value.motion.starts, [](Rates rates) {
            rates[step_index] = 0;
            return rates.any();
        });
        if (moves_otherwise || !value.motion.extents.empty()) return false;
        if (is_state(id)) return true;
        if (rank_of(value.shape) + 2 > max_ndim || element_count(value.shape) > largest_ / loop_.runs)
            return false;
        switch (value.op) {
            case Op::scalar:
                return std::ranges::find(loop_.body->series, value.slot, &Series::slot)->sources.empty();
            case Op::view:
            case Op::restride:
                return !value.motion.any() || is_state(value.operands[0]) || !varies_[value.operands[0]];
            case Op::update:
            case Op::overlay: return !value.motion.any();
            case Op::gather: return !varies_[value.operands[0]];
            case Op::reduce:
            case Op::scan:
            case Op::matmul:
            case Op::materialise: return true;
            default: return is_elementwise(value.op) || is_sort(value.op);
        }
    }

    Shape for_all_steps(const Shape& shape) const {
        Shape all{loop_.runs};
        for (const std::int64_t extent : shape) all.push_back(extent);
        return all;
    }

    /// An operand in all steps, with the shape that it has in one, or else with `shape` if it is 0-d.
    int operand(int id, const Shape& shape) {
        const int rank = rank_of(body_[id].shape);
        const Shape all = for_all_steps(rank == 0 ? shape : body_[id].shape);
        const Value whole(Operation{.map = AxisMap::identity(rank)});
        GraphBuilder build(outer_);
        return varies_[id] ? build.view(copies_[id], all, AxisMap::identity(rank + 1))
                           : build.view(invariant_(id), all, with_step_axis(whole, rank));
    }

    Value vectorised(int id) {
        const Value& old = body_[id];
        Value value = old;
        value.motion = {};
        if (is_state(id)) {
            value.map = with_step_axis(old, rank_of(old.shape));
            value.operands = {copies_[old.operands[0]], operand(old.operands[1], {})};
            return value;
        }
        value.shape = for_all_steps(old.shape);
        if (old.op == Op::scalar) return Operation{.op = Op::iota, .type = old.type, .shape = value.shape};
        if (is_view(old.op)) return vectorised_view(old, std::move(value));
        for (std::size_t k = 0; k < old.operands.size(); ++k) {
            value.operands[k] = old.op == Op::gather && k == 0
                                    ? invariant_(old.operands[k])
                                    : operand(old.operands[k], is_elementwise(old.op) ? old.shape : Shape());
        }
        value.axes = static_cast<std::uint8_t>(old.axes << 1);
        if (is_update(old.op)) value.map = from_step_axis(old, rank_of(old.shape));
        return value;
    }

    Value vectorised_view(const Value& old, Value value) {
        const int source = old.operands[0];
        const Shape& shape = body_[source].shape;
        const bool has_step_axis = varies_[source] && !is_state(source);
        value.operands = {has_step_axis || is_state(source) ? copies_[source] : invariant_(source)};
        if (old.op == Op::view && (has_step_axis || swept_axis(old.map, old.motion.starts))) {
            value.map = (has_step_axis ? from_step_axis : with_step_axis)(old, rank_of(shape));
            return value;
        }
        // Windows that overlap are no view along axes.
        const Affine address = old.op == Op::view ? address_of(Index::of_map(old), shape)
                                                  : Affine{old.map.start[0], old.map.step};
        const std::int64_t rate = old.op == Op::view || has_step_axis ? address.rates[step_index]
                                                                      : old.motion.starts[0][step_index];
        value.op = Op::restride;
        value.map = {.start = {address.offset},
                     .step = after(has_step_axis ? element_count(shape) : rate, address.strides)};
        return value;
    }

    Graph& outer_;
    const Value& loop_;
    const Graph body_;
    const std::vector<bool> varies_;
    std::vector<int> first_write_;  ///< For each value of a state.
    Transplant invariant_;
    std::vector<int> copies_;
    std::int64_t largest_ = affordable_size;
};

}  // namespace

Graph vectorise_loops(Graph graph) {
    return replace_loops(std::move(graph), [](Graph& outer, Value& loop) -> Replacement {
        const auto writes_a_part = [](const Value& value) {
            return value.op == Op::update || value.op == Op::scatter;
        };
        const Graph& body = loop.body->graph;
        if (!std::ranges::all_of(body.outputs, writes_a_part,
                                 [&](const Output& next) { return body[next.value]; }))
            return std::nullopt;
        return Vectoriser(outer, loop).run();
    });
}

}  // namespace vgpu::ir
