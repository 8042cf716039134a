#include <algorithm>

#include "ir/plan/phases.hpp"
#include "ir/plan/transforms.hpp"

namespace vgpu::ir {
namespace {

/// A product's epilogue is printed once for each of an invocation's elements.
constexpr int dearest_product_epilogue = 60;
/// A reduction's epilogue runs in one member of each team.
constexpr int dearest_reduction_epilogue = 200;
constexpr std::size_t most_reduction_bodies = 4;

/// Splits an axis in two, of which the second has `extent`.
bool split_axis(Step& step, int axis, std::int64_t extent) {
    Launch& launch = step.launch;
    if (step.kernel.rank == max_ndim || !launch.boxes.empty() || launch.extents[axis] % extent != 0)
        return false;
    ++step.kernel.rank;
    launch.extents.insert(launch.extents.begin() + axis + 1, extent);
    launch.extents[axis] /= extent;
    for (Affine& address : launch.addresses) {
        std::shift_right(address.strides.begin() + axis, address.strides.end(), 1);
        address.strides[axis] = address.strides[axis + 1] * extent;
    }
    return true;
}

/// Restates a map's addresses over the outer axes of a product or a reduction. It splits a reduction's axes
/// where the map's are finer.
bool restate_over(Step& host, Step& map) {
    int outer_rank = host.kernel.rank - inner_rank_of(host.kernel);
    if (point_count(map.launch) != count_of(host.launch, 0, outer_rank)) return false;
    std::vector<Affine> finer = map.launch.addresses;
    for (Affine& address : finer) address.strides = {};
    int axis = map.kernel.rank - 1;
    std::int64_t covered = 1;
    for (int d = outer_rank - 1; d >= 0; --d) {
        if (covered == map.launch.extents[axis] && axis > 0) {
            --axis;
            covered = 1;
        }
        const std::int64_t left = map.launch.extents[axis] / covered;
        if (left % host.launch.extents[d] != 0)
            return host.kernel.is<Reduce>() && split_axis(host, d, left) && restate_over(host, map);
        for (std::size_t k = 0; k < finer.size(); ++k)
            finer[k].strides[d] = map.launch.addresses[k].strides[axis] * covered;
        covered *= host.launch.extents[d];
    }
    map.launch.addresses = std::move(finer);
    return true;
}

bool has(std::span<const int> arrays, int array) { return std::ranges::find(arrays, array) != arrays.end(); }

/// Whether each point of a map needs only its own element of some arrays.
bool reads_own_elements(const Step& map, std::span<const int> arrays) {
    return std::ranges::all_of(map.kernel.body().statements, [&](const Statement& statement) {
        if (statement.op == Op::gather) return !has(arrays, map.buffers[statement.buffer]);
        return statement.op != Op::load ||
               !has(arrays, map.buffers[map.kernel.accesses[statement.access].buffer]) ||
               map.launch.addresses[statement.access] == map.launch.addresses.back();
    });
}

bool is_plain(const Task& task) {
    const Launch& launch = task.step.launch;
    return !task.step.loop && task.edits.empty() && launch.moving_extents.empty() && launch.windows.empty();
}

bool is_plain_map(const Task& task) {
    return is_plain(task) && task.step.kernel.is<Map>() && task.step.launch.boxes.empty() &&
           point_count(task.step.launch) == task.step.launch.buffer_sizes.back() &&
           !has(task.step.inputs(), task.step.buffers.back());
}

std::optional<Step> product_with(Step product, Step map, const TaskList& list) {
    const int array = product.buffers.back();
    if (map.kernel.body().stores.size() > 1 || bytes_of(map.kernel.buffers.back()) < 4 ||
        cost_of(map.kernel) > dearest_product_epilogue || !reads_own_elements(map, {&array, 1}) ||
        !restate_over(product, map))
        return std::nullopt;
    for (Statement& statement : map.kernel.body().statements) {
        if (statement.op == Op::load && map.buffers[map.kernel.accesses[statement.access].buffer] == array)
            statement = {.op = Op::product, .type = statement.type, .name = product.kernel.names.back()};
    }
    Draft draft(Matmul{}, Shape(product.launch.extents), list.arrays);
    for (const int k : {0, 1})
        draft.access(draft.read(product.buffers[product.kernel.accesses[k].buffer]),
                     product.launch.addresses[k]);
    for (const int input : map.inputs()) {
        if (input != array) draft.read(input);
    }
    draft.write(map.buffers.back());
    draft.add_body_of(map);
    draft.step.reason = map.reason;
    return std::move(draft.step);
}

std::optional<Step> transform_with(const Step& transform, Step map, const TaskList& list,
                                   const Limits& limits) {
    const Fourier& pass = *transform.kernel.as<Fourier>();
    const int array = transform.buffers.back();
    Step terms = transform;
    terms.launch.extents[pass.axis] = transform.launch.of<Fourier>().kept;
    const std::vector<Store>& parts = transform.kernel.bodies.back().stores;
    const bool has_epilogue =
        transform.kernel.bodies.back().statements.size() > parts.size() || transform.outputs().size() > 1;
    if (has_epilogue || !pass.is_last ||
        Bulk::of(map.kernel).code > longest_transform_body(pass.type, limits) || !restate_over(terms, map))
        return std::nullopt;
    for (Statement& statement : map.kernel.body().statements) {
        if (statement.op == Op::gather && map.buffers[statement.buffer] == array) return std::nullopt;
        if (statement.op != Op::load || map.buffers[map.kernel.accesses[statement.access].buffer] != array)
            continue;
        const auto part = std::ranges::find_if(parts, [&](const Store& store) {
            return same_address(transform.launch.addresses[store.access],
                                map.launch.addresses[statement.access], Shape(terms.launch.extents));
        });
        if (part == parts.end()) return std::nullopt;
        statement = transform.kernel.bodies.back().statements[part->value];
    }
    Draft draft(pass, Shape(transform.launch.extents), list.arrays);
    for (const Step* part : {&transform, &std::as_const(map)}) {
        for (const int input : part->inputs()) {
            if (input != array) draft.read(input);
        }
    }
    for (const int output : map.outputs()) draft.write(output);
    draft.add_body_of(transform);
    draft.add_body_of(map);
    draft.step.launch.own = transform.launch.own;
    draft.step.reason = map.reason;
    return std::move(draft.step);
}

std::optional<Step> reduction_with(Step reduction, Step map, const TaskList& list) {
    const bool stores_points = !reduction.kernel.body().stores.back().is_total();
    const auto is_large = [&](int array) { return list.arrays[array].size > 1 && has(map.inputs(), array); };
    if (reduction.kernel.bodies.size() == most_reduction_bodies ||
        cost_of(map.kernel) > dearest_reduction_epilogue ||
        (stores_points && std::ranges::any_of(reduction.outputs(), is_large)) ||
        !reads_own_elements(map, reduction.outputs()) || !restate_over(reduction, map))
        return std::nullopt;
    Draft draft(reduction.kernel.schedule, Shape(reduction.launch.extents), list.arrays);
    for (const Step* part : {&reduction, &map}) {
        for (const int array : part->inputs()) {
            if (!has(reduction.outputs(), array)) draft.read(array);
        }
    }
    for (const Step* part : {&reduction, &map}) {
        for (const int array : part->outputs()) draft.write(array);
    }
    for (std::size_t body = 0; body < reduction.kernel.bodies.size(); ++body)
        draft.add_body_of(reduction, body);
    draft.add_body_of(map);
    draft.step.kernel.uses_workspace = reduction.kernel.uses_workspace;
    draft.step.launch.chunks = reduction.launch.chunks;
    draft.step.reason = map.reason;
    return std::move(draft.step);
}

bool fits(const std::optional<Step>& step, const Limits& limits) {
    return step && step->kernel.bindings() <= limits.buffers &&
           Bulk::of(step->kernel).within(Bulk::shared_limit(limits));
}

class EpilogueFuser {
public:
    EpilogueFuser(TaskList list, const Limits& limits)
        : list_(std::move(list)),
          limits_(limits),
          uses_(list_.arrays.size()),
          writers_(list_.arrays.size(), -1) {
        for (const Result& result : list_.results) ++uses_[result.buffer];
        for (const Task& task : list_.tasks) {
            for (const int array : task.step.buffers) ++uses_[array];
            for (const Edit& edit : task.edits) ++uses_[edit.from];
        }
    }

    TaskList run() && {
        for (Task& task : std::exchange(list_.tasks, {})) {
            const int host = is_plain_map(task) ? join_reduction(task.step) : -1;
            if (host < 0 && is_plain_map(task)) join_producer(task);
            for (const int array : task.step.outputs())
                writers_[array] = host < 0 ? static_cast<int>(list_.tasks.size()) : host;
            if (host < 0) list_.tasks.push_back(std::move(task));
        }
        std::erase_if(list_.tasks, [](const Task& task) { return task.step.buffers.empty(); });
        return std::move(list_);
    }

private:
    /// A map moves up to the reduction that makes the last of its inputs. Gives that task, or -1.
    int join_reduction(const Step& map) {
        int last = -1;
        for (const int array : map.inputs()) last = std::max(last, writers_[array]);
        if (last < 0 || !is_plain(list_.tasks[last]) || !list_.tasks[last].step.kernel.is<Reduce>())
            return -1;
        const Step& reduction = list_.tasks[last].step;
        if (reduction.launch.chunks > 1 && !reduction.kernel.uses_workspace) return -1;
        auto joined = reduction_with(reduction, map, list_);
        if (!fits(joined, limits_)) return -1;
        list_.tasks[last] = {std::move(*joined)};
        return last;
    }

    /// A product or a transform that one map alone reads moves down to it. Its operands are still there:
    /// nothing is overwritten yet.
    void join_producer(Task& map) {
        for (const int array : map.step.inputs()) {
            if (writers_[array] < 0 || uses_[array] != 2) continue;
            Task& producer = list_.tasks[writers_[array]];
            const Step& step = producer.step;
            std::optional<Step> joined;
            if (step.kernel.is<Fourier>()) joined = transform_with(step, map.step, list_, limits_);
            if (step.kernel.is<Matmul>() && step.launch.chunks == 1 && step.kernel.bodies.empty())
                joined = product_with(step, map.step, list_);
            if (!fits(joined, limits_)) continue;
            producer = {};
            map = {std::move(*joined)};
            return;
        }
    }

    TaskList list_;
    const Limits& limits_;
    std::vector<int> uses_;
    std::vector<int> writers_;  ///< The latest task, for each array.
};

}  // namespace

TaskList fuse_epilogues(TaskList list, const Limits& limits) {
    if (!limits.gpu) return list;
    return EpilogueFuser(std::move(list), limits).run();
}

}  // namespace vgpu::ir
