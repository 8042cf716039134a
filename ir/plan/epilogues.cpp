#include <algorithm>

#include "ir/plan/phases.hpp"

namespace vgpu::ir {
namespace {

/// The epilogue is printed once for each of an invocation's elements.
constexpr int dearest_epilogue = 60;

/// Restates an address over a map's domain for a product's, if that splits the same elements more finely.
std::optional<Affine> over_product(const Affine& address, const Launch& map, const Launch& product) {
    Affine finer{.offset = address.offset, .rates = address.rates};
    auto axis = std::ssize(map.extents) - 1;
    std::int64_t covered = 1;
    for (auto d = std::ssize(product.extents) - 2; d >= 0; --d) {
        if (covered == map.extents[axis] && axis > 0) {
            --axis;
            covered = 1;
        }
        finer.strides[d] = address.strides[axis] * covered;
        covered *= product.extents[d];
        if (map.extents[axis] % covered != 0) return std::nullopt;
    }
    return finer;
}

/// Restates a map over a product's domain, with a `product` in place of its loads of that.
std::optional<Step> as_epilogue(Step map, const Step& product) {
    Kernel& kernel = map.kernel;
    const int rank = product.kernel.rank;
    if (point_count(map.launch) != count_of(product.launch, 0, rank - 1)) return std::nullopt;
    const auto is_product = [&](int buffer) {
        return buffer >= 0 && map.buffers[buffer] == product.buffers.back();
    };
    for (Statement& statement : kernel.body().statements) {
        if (statement.op == Op::inside || statement.op == Op::gather) return std::nullopt;
        if (statement.op != Op::load || !is_product(kernel.accesses[statement.access].buffer)) continue;
        if (map.launch.addresses[statement.access] != map.launch.addresses.back()) return std::nullopt;
        statement = {.op = Op::product, .type = statement.type, .name = product.kernel.names.back()};
    }
    for (Affine& address : map.launch.addresses) {
        const auto finer = over_product(address, map.launch, product.launch);
        if (!finer) return std::nullopt;
        address = *finer;
    }
    return map;
}

Step join(const Step& product, const Step& epilogue, const TaskList& list) {
    Draft draft(Matmul{}, Shape(product.launch.extents), list.arrays);
    for (const int k : {0, 1})
        draft.access(draft.read(product.buffers[product.kernel.accesses[k].buffer]),
                     product.launch.addresses[k]);
    for (const int array : std::span(epilogue.buffers).first(epilogue.kernel.input_count)) {
        if (array != product.buffers.back()) draft.read(array);
    }
    draft.write(epilogue.buffers.back());
    draft.add_body_of(epilogue);
    draft.step.reason = epilogue.reason;
    return std::move(draft.step);
}

bool is_plain_map(const Task& task) {
    const Kernel& kernel = task.step.kernel;
    return !task.step.loop && task.edits.empty() && kernel.is<Map>() &&
           task.step.launch.moving_extents.empty() && task.step.launch.windows.empty() &&
           kernel.body().stores.size() == 1 && bytes_of(kernel.buffers.back()) >= 4 &&
           cost_of(kernel) <= dearest_epilogue;
}

}  // namespace

TaskList fuse_epilogues(TaskList list, const Limits& limits) {
    if (!limits.gpu) return list;
    std::vector<int> uses(list.arrays.size());
    for (const Result& result : list.results) ++uses[result.buffer];
    for (const Task& task : list.tasks) {
        for (const int array : task.step.buffers) ++uses[array];
        for (const Edit& edit : task.edits) ++uses[edit.from];
    }

    // A product that one map alone reads moves down to that map. Its factors are still there: nothing is
    // overwritten yet.
    std::vector<int> product_of(list.arrays.size(), -1);
    std::vector<bool> moved(list.tasks.size());
    for (int now = 0; now < std::ssize(list.tasks); ++now) {
        Task& task = list.tasks[now];
        if (task.step.kernel.is<Matmul>() && task.step.launch.chunks == 1 &&
            uses[task.step.buffers.back()] == 2)
            product_of[task.step.buffers.back()] = now;
        const auto input =
            std::ranges::find_if(task.step.buffers, [&](int array) { return product_of[array] >= 0; });
        if (input == task.step.buffers.end() || !is_plain_map(task)) continue;
        const int earlier = product_of[*input];
        const auto epilogue = as_epilogue(task.step, list.tasks[earlier].step);
        if (!epilogue) continue;
        Step joined = join(list.tasks[earlier].step, *epilogue, list);
        if (std::ssize(joined.buffers) > limits.buffers) continue;
        task = {std::move(joined)};
        moved[earlier] = true;
    }
    std::vector<Task> tasks = std::exchange(list.tasks, {});
    for (std::size_t k = 0; k < tasks.size(); ++k) {
        if (!moved[k]) list.tasks.push_back(std::move(tasks[k]));
    }
    return list;
}

}  // namespace vgpu::ir
