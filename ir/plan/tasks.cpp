#include "ir/plan/tasks.hpp"

#include <algorithm>
#include <functional>

#include "ir/graph/custom.hpp"
#include "ir/kernel/geometry.hpp"
#include "ir/kernel/layout.hpp"
#include "ir/loops/strategy.hpp"

namespace vgpu::ir {
namespace {

bool is_total(const Store& store) { return store.access < 0; }

/// The inputs that each point reads only where it writes the last output, if it writes no other.
std::vector<int> expendable_inputs(const Step& step) {
    const Kernel& kernel = step.kernel;
    if (std::ranges::count_if(kernel.stores, std::not_fn(is_total)) != 1) return {};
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

/// The member that decides what kind of kernel a group is.
int leader_of(const Group& group, const Graph& graph) {
    const auto reduction = std::ranges::find(group.members, Op::reduce, [&](int id) { return graph[id].op; });
    return reduction != group.members.end() ? *reduction : group.members.front();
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
          id_(leader_of(group, graph)),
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
            case Op::sort:
            case Op::argsort: return limits_.gpu ? add_sort_in_passes() : add_sort();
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

    /// The members' totals come first, and then what they store at each point.
    Step draft_members(KernelKind kind) const {
        const Body& body = group_.builder->body();
        Draft draft(kind, body, schedule_);
        for (std::size_t k = 0; k < group_.members.size(); ++k) {
            const int member = group_.members[k];
            if (graph_[member].op == Op::reduce)
                draft.combine(group_.statements[k], array(member), graph_[member].combine);
        }
        for (std::size_t k = 0; k < group_.members.size(); ++k) {
            if (graph_[group_.members[k]].op != Op::reduce)
                draft.store(group_.statements[k], array(group_.members[k]), dense_address(body.domain));
        }
        return std::move(draft.step);
    }

    void add_map() { add_in_chunks(lay_out(draft_members(KernelKind::map), limits_)); }
    void add_reduction() { add_in_chunks(lay_out(draft_members(KernelKind::reduce), limits_, value_.axes)); }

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
        draft.store(statements[0], array(id_), dense_address(operand(0).shape));
        draft.step.kernel.stores[0].combine = value_.combine;
        add(lay_out(std::move(draft.step), limits_, value_.axes));
    }

    /// Adds a step. If it leaves partial results, they go to new arrays, and further steps combine them.
    void add_in_chunks(Step step) {
        struct Total {
            int partial;
            int whole;
            Op combine;
        };
        const std::int64_t chunks = step.launch.chunks;
        const std::int64_t outputs = element_count(value_.shape);
        std::vector<Total> totals;
        for (const Store& store : step.kernel.stores) {
            if (chunks == 1 || !is_total(store)) continue;
            const int partial = schedule_.add_array(step.kernel.buffers[store.buffer], chunks * outputs);
            totals.push_back({partial, std::exchange(step.buffers[store.buffer], partial), store.combine});
            step.launch.buffer_sizes[store.buffer] *= chunks;
            step.kernel.names[store.buffer] = {};
        }
        Task& task = add(std::move(step));
        task.expendable = expendable_inputs(task.step);
        for (std::span rest(totals); !rest.empty();) {
            const auto some = rest.first(std::min<std::size_t>(rest.size(), limits_.buffers / 2));
            rest = rest.subspan(some.size());
            Draft draft(KernelKind::reduce, {chunks, outputs}, schedule_.arrays);
            for (const Total& total : some) draft.load(total.partial, {0, {outputs, 1}});
            for (int k = 0; k < std::ssize(some); ++k) draft.combine(k, some[k].whole, some[k].combine);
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
        draft.combine(-1, array(id_), Op::add);
        add_in_chunks(lay_out(std::move(draft.step), limits_));
    }

    Step sort_step(KernelKind kind, const std::vector<int>& from, const std::vector<int>& to) const {
        const std::int64_t length = value_.shape[-1];
        Draft draft(kind, {element_count(value_.shape) / length, length}, schedule_.arrays);
        for (const int source : from) draft.read(source);
        for (const int target : to) draft.write(target);
        draft.step.kernel.rank = 2;
        draft.step.kernel.gives_order = value_.op == Op::argsort;
        return std::move(draft.step);
    }

    void add_sort() { add(sort_step(KernelKind::sort, {array(value_.operands[0])}, {array(id_)})); }

    /// Sorts tiles, and merges runs of them that double with each pass.
    void add_sort_in_passes() {
        const SortTile tile(operand(0).type, limits_);
        const std::int64_t tiles = ceil_div(value_.shape[-1], tile.keys);
        std::vector<int> from{array(value_.operands[0])};
        for (std::int64_t run = 1; run < 2 * tiles; run *= 2) {
            std::vector<int> to;
            if (value_.op == Op::argsort) to.push_back(schedule_.add_array(operand(0)));
            to.push_back(run < tiles ? schedule_.add_array(value_) : array(id_));
            Step step = sort_step(run == 1 ? KernelKind::sort : KernelKind::merge, from, to);
            step.launch.run = run / 2;
            share_out(step, limits_);
            add(std::move(step));
            from = to;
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
