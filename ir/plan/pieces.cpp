#include "ir/plan/pieces.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "ir/kernel/layout.hpp"
#include "ir/kernel/windows.hpp"

namespace vgpu::ir {
namespace {

/// A step over a part of another's domain.
struct Cutout {
    Step step;
    PerAxis origin{};
};

Cutout part_of(Cutout piece, int axis, std::int64_t first, std::int64_t extent) {
    piece.origin[axis] += first;
    narrow(piece.step.launch, axis, first, extent);
    return piece;
}

bool gathers_from_huge_array(const Step& step, const Limits& limits) {
    return std::ranges::any_of(step.kernel.body().statements, [&](const Statement& statement) {
        return statement.op == Op::gather && is_huge(step, statement.buffer, limits);
    });
}

class PieceMaker {
public:
    PieceMaker(TaskList& list, const Limits& limits) : list_(list), limits_(limits) {}

    void add(Task task) {
        Step& step = task.step;
        const bool can_split = !step.loop && (step.kernel.is<Map>() || step.kernel.is<Reduce>());
        if (!can_split || !has_huge_buffer(step, limits_) || gathers_from_huge_array(step, limits_))
            return list_.tasks.push_back(std::move(task));
        // The pieces after the first would keep the old array alive, and so force a copy of it.
        for (const Edit& edit : task.edits) {
            if (edit.safe_to_read) std::ranges::replace(step.buffers, edit.from, edit.to);
        }
        const std::size_t first = list_.tasks.size();
        add_pieces({step}, dense_address(outer_shape(step)));
        list_.tasks[first].edits = std::move(task.edits);
    }

private:
    std::optional<int> find_axis(const Step& step, const Affine& totals) const {
        std::optional<int> axis;
        for (std::size_t k = 0; k < step.kernel.accesses.size() && !axis; ++k)
            axis = axis_to_split(step, step.kernel.accesses[k].buffer, step.launch.addresses[k], limits_);
        for (const Store& store : step.kernel.body().stores) {
            if (!axis && store.is_total()) axis = axis_to_split(step, store.buffer, totals, limits_);
        }
        return axis;
    }

    /// `totals` is the address of the whole step's totals.
    void add_pieces(Cutout piece, const Affine& totals) {
        const std::optional<int> axis = find_axis(piece.step, totals);
        if (!axis) return add_piece(std::move(piece), totals);
        if (extent_moves(piece.step.launch, *axis)) return list_.tasks.push_back({std::move(piece.step)});
        // Pieces that start at powers of two start at whole vectors.
        const std::int64_t extent = piece.step.launch.extents[*axis];
        const auto half = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(extent - 1)));
        add_pieces(part_of(piece, *axis, 0, half), totals);
        add_pieces(part_of(std::move(piece), *axis, half, extent - half), totals);
    }

    /// A piece's totals go to arrays of their own, and a map then merges each into the whole's.
    void add_piece(Cutout piece, Affine totals) {
        Step& step = piece.step;
        const Shape outer = outer_shape(step);
        const bool is_first = std::all_of(piece.origin.begin() + rank_of(outer), piece.origin.end(),
                                          [](std::int64_t start) { return start == 0; });
        for (int d = 0; d < rank_of(outer); ++d) totals.offset += piece.origin[d] * totals.strides[d];

        std::vector<Step> merges;
        for (const Store& store : step.kernel.body().stores) {
            if (!store.is_total()) continue;
            const int own = list_.add_array(step.kernel.buffers[store.buffer], element_count(outer));
            const int whole = std::exchange(step.buffers[store.buffer], own);
            step.launch.buffer_sizes[store.buffer] = element_count(outer);
            merges.push_back(
                merge_totals(list_, own, whole, outer, totals, is_first ? no_combination : store.combine));
            merges.back().reason = step.reason;
        }
        open_windows(step, limits_);
        list_.tasks.push_back({std::move(step)});
        for (Step& each : merges) add_pieces({std::move(each)}, {});
    }

    TaskList& list_;
    const Limits& limits_;
};

}  // namespace

Shape outer_shape(const Step& step) {
    const std::vector<std::int64_t>& extents = step.launch.extents;
    return Shape(std::vector(extents.begin(), extents.end() - inner_rank_of(step.kernel)));
}

Step merge_totals(const TaskList& list, int own, int whole, const Shape& outer, const Affine& place,
                  Op combination) {
    Draft draft(Map{}, outer, list.arrays);
    int value = draft.load(own, dense_address(outer));
    if (combination != no_combination) {
        const int earlier = draft.load(whole, place);
        draft.step.kernel.body().statements.push_back(
            {combination, list.arrays[own].type, {earlier, value, -1}});
        value = earlier + 1;
    }
    draft.store(value, whole, place);
    merge_axes(draft.step);
    return std::move(draft.step);
}

TaskList split_into_pieces(TaskList list, const Limits& limits) {
    const auto is_too_large = [&](const Stored& array) { return array.bytes() > limits.array_bytes(); };
    if (!limits.gpu || std::ranges::any_of(list.arrays, is_too_large)) return list;
    PieceMaker splitter(list, limits);
    for (Task& task : std::exchange(list.tasks, {})) splitter.add(std::move(task));
    return list;
}

}  // namespace vgpu::ir
