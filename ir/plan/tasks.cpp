#include "ir/plan/tasks.hpp"

#include <algorithm>

#include "ir/graph/custom.hpp"
#include "ir/kernel/layout.hpp"
#include "ir/plan/pieces.hpp"
#include "ir/plan/sorts.hpp"
#include "ir/plan/transforms.hpp"

namespace vgpu::ir {
namespace {

/// The inputs that each point reads only where it writes the last output, if it writes no other.
std::vector<int> expendable_inputs(const Step& step) {
    const Kernel& kernel = step.kernel;
    if (std::ranges::count(kernel.body().stores, false, &Store::is_total) != 1) return {};
    std::vector<int> inputs;
    for (int buffer = 0; buffer < kernel.input_count; ++buffer) {
        bool safe = bytes_of(kernel.buffers[buffer]) == bytes_of(kernel.buffers.back());
        for (std::size_t k = 0; k < kernel.accesses.size(); ++k) {
            safe &= kernel.accesses[k].buffer != buffer ||
                    step.launch.addresses[k] == step.launch.addresses.back();
        }
        for (const Statement& statement : kernel.body().statements) safe &= statement.buffer != buffer;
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
    TaskMaker(TaskList& list, const Group& group, const Graph& graph, const Cuts& cuts, const Limits& limits)
        : list_(list),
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
            case Op::custom: return add_custom();
            case Op::scan: return add_scan();
            case Op::scatter: return add_scatter();
            case Op::segment_sum: return add_segment_sum();
            case Op::matmul: return add_matmul();
            case Op::fourier: return add_fourier();
            case Op::lapack: return add_lapack();
            case Op::sort:
            case Op::argsort: return add_sort();
            default: return add_members();
        }
    }

private:
    int array(int id) const { return list_.array_of[id]; }
    const Value& operand(int k) const { return graph_[value_.operands[k]]; }

    Task& add(Step step) {
        step.reason = describe(cuts_[id_]);
        return list_.tasks.emplace_back(Task{std::move(step)});
    }

    /// A draft over the shape of the last operand, and the statement of each operand from `first` on.
    std::pair<Draft, std::vector<int>> draft_operands(Schedule schedule, int first) const {
        const Shape& domain = graph_[value_.operands.back()].shape;
        BodyBuilder builder(graph_, cuts_, domain);
        std::vector<int> statements;
        for (const int source : std::span(value_.operands).subspan(first))
            statements.push_back(builder.use(source, Index::identity(domain)));
        Draft draft(std::move(schedule), builder.code(), list_);
        draft.step.launch.moving_extents = graph_[value_.operands.back()].motion.extents;
        return {std::move(draft), statements};
    }

    /// The members' totals come first, and then what they store at each point.
    Step draft_members() const {
        const FusedCode& code = group_.builder->code();
        Draft draft(Map{}, code, list_);
        draft.step.launch.moving_extents = (value_.op == Op::reduce ? operand(0) : value_).motion.extents;
        for (std::size_t k = 0; k < group_.members.size(); ++k) {
            const int member = group_.members[k];
            if (graph_[member].op == Op::reduce)
                draft.combine(group_.statements[k], array(member), graph_[member].combine);
        }
        for (std::size_t k = 0; k < group_.members.size(); ++k) {
            if (graph_[group_.members[k]].op != Op::reduce)
                draft.store(group_.statements[k], array(group_.members[k]), dense_address(code.domain));
        }
        return std::move(draft.step);
    }

    void add_members() {
        Step step = draft_members();
        if (value_.op == Op::reduce) {
            reduce_over(value_.axes, step);
        } else {
            merge_axes(step);
        }
        Task& task = add(std::move(step));
        task.expendable = expendable_inputs(task.step);
    }

    void add_loop() {
        Task& task = list_.tasks.emplace_back(Task{.loop = id_});
        for (const int source : value_.operands) task.step.buffers.push_back(array(source));
    }

    void add_edit(Step step) {
        merge_axes(step);
        add(std::move(step)).edits = {
            {array(value_.operands[0]), array(id_), !has_hazard(graph_, cuts_, id_)}};
    }

    void add_patch() {
        auto [draft, statements] = draft_operands(Map{}, 1);
        draft.store(statements[0], array(id_), address_of(Index::of_map(value_), value_.shape));
        add_edit(std::move(draft.step));
    }

    void add_scatter() {
        auto [draft, statements] = draft_operands(Scatter{.unique = value_.unique}, 1);
        const int buffer = draft.write(array(id_));
        draft.step.kernel.body().stores = {
            {.value = statements[1], .buffer = buffer, .position = statements[0], .combine = value_.combine}};
        add_edit(std::move(draft.step));
    }

    void add_scan() {
        auto [draft, statements] = draft_operands(Scan{}, 0);
        draft.store(statements[0], array(id_), dense_address(operand(0).shape));
        draft.step.kernel.body().stores[0].combine = value_.combine;
        merge_axes(draft.step, {value_.axes});
        add(std::move(draft.step));
    }

    void add_segment_sum() {
        auto [tiles, statements] = draft_operands(Segments{}, 1);
        Draft leads(Segments{}, operand(1).shape, list_.arrays);
        for (Draft* draft : {&tiles, &leads}) {
            draft->read(array(value_.operands[0]));
            draft->write(array(id_));
            draft->step.launch.own = Segments::Arguments{value_.runs};
        }
        tiles.step.kernel.body().stores = {{.value = statements[0], .buffer = tiles.step.kernel.input_count}};
        add(std::move(tiles.step));
        add(std::move(leads.step));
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

        Draft draft(Matmul{}, domain, list_.arrays);
        for (const int k : {0, 1}) {
            BodyBuilder builder(graph_, cuts_, operand(k).shape);
            builder.use(value_.operands[k], Index::identity(operand(k).shape));
            const Read& read = builder.code().reads.front();
            Affine address{.offset = read.address.offset, .rates = read.address.rates};
            std::size_t d = 0;
            for (const int axis : batch_axes) address.strides[d++] = read.address.strides[axis];
            address.strides[d + k] = read.address.strides[rank - 2 + k];
            address.strides[d + 2] = read.address.strides[rank - 1 - k];
            draft.access(draft.read(array(read.value)), address);
        }
        draft.write(array(id_));
        const unsigned rows = 1U << batch_axes.size();
        merge_axes(draft.step, {rows, 2 * rows, 4 * rows});
        add(std::move(draft.step));
    }

    void add_sort() {
        const SortRequest request{
            .keys = array(value_.operands[0]),
            .result = array(id_),
            .length = value_.shape[-1],
            .gives_order = value_.op == Op::argsort,
            .digits = value_.runs > 0 ? static_cast<int>(value_.runs) : bytes_of(operand(0).type)};
        for (Step& pass : draft_sort(request, list_, limits_)) add(std::move(pass));
    }

    void add_fourier() {
        for (Step& pass : draft_transform(id_, graph_, cuts_, list_, limits_)) add(std::move(pass));
    }

    void add_lapack() {
        const LapackCall call(static_cast<LapackRoutine>(value_.runs), operand(0).shape,
                              graph_[value_.operands.back()].shape);
        Draft draft(Lapack{.call = call}, value_.shape[0], list_.arrays);
        // Unlike `read`, `write` gives each operand a buffer of its own, even if both are one array.
        for (const int source : value_.operands) draft.write(array(source));
        draft.step.kernel.input_count = static_cast<int>(value_.operands.size());
        draft.write(array(id_));
        add(std::move(draft.step));
    }

    void add_custom() {
        const Custom& custom = *value_.custom;
        Draft draft(UserCode{.custom = value_.custom}, value_.runs, list_.arrays);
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
        step.launch.own = UserCode::Arguments{value_.custom};
        step.launch.groups = ceil_div(value_.runs, custom.group_size);
        add(std::move(step)).edits = std::move(edits);
    }

    TaskList& list_;
    const Group& group_;
    const Graph& graph_;
    const Cuts& cuts_;
    const Limits& limits_;
    int id_;
    const Value& value_;
};

}  // namespace

void add_tasks(TaskList& list, const Group& group, const Graph& graph, const Cuts& cuts,
               const Limits& limits) {
    const std::size_t before = list.tasks.size();
    TaskMaker(list, group, graph, cuts, limits).run();
    if (list.tasks.size() == before + 1) list.tasks.back().values = group.members;
}

void add_copy(Plan& plan, int from, int to, std::int64_t bytes, const Limits& limits) {
    const Shape words{bytes / 4};
    TaskList list{Graph()};
    list.arrays.assign(2, {uint32, words[0]});
    Draft draft(Map{}, words, list.arrays);
    draft.store(draft.load(0, dense_address(words)), 1, dense_address(words));
    draft.step.reason = "the array is about to change, and is still needed as it is";
    list.tasks.push_back({std::move(draft.step)});
    for (Task& piece : split_into_pieces(std::move(list), limits).tasks) {
        piece.step.buffers = {from, to};
        lay_out(piece.step, limits);
        plan.steps.push_back(std::move(piece.step));
    }
}

}  // namespace vgpu::ir
