#include <algorithm>

#include "ir/kernel/layout.hpp"
#include "ir/loops/fusion.hpp"
#include "ir/loops/lines.hpp"
#include "ir/plan/task_list.hpp"

namespace vgpu::ir {
namespace {

/// Whether two indices take each point along the same line of an array, at the same pace.
bool share_line(const Index& first, Index second, int axis) {
    second.coordinates.start[axis] = first.coordinates.start[axis];
    return !second.position && first == second;
}

/// Where a state that moves along a line gets a value.
struct LineWrite {
    int update = 0;
    int state = 0;
    int value = 0;  ///< A statement.
    Affine address;
};

class SweepPlanner {
public:
    explicit SweepPlanner(const LoopRequest& request)
        : request_(request), graph_(request.graph), cuts_(graph_.values.size()), list_(graph_) {}

    Fusion run() && {
        if (!find_lines() || !is_plain() || !needs_no_more_cuts(graph_, cuts_, request_.limits)) return {};
        build_code();
        if (!code_.bulk.within(Bulk::shared_limit(request_.limits)) || !stays_on_lines()) return {};
        forward_writes();
        Step step = draft();
        if (std::ssize(step.buffers) > request_.limits.buffers) return {};
        merge_axes(step);
        link_steps(step);
        return as_pass(std::move(step), list_, std::move(results_), request_,
                       "a sweep, in which each point goes along its own line");
    }

private:
    bool is_swept(int state) const { return !versions_[state].empty(); }

    /// Says whether all states are either rows of one shape, or arrays that get such rows.
    bool find_lines() {
        std::vector<Shape> rows;
        for (int k = 0; k < request_.states(); ++k) {
            const std::vector<int>& versions = versions_.emplace_back(versions_of(graph_, k));
            if (versions.empty()) rows.push_back(request_.state(k).shape);
            for (const int id : versions) {
                cuts_[id] = Cut::patch;
                list_.array_of[id] = k;
                if (id != versions.front()) rows.push_back(graph_[graph_[id].operands[1]].shape);
            }
        }
        domain_ = rows.front();
        return std::ranges::count(cuts_, Cut::patch) > 0 &&
               std::ranges::count(rows, domain_) == std::ssize(rows);
    }

    /// Whether one body can compute all but the states' lines.
    bool is_plain() {
        const Cuts usual = choose_cuts(graph_);
        for (int id = 0; id < graph_.size(); ++id) {
            const Value& value = graph_[id];
            if (!value.motion.extents.empty() || element_count(value.shape) == 0) return false;
            if (value.op == Op::input) cuts_[id] = Cut::given;
            if (cuts_[id] != Cut::none) continue;
            if (!is_mapped(graph_, usual, id)) return false;
            if (value.op != Op::gather && !is_view(value.op)) continue;
            const int source = value.operands[0];
            const bool needs_memory =
                usual[source] == Cut::read_from_memory || usual[source] == Cut::reshaped;
            if (value.op == Op::gather ? graph_[source].op != Op::input || request_.is_state(source)
                                       : needs_memory && cuts_[source] == Cut::none)
                return false;
        }
        return true;
    }

    void build_code() {
        BodyBuilder builder(graph_, cuts_, domain_);
        const Index identity = Index::identity(domain_);
        for (int id = 0; id < graph_.size(); ++id) {
            if (cuts_[id] != Cut::patch) continue;
            const Value& update = graph_[id];
            writes_.push_back({id, list_.array_of[id], builder.use(update.operands[1], identity),
                               address_of(Index::of_map(update), update.shape)});
        }
        for (int k = 0; k < request_.states(); ++k)
            next_.push_back(is_swept(k) ? -1 : builder.use(graph_.outputs[k].value, identity));
        code_ = builder.code();
    }

    bool stays_on_line(int state, const Index& index) const {
        const Value& first = graph_[versions_[state][1]];
        const auto axis = swept_axis(first.map, first.motion.starts);
        return axis && share_line(Index::of_map(first), index, *axis);
    }

    bool stays_on_lines() const {
        const auto is_own = [&](const Read& read) {
            const int array = read.value < 0 ? -1 : list_.array_of[read.value];
            if (array < 0 || array >= request_.states()) return true;
            return is_swept(array) ? stays_on_line(array, read.index)
                                   : same_address(read.address, dense_address(domain_), domain_) &&
                                         std::ranges::count(code_.reads, read.value, &Read::value) == 1;
        };
        return std::ranges::all_of(code_.reads, is_own) &&
               std::ranges::all_of(writes_, [&](const LineWrite& write) {
                   return stays_on_line(write.state, Index::of_map(graph_[write.update]));
               });
    }

    /// A step loads before it stores, so what it reads back must come from the value itself.
    void forward_writes() {
        std::vector<int> numbers;
        for (Statement& statement : code_.statements) {
            renumber_operands(statement, numbers);
            int& number = numbers.emplace_back(static_cast<int>(numbers.size()));
            if (statement.op != Op::load) continue;
            const Read& read = code_.reads[statement.access];
            for (const LineWrite& write : writes_) {
                if (write.state == list_.array_of[read.value] && write.update <= read.value &&
                    write.address.offset == read.address.offset)
                    number = numbers[write.value];
            }
        }
        for (LineWrite& write : writes_) write.value = numbers[write.value];
        for (int& value : next_) value = value < 0 ? value : numbers[value];
    }

    /// An array with lines is bound once, as an output, which keeps its loads and stores in order.
    Step draft() {
        Draft loose(Sweep{}, code_, list_);
        Draft bound(Sweep{}, domain_, list_.arrays);
        for (const int array : loose.step.buffers) {
            if (array >= request_.states() || !is_swept(array)) bound.read(array);
        }
        for (const LineWrite& write : writes_) {
            const auto overwrites = [&](const LineWrite& later) {
                return later.update > write.update && later.state == write.state &&
                       later.address == write.address;
            };
            if (std::ranges::none_of(writes_, overwrites))
                loose.store(write.value, write.state, write.address);
        }
        for (int k = 0; k < request_.states(); ++k) {
            const int array = is_swept(k) ? k : list_.add_array(request_.state(k));
            results_.push_back({array, k});
            bound.write(array);
            if (!is_swept(k)) loose.store(next_[k], array, dense_address(domain_));
        }
        drop_dead_statements(loose.step.kernel.body());
        bound.add_body_of(loose.step);
        return std::move(bound.step);
    }

    /// Says of each load whether it takes what the step before stored, or may be made ahead of its step.
    void link_steps(Step& step) const {
        Kernel& kernel = step.kernel;
        auto& sweep = std::get<Sweep>(kernel.schedule);
        const std::vector<Store>& stores = kernel.body().stores;
        const std::vector<Affine>& addresses = step.launch.addresses;
        for (std::size_t k = 0; k < addresses.size(); ++k)
            kernel.accesses[k].steps = addresses[k].rates[step_index] != 0;
        sweep.feeds.assign(stores.size(), -1);
        for (int load = 0; load < std::ssize(kernel.body().statements); ++load) {
            const int access = kernel.body().statements[load].access;
            if (access < 0 || kernel.accesses[access].buffer < 0) continue;
            const int array = step.buffers[kernel.accesses[access].buffer];
            bool is_written_earlier = false;
            for (std::size_t k = 0; k < stores.size() && array < request_.states(); ++k) {
                if (step.buffers[stores[k].buffer] != results_[array].buffer) continue;
                const std::int64_t rate = addresses[access].rates[step_index];
                const std::int64_t lead = addresses[stores[k].access].offset - addresses[access].offset;
                is_written_earlier |= lead * rate > 0;
                if (lead == rate) sweep.feeds[k] = load;
            }
            if (kernel.accesses[access].steps && !is_written_earlier) sweep.ahead.push_back(load);
        }
    }

    const LoopRequest& request_;
    const Graph& graph_;
    Cuts cuts_;
    TaskList list_;
    Shape domain_;
    std::vector<std::vector<int>> versions_;  ///< By state.
    FusedCode code_;
    std::vector<LineWrite> writes_;
    std::vector<int> next_;  ///< The statement for each state that has no lines.
    std::vector<Result> results_;
};

}  // namespace

Fusion fuse_sweep(const LoopRequest& request) { return SweepPlanner(request).run(); }

}  // namespace vgpu::ir
