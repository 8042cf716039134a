#include "ir/tasks.hpp"

#include <algorithm>

#include "ir/custom.hpp"
#include "ir/geometry.hpp"
#include "ir/layout.hpp"
#include "ir/loops/strategy.hpp"

namespace vgpu::ir {
namespace {

/// The inputs of a map that each point reads only where it writes the one output.
std::vector<int> expendable_inputs(const Step& step) {
    const Kernel& kernel = step.kernel;
    if (kernel.stores.size() != 1) return {};
    std::vector<int> inputs;
    for (int buffer = 0; buffer < kernel.input_count; ++buffer) {
        bool safe = bytes_of(kernel.buffers[buffer]) == bytes_of(kernel.buffers.back());
        for (std::size_t k = 0; k < kernel.accesses.size(); ++k) {
            safe &= kernel.accesses[k].buffer != buffer ||
                    step.launch.addresses[k] == step.launch.addresses.back();
        }
        for (const Statement& statement : kernel.body)
            safe &= statement.op != Op::gather || statement.ref != buffer;
        if (safe) inputs.push_back(step.buffers[buffer]);
    }
    return inputs;
}

class TaskMaker {
public:
    TaskMaker(Schedule& schedule, const Group& group, const Graph& graph, const Cuts& cuts,
              const Limits& limits)
        : schedule_(schedule),
          group_(group),
          graph_(graph),
          cuts_(cuts),
          limits_(limits),
          id_(group.members.front()),
          value_(graph[id_]) {}

    void run() {
        if (value_.op == Op::loop) return add_loop();
        if (element_count(value_.shape) == 0) return;
        if (cuts_[id_] == Cut::patch) return add_patch();
        switch (value_.op) {
            case Op::reduce: return add_reduction();
            case Op::custom: return add_custom();
            case Op::scan: return add_scan();
            case Op::scatter: return add_scatter();
            case Op::matmul: return add_matmul();
            case Op::argsort: return limits_.gpu ? add_merges() : add_sort();
            default: return add_map();
        }
    }

private:
    int array(int id) const { return schedule_.array_of[id]; }
    const Value& operand(int k) const { return graph_[value_.operands[k]]; }

    Task& add(Step step) {
        step.reason = describe(cuts_[id_]);
        return schedule_.tasks.emplace_back(Task{std::move(step)});
    }

    /// A draft over the shape of the last operand, and the statement of each operand from `first` on.
    std::pair<Draft, std::vector<int>> draft_operands(KernelKind kind, int first) const {
        const Shape& domain = graph_[value_.operands.back()].shape;
        BodyBuilder builder(graph_, cuts_, domain);
        std::vector<int> statements;
        for (const int source : std::span(value_.operands).subspan(first))
            statements.push_back(builder.use(source, Index::identity(domain)));
        return {Draft(kind, builder.body(), schedule_), statements};
    }

    void add_map() {
        Draft draft(KernelKind::map, group_.builder->body(), schedule_);
        for (std::size_t k = 0; k < group_.members.size(); ++k)
            draft.store(group_.statements[k], array(group_.members[k]), dense_address(value_.shape));
        Task& task = add(lay_out(std::move(draft.step), limits_));
        task.expendable = expendable_inputs(task.step);
    }

    void add_edit(Step step) {
        add(lay_out(std::move(step), limits_)).edits = {
            {array(value_.operands[0]), array(id_), !has_hazard(graph_, cuts_, id_)}};
    }

    void add_patch() {
        auto [draft, statements] = draft_operands(KernelKind::map, 1);
        draft.store(statements[0], array(id_), address_of({value_.map}, value_.shape));
        add_edit(std::move(draft.step));
    }

    void add_scatter() {
        auto [draft, statements] = draft_operands(KernelKind::scatter, 1);
        const int buffer = draft.write(array(id_));
        draft.step.kernel.stores = {
            {.value = statements[1], .buffer = buffer, .position = statements[0], .combine = value_.combine}};
        add_edit(std::move(draft.step));
    }

    void add_scan() {
        auto [draft, statements] = draft_operands(KernelKind::scan, 0);
        draft.store(statements[0], array(id_), dense_address(value_.shape));
        draft.step.kernel.stores[0].combine = value_.combine;
        add(lay_out(std::move(draft.step), limits_, value_.axes));
    }

    void add_reduction() {
        Draft draft(KernelKind::reduce, group_.builder->body(), schedule_);
        for (std::size_t k = 0; k < group_.members.size(); ++k) {
            const int buffer = draft.write(array(group_.members[k]));
            draft.step.kernel.stores.push_back({.value = group_.statements[k],
                                                .buffer = buffer,
                                                .combine = graph_[group_.members[k]].combine});
        }
        add_in_chunks(lay_out(std::move(draft.step), limits_, value_.axes));
    }

    /// Adds a step. If it leaves partial results, they go to new arrays, and further steps combine them.
    void add_in_chunks(Step step) {
        const std::int64_t chunks = step.launch.chunks;
        if (chunks == 1) {
            add(std::move(step));
            return;
        }
        const std::int64_t outputs = element_count(value_.shape);
        std::vector<std::pair<int, int>> partial_and_whole;
        for (const Store& store : step.kernel.stores) {
            const int partial = schedule_.add_array(step.kernel.buffers[store.buffer], chunks * outputs);
            partial_and_whole.emplace_back(partial, std::exchange(step.buffers[store.buffer], partial));
            step.launch.buffer_sizes[store.buffer] *= chunks;
            step.kernel.names[store.buffer] = {};
        }
        const std::vector<Store> stores = step.kernel.stores;
        add(std::move(step));
        const std::size_t per_kernel = limits_.buffers / 2;
        for (std::size_t first = 0; first < stores.size(); first += per_kernel) {
            const std::size_t end = std::min(stores.size(), first + per_kernel);
            Draft draft(KernelKind::reduce, {chunks, outputs}, schedule_.arrays);
            for (std::size_t k = first; k < end; ++k)
                draft.step.kernel.stores.push_back(
                    {.value = draft.load(partial_and_whole[k].first, {0, {outputs, 1}}),
                     .combine = stores[k].combine});
            for (std::size_t k = first; k < end; ++k)
                draft.step.kernel.stores[k - first].buffer = draft.write(partial_and_whole[k].second);
            add_in_chunks(lay_out(std::move(draft.step), limits_, 1));
        }
    }

    void add_matmul() {
        // Batch axes of one element are left out, since the domain has an axis more than the result.
        const int rank = rank_of(value_.shape);
        std::vector<int> batch_axes;
        Shape domain;
        for (int d = 0; d < rank; ++d) {
            if (d < rank - 2 && value_.shape[d] == 1) continue;
            batch_axes.push_back(d);
            domain.push_back(value_.shape[d]);
        }
        domain.push_back(operand(0).shape[-1]);
        batch_axes.resize(batch_axes.size() - 2);

        Draft draft(KernelKind::matmul, domain, schedule_.arrays);
        for (const int k : {0, 1}) {
            BodyBuilder builder(graph_, cuts_, operand(k).shape);
            builder.use(value_.operands[k], Index::identity(operand(k).shape));
            const Read& read = builder.body().reads.front();
            Affine address{read.address.offset};
            std::size_t d = 0;
            for (const int axis : batch_axes) address.strides[d++] = read.address.strides[axis];
            address.strides[d + k] = read.address.strides[rank - 2 + k];
            address.strides[d + 2] = read.address.strides[rank - 1 - k];
            draft.access(draft.read(array(read.value)), address);
        }
        const int buffer = draft.write(array(id_));
        draft.step.kernel.stores = {{.buffer = buffer, .combine = Op::add}};
        add_in_chunks(lay_out(std::move(draft.step), limits_));
    }

    Draft draft_sort(KernelKind kind) const {
        const std::int64_t length = value_.shape[-1];
        Draft draft(kind, {element_count(value_.shape) / length, length}, schedule_.arrays);
        draft.step.kernel.rank = 2;
        return draft;
    }

    void add_sort() {
        Draft draft = draft_sort(KernelKind::sort);
        draft.read(array(value_.operands[0]));
        draft.write(array(id_));
        add(std::move(draft.step));
    }

    void add_merges() {
        const std::int64_t length = value_.shape[-1];
        int keys = array(value_.operands[0]);
        int order = schedule_.add_array(value_);  // The first pass does not read it.
        for (std::int64_t run = 1; run == 1 || run < length; run *= 2) {
            Draft draft = draft_sort(KernelKind::merge);
            draft.read(std::exchange(keys, schedule_.add_array(operand(0))));
            draft.read(std::exchange(order, 2 * run < length ? schedule_.add_array(value_) : array(id_)));
            draft.write(keys);
            draft.write(order);
            draft.step.launch.run = run;
            draft.step.launch.groups = ceil_div(element_count(value_.shape), group_size(limits_));
            add(std::move(draft.step));
        }
    }

    /// The loop's body, in which each state is called what the loop's result is.
    LoopBody named_body() const {
        LoopBody body = *value_.body;
        for (Value& value : body.graph.values) {
            if (value.op != Op::input || value.slot >= body.states()) continue;
            value.name = schedule_.arrays[array(id_) + value.slot].name;
            body.graph.offer_name(body.graph.outputs[value.slot].value, value.name);
        }
        return body;
    }

    void add_custom() {
        const Custom& custom = *value_.custom;
        Draft draft(KernelKind::custom, value_.count, schedule_.arrays);
        Step& step = draft.step;
        // Unlike `read`, `write` gives each parameter a buffer of its own, even if two are one array.
        for (int k = custom.outputs; k < custom.arrays(); ++k) draft.write(array(value_.operands[k]));
        step.kernel.input_count = custom.inputs;
        std::vector<Edit> edits;
        for (int k = 0; k < custom.outputs; ++k) {
            draft.write(array(id_) + k);
            edits.push_back({array(value_.operands[k]), array(id_) + k});
        }
        for (int k = custom.arrays(); k < std::ssize(value_.operands); ++k)
            step.scalars.push_back({operand(k).slot, operand(k).bits, operand(k).type});
        step.kernel.custom = step.launch.custom = value_.custom;
        step.launch.groups = ceil_div(value_.count, custom.group_size);
        add(std::move(step)).edits = std::move(edits);
    }

    void add_loop() {
        Task task{plan_loop(named_body(), value_.count, limits_)};
        const Plan& body = task.step.loop->body;
        for (int k = 0; k < std::ssize(body.buffer_bytes); ++k) {
            if (k < value_.body->states()) {
                task.edits.push_back({array(value_.operands[k]), array(id_) + k});
                task.step.buffers.push_back(array(id_) + k);
            } else {
                task.step.buffers.push_back(k < body.input_count
                                                ? array(value_.operands[k])
                                                : schedule_.add_array(uint8, body.buffer_bytes[k]));
            }
        }
        schedule_.tasks.push_back(std::move(task));
    }

    Schedule& schedule_;
    const Group& group_;
    const Graph& graph_;
    const Cuts& cuts_;
    const Limits& limits_;
    int id_;
    const Value& value_;
};

}  // namespace

void add_tasks(Schedule& schedule, const Group& group, const Graph& graph, const Cuts& cuts,
               const Limits& limits) {
    TaskMaker(schedule, group, graph, cuts, limits).run();
}

Step copy_step(int from, int to, std::int64_t bytes, const Limits& limits) {
    const Shape words{bytes / 4};
    const std::vector<Stored> arrays(2, {uint32, words[0]});
    Draft draft(KernelKind::map, words, arrays);
    draft.store(draft.load(0, dense_address(words)), 1, dense_address(words));
    draft.step.buffers = {from, to};
    draft.step.reason = "the array is about to change, and is still needed as it is";
    return lay_out(std::move(draft.step), limits);
}

}  // namespace vgpu::ir
