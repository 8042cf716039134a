#include "ir/plan/schedule.hpp"

#include <algorithm>

namespace vgpu::ir {

Schedule::Schedule(const Graph& graph) : arrays(graph.donated.size()), array_of(graph.values.size(), -1) {
    for (int id = 0; id < graph.size(); ++id) {
        if (graph[id].op != Op::input) continue;
        array_of[id] = graph[id].slot;
        arrays[graph[id].slot] = {graph[id].type, element_count(graph[id].shape), graph[id].name};
    }
}

int Schedule::add_array(DType type, std::int64_t size, std::string_view name) {
    arrays.push_back({type, size, name});
    return static_cast<int>(arrays.size()) - 1;
}

Draft::Draft(KernelKind kind, const Shape& domain, const std::vector<Stored>& arrays) : arrays_(&arrays) {
    step.kernel.kind = kind;
    step.launch.extents.assign(domain.begin(), domain.end());
}

Draft::Draft(KernelKind kind, const Body& body, const Schedule& schedule)
    : Draft(kind, body.domain, schedule.arrays) {
    for (const Read& source : body.reads)
        access(source.value < 0 ? -1 : read(schedule.array_of[source.value]), source.address);
    step.kernel.body = body.statements;
    for (Statement& statement : step.kernel.body) {
        if (statement.op == Op::gather) statement.ref = read(schedule.array_of[statement.ref]);
    }
    step.launch.boxes = body.boxes;
    step.scalars = body.scalars;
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
    step.kernel.body.push_back(
        {.op = Op::load, .type = (*arrays_)[array].type, .ref = access(read(array), address)});
    return static_cast<int>(step.kernel.body.size()) - 1;
}

void Draft::store(int value, int array, const Affine& address) {
    const int buffer = write(array);
    step.kernel.stores.push_back({.value = value, .buffer = buffer, .access = access(buffer, address)});
}

void Draft::combine(int value, int array, Op combination) {
    step.kernel.stores.push_back({.value = value, .buffer = write(array), .combine = combination});
}

void Draft::add_phase(const Step& part) {
    const auto buffer_of = [&](int buffer) { return buffer < 0 ? -1 : read(part.buffers[buffer]); };
    const auto access_of = [&](int access) {
        return shared_access(buffer_of(part.kernel.accesses[access].buffer), part.launch.addresses[access]);
    };
    Kernel phase{.kind = part.kernel.kind, .stores = part.kernel.stores};
    std::vector<int> numbers;
    for (Statement statement : part.kernel.body) {
        if (statement.op == Op::load || statement.op == Op::iota) statement.ref = access_of(statement.ref);
        if (statement.op == Op::gather) statement.ref = buffer_of(statement.ref);
        if (statement.op == Op::scalar) statement.ref = intern(step.scalars, part.scalars[statement.ref]);
        if (statement.op == Op::inside)
            statement.ref = intern(step.launch.boxes, part.launch.boxes[statement.ref]);
        // Loads through different views may have become one.
        renumber_operands(statement, numbers);
        numbers.push_back(intern(phase.body, statement));
    }
    for (Store& store : phase.stores) {
        store.value = numbers[store.value];
        store.buffer = buffer_of(store.buffer);
        if (store.access >= 0) store.access = access_of(store.access);
    }
    step.kernel.phases.push_back(std::move(phase));
}

}  // namespace vgpu::ir
