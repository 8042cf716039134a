#include "ir/loops/stages.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/loops/taps.hpp"
#include "ir/plan/task_list.hpp"

namespace vgpu::ir {
namespace {

constexpr int most_stages = 32;
constexpr std::int64_t widest_thin_box = 8;

/// A stage in terms of the graph's values.
struct Sketch {
    int value = 0;
    FusedCode code;
    int result = 0;  ///< A statement.
    Box box;
    int base = -1;
};

class StageFinder {
public:
    StageFinder(const LoopRequest& request, Stencil& stencil, const Shape& grid)
        : request_(request),
          graph_(request.graph),
          stencil_(stencil),
          grid_(grid),
          list_(graph_),
          draft_(Stencil{}, grid, list_.arrays),
          plane_of_(graph_.values.size(), -1) {}

    Fusion run() {
        if (!choose_planes()) return {.remark = too_long};
        for (int id = 0; id < graph_.size(); ++id) {
            if (cuts_[id] != Cut::none && graph_[id].op != Op::input) sketches_.push_back(sketch(id));
        }
        add_given_planes();
        for (const Sketch& stage : sketches_) {
            if (!add_stage(stage)) return {.remark = "a cell needs more than its near neighbours"};
        }
        for (int k = 0; k < request_.states(); ++k) {
            const Value& state = request_.state(k);
            const int buffer = draft_.write(list_.add_array(state));
            stencil_.states.push_back(
                {plane_of_[graph_.outputs[k].value], draft_.access(buffer, dense_address(state.shape))});
        }
        measure_reach();
        return {std::move(draft_.step)};
    }

private:
    bool fits_grid(int id) const {
        const Shape& shape = graph_[id].shape;
        return shape.size() == grid_.size() && std::ranges::equal(shape, grid_, std::less_equal());
    }

    /// Planes are the assignments and their bases, the next states, and what is too dear to compute twice.
    bool choose_planes() {
        cuts_ = choose_cuts(graph_);
        for (int id = 0; id < graph_.size(); ++id) {
            const Value& value = graph_[id];
            if (value.op == Op::input) continue;
            const bool assigns = value.op == Op::update && fits_grid(id);
            if (cuts_[id] != Cut::requested && (cuts_[id] != Cut::recomputation || !fits_grid(id)))
                cuts_[id] = Cut::none;
            if (assigns) cuts_[id] = Cut::patch;
            if (assigns && cuts_[value.operands[0]] == Cut::none) cuts_[value.operands[0]] = Cut::patched;
        }

        const auto planes =
            std::ranges::count_if(cuts_, [](Cut cut) { return cut != Cut::none && cut != Cut::given; });
        return planes <= most_stages && needs_no_more_cuts(graph_, cuts_, request_.limits);
    }

    Sketch sketch(int id) const {
        const Value& value = graph_[id];
        const Index index = Index::identity(value.shape);
        BodyBuilder builder(graph_, cuts_, value.shape);
        if (cuts_[id] != Cut::patch) {
            const int result = builder.compute(id, index);
            return {id, builder.code(), result, whole_box(value.shape)};
        }
        const int result = builder.use(value.operands[1], operand_index(graph_, value, 1, index));
        return {id, builder.code(), result, region_of(graph_, value, index, value.shape), value.operands[0]};
    }

    bool is_constant(int id) const {
        return id < 0 || (graph_[id].op == Op::input && !request_.is_state(id));
    }

    /// The given plane for an array, or an iota if it is -1, at an address.
    int given_plane(int array, DType type, const Affine& address) {
        const int buffer = array < 0 ? -1 : draft_.read(array);
        for (int k = 0; k < std::ssize(stencil_.planes) && k < std::ssize(draft_.step.kernel.accesses); ++k) {
            if (draft_.step.kernel.accesses[k].buffer == buffer &&
                draft_.step.launch.addresses[k] == address && stencil_.planes[k] == type)
                return k;
        }
        stencil_.planes.push_back(type);
        return draft_.access(buffer, address);
    }

    int constant_plane(const Statement& statement, const Read& read) {
        return given_plane(read.value < 0 ? -1 : graph_[read.value].slot, statement.type, read.address);
    }

    void add_whole_input(int id) {
        if (id >= 0 && graph_[id].op == Op::input)
            plane_of_[id] = given_plane(graph_[id].slot, graph_[id].type, dense_address(graph_[id].shape));
    }

    void add_given_planes() {
        for (int id = 0; id < graph_.size(); ++id) {
            if (!request_.is_state(id)) continue;
            add_whole_input(id);
            draft_.step.launch.boxes.push_back(whole_box(graph_[id].shape));
        }
        for (const Output& output : graph_.outputs) add_whole_input(output.value);
        for (const Sketch& stage : sketches_) {
            add_whole_input(stage.base);
            for (const Statement& statement : stage.code.statements) {
                if (is_read(statement) && is_constant(stage.code.reads[statement.access].value))
                    constant_plane(statement, stage.code.reads[statement.access]);
            }
        }
    }

    static bool is_read(const Statement& statement) {
        return statement.op == Op::load || statement.op == Op::iota;
    }

    int add_box(const Box& box) { return intern(draft_.step.launch.boxes, box); }

    bool add_stage(const Sketch& sketch) {
        Stage stage{.box = add_box(sketch.box), .base = sketch.base < 0 ? -1 : plane_of_[sketch.base]};
        for (int d = 0; d < rank_of(grid_); ++d) {
            stage.thin |= stage.base >= 0 && sketch.box.high[d] - sketch.box.low[d] <= widest_thin_box &&
                          grid_[d] > 4 * widest_thin_box;
        }
        const FusedCode& code = sketch.code;
        const std::vector<Box> needed = where_needed(code, sketch.result, sketch.box);
        std::vector<Statement> statements = code.statements;
        for (std::size_t k = 0; k < statements.size(); ++k) {
            Statement& statement = statements[k];
            if (statement.op == Op::scalar)
                statement.argument = intern(draft_.step.scalars, code.scalars[statement.argument]);
            if (!is_read(statement)) continue;
            const Read& read = code.reads[statement.access];
            Tap tap{is_constant(read.value) ? constant_plane(statement, read) : plane_of_[read.value]};
            if (!is_constant(read.value) &&
                !find_shift(read.index, needed[k], grid_, tap.shift, stencil_.wraps))
                return false;
            statement = {.op = Op::tap, .type = statement.type, .tap = intern(stage.taps, tap)};
        }
        Body& body = draft_.step.kernel.bodies.emplace_back(without_redundancy(statements, sketch.result));
        for (Statement& statement : body.statements) {
            if (statement.op == Op::inside) statement.box = add_box(code.boxes[statement.box]);
        }
        plane_of_[sketch.value] = static_cast<int>(stencil_.planes.size());
        stencil_.planes.push_back(graph_[sketch.value].type);
        stencil_.stages.push_back(std::move(stage));
        return true;
    }

    void measure_reach() {
        for (int d = 0; d < rank_of(grid_); ++d) {
            for (const int direction : {-1, 1}) {
                std::vector<int> reach(stencil_.given_planes());
                for (const Stage& stage : stencil_.stages) {
                    int farthest = stage.base < 0 ? 0 : reach[stage.base];
                    for (const Tap& tap : stage.taps)
                        farthest = std::max(farthest, reach[tap.plane] + direction * tap.shift[d]);
                    reach.push_back(farthest);
                }
                for (const StencilState& state : stencil_.states)
                    stencil_.reach[d] = std::max(stencil_.reach[d], reach[state.next]);
            }
        }
    }

    const LoopRequest& request_;
    const Graph& graph_;
    Stencil& stencil_;
    Shape grid_;
    TaskList list_;
    Draft draft_;
    Cuts cuts_;
    std::vector<Sketch> sketches_;
    std::vector<int> plane_of_;
};

}  // namespace

Fusion find_stages(const LoopRequest& request, Stencil& stencil) {
    // This comes first, since the check of such an index is one more state, which the user never sees.
    if (std::ranges::any_of(request.graph.values,
                            [](const Value& value) { return value.op == Op::gather || value.motion.any(); }))
        return {.remark = "the body reads an array at a computed index, such as the step number"};
    Shape grid = request.state(0).shape;
    for (int k = 0; k < request.states(); ++k) {
        const Value& state = request.state(k);
        if (state.shape.empty() || rank_of(state.shape) > max_grid_rank) {
            return {.remark = fmt::format("a state of shape {} is no grid of 1 to {} dimensions",
                                          to_string(state.shape), max_grid_rank)};
        }
        if (state.shape.size() != grid.size()) {
            return {.remark = fmt::format("the states of shapes {} and {} differ in their number of axes",
                                          to_string(request.state(0).shape), to_string(state.shape))};
        }
        if (bytes_of(state.type) < 4) return {.remark = "a state's elements are narrower than 32 bits"};
        for (int d = 0; d < rank_of(grid); ++d) grid[d] = std::max(grid[d], state.shape[d]);
    }
    return StageFinder(request, stencil, grid).run();
}

}  // namespace vgpu::ir
