#include "ir/plan/task_list.hpp"

#include <algorithm>

namespace vgpu::ir {

TaskList::TaskList(const Graph& graph) : arrays(graph.donated.size()), array_of(graph.values.size(), -1) {
    for (int id = 0; id < graph.size(); ++id) {
        if (graph[id].op != Op::input) continue;
        array_of[id] = graph[id].slot;
        arrays[graph[id].slot] = {graph[id].type, element_count(graph[id].shape), graph[id].name};
    }
}

int TaskList::add_array(DType type, std::int64_t size, std::string_view name) {
    arrays.push_back({type, size, name});
    return static_cast<int>(arrays.size()) - 1;
}

std::vector<int> TaskList::last_uses() const {
    std::vector<int> uses(arrays.size(), -1);
    for (int now = 0; now < std::ssize(tasks); ++now) {
        for (const int array : tasks[now].step.buffers) uses[array] = now;
        for (const Edit& edit : tasks[now].edits) uses[edit.from] = now;
    }
    return uses;
}

Draft::Draft(Schedule schedule, const Shape& domain, const std::vector<Stored>& arrays) : arrays_(&arrays) {
    step.kernel.schedule = std::move(schedule);
    step.kernel.rank = rank_of(domain);
    step.launch.extents.assign(domain.begin(), domain.end());
}

Draft::Draft(Schedule schedule, const FusedCode& code, const TaskList& list)
    : Draft(std::move(schedule), code.domain, list.arrays) {
    for (const Read& source : code.reads)
        access(source.value < 0 ? -1 : read(list.array_of[source.value]), source.address);
    body().statements = code.statements;
    for (Statement& statement : body().statements) {
        if (statement.buffer >= 0) statement.buffer = read(list.array_of[code.sources[statement.buffer]]);
    }
    step.launch.boxes = code.boxes;
    step.scalars = code.scalars;
}

Body& Draft::body() {
    return step.kernel.bodies.empty() ? step.kernel.bodies.emplace_back() : step.kernel.body();
}

int Draft::read(int array) {
    const auto known = std::ranges::find(step.buffers, array);
    if (known != step.buffers.end()) return static_cast<int>(known - step.buffers.begin());
    ++step.kernel.input_count;
    return write(array);
}

int Draft::write(int array) {
    step.buffers.push_back(array);
    step.kernel.buffers.push_back((*arrays_)[array].type);
    step.kernel.names.push_back((*arrays_)[array].name);
    step.launch.buffer_sizes.push_back((*arrays_)[array].size);
    return static_cast<int>(step.buffers.size()) - 1;
}

int Draft::access(int buffer, const Affine& address) {
    step.kernel.accesses.push_back({.buffer = buffer});
    step.launch.addresses.push_back(address);
    return static_cast<int>(step.kernel.accesses.size()) - 1;
}

int Draft::shared_access(int buffer, const Affine& address) {
    for (int k = 0; k < std::ssize(step.kernel.accesses); ++k) {
        if (step.kernel.accesses[k].buffer == buffer && step.launch.addresses[k] == address) return k;
    }
    return access(buffer, address);
}

int Draft::load(int array, const Affine& address) {
    body().statements.push_back(
        {.op = Op::load, .type = (*arrays_)[array].type, .access = access(read(array), address)});
    return static_cast<int>(body().statements.size()) - 1;
}

void Draft::store(int value, int array, const Affine& address) {
    const int buffer = write(array);
    body().stores.push_back({.value = value, .buffer = buffer, .access = access(buffer, address)});
}

void Draft::combine(int value, int array, Op combination) {
    body().stores.push_back({.value = value, .buffer = write(array), .combine = combination});
}

void Draft::add_body_of(const Step& part, std::size_t number) {
    const auto buffer_of = [&](int buffer) { return buffer < 0 ? -1 : read(part.buffers[buffer]); };
    const auto access_of = [&](int access) {
        return shared_access(buffer_of(part.kernel.accesses[access].buffer), part.launch.addresses[access]);
    };
    Body added{.stores = part.kernel.bodies[number].stores};
    std::vector<int> numbers;
    for (Statement statement : part.kernel.bodies[number].statements) {
        if (statement.access >= 0) statement.access = access_of(statement.access);
        statement.buffer = buffer_of(statement.buffer);
        if (statement.argument >= 0)
            statement.argument = intern(step.scalars, part.scalars[statement.argument]);
        if (statement.box >= 0) statement.box = intern(step.launch.boxes, part.launch.boxes[statement.box]);
        // Loads through different views may have become one.
        renumber_operands(statement, numbers);
        numbers.push_back(intern(added.statements, statement));
    }
    for (Store& store : added.stores) {
        store.value = numbers[store.value];
        store.buffer = buffer_of(store.buffer);
        if (store.access >= 0) store.access = access_of(store.access);
    }
    step.kernel.bodies.push_back(std::move(added));
}

}  // namespace vgpu::ir
