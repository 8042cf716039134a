#include "ir/grids/stages.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "ir/base/intern.hpp"

namespace vgpu::ir {
namespace {

constexpr int cheap_formula_cost = 8;

/// The members of each stage, in the order in which the stages must run.
using Stages = std::map<std::pair<int, int>, std::vector<int>>;

class Stager {
public:
    Stager(const GridProgram& program, const std::vector<Stored>& arrays, Borders borders)
        : program_(program),
          borders_(borders),
          cells_(program.cells),
          facts_(cells_.size()),
          draft_(Stencil{}, program.grid, arrays) {
        stencil_.wraps = program.wraps;
        stencil_.margin = program.margin;
    }

    Step run() && {
        measure_formulas();
        mark_roots();
        measure_depths();
        add_given_planes();
        add_stage(stencil_.uniform_stage, find_uniform_members(), true);
        for (const auto& [order, members] : find_stages()) {
            add_stage(stencil_.stages.emplace_back(Stage{.round = deepest_ + order.first}), members, false);
        }
        add_last_stage();
        stencil_.edge_bodies = static_cast<int>(draft_.step.kernel.bodies.size());
        draft_.step.kernel.schedule = std::move(stencil_);
        return std::move(draft_.step);
    }

private:
    struct Facts {
        int depth = -1;   ///< The most taps between it and the end of the step. -1 if nothing needs it.
        int parent = -1;  ///< Leads to the first expression of its stage.
        int formula_cost = 0;
        bool needs_plane = false;
        bool needs_uniform_plane = false;
        int plane = -1;
        int uniform_plane = -1;
    };

    const Statement& at(int number) const { return cells_.statements[number]; }
    bool is_live(int number) const { return facts_[number].depth >= 0; }
    /// Such as a test of a coordinate's parity. Each stage computes it anew, which costs less than a plane.
    bool is_formula(int number) const {
        return cells_.varies(number) && !at(number).is_leaf() &&
               facts_[number].formula_cost <= cheap_formula_cost;
    }
    /// Whether it belongs to one stage.
    bool is_computed(int number) const {
        return cells_.varies(number) && !at(number).is_leaf() && at(number).op != Op::tap &&
               !is_formula(number);
    }

    void measure_formulas() {
        for (int number = 0; number < cells_.size(); ++number) {
            if (!cells_.varies(number)) continue;
            const Op op = at(number).op;
            int cost = op == Op::iota || is_elementwise(op) ? info(op).cost : cheap_formula_cost + 1;
            for (const int operand : at(number).operands)
                cost += operand < 0 ? 0 : facts_[operand].formula_cost;
            facts_[number].formula_cost = std::min(cost, cheap_formula_cost + 1);
        }
    }

    void need(int number, int depth) { facts_[number].depth = std::max(facts_[number].depth, depth); }

    void mark_root(int number) {
        need(number, at(number).op == Op::tap ? 0 : 1);
        facts_[number].needs_plane = at(number).op != Op::tap;
    }

    void mark_roots() {
        for (const GridProgram::Output& output : program_.outputs) {
            if (!output.is_uniform) mark_root(output.expression);
            need(output.expression, 0);
            facts_[output.expression].needs_uniform_plane |= output.is_uniform;
        }
        for (const GridProgram::Observed& observed : program_.observed) {
            mark_root(observed.expression);
            if (observed.positions >= 0) mark_root(observed.positions);
        }
    }

    /// Each expression is computed as late as it can be.
    void measure_depths() {
        for (int number = cells_.size() - 1; number >= 0; --number) {
            const bool taps = at(number).op == Op::tap;
            for (const int operand : at(number).operands) {
                if (operand < 0 || !is_live(number)) continue;
                need(operand, facts_[number].depth + int{taps});
                facts_[operand].needs_plane |= taps;
            }
            deepest_ = std::max(deepest_, facts_[number].depth);
        }
    }

    int add_plane(int number, bool is_uniform) {
        stencil_.planes.push_back({at(number).type, is_uniform});
        return static_cast<int>(stencil_.planes.size()) - 1;
    }

    void add_given_planes() {
        for (int number = 0; number < cells_.size(); ++number) {
            if (!is_live(number) || !cells_.is_plane(number)) continue;
            const CellRead& read = cells_.reads[at(number).access];
            draft_.access(draft_.read(read.array), read.address);
            const bool is_uniform = !cells_.varies(number);
            (is_uniform ? facts_[number].uniform_plane : facts_[number].plane) =
                add_plane(number, is_uniform);
            given_.push_back(number);
        }
        stencil_.given_planes = static_cast<int>(given_.size());
    }

    std::vector<int> find_uniform_members() {
        std::vector<int> members;
        for (int number = 0; number < cells_.size(); ++number) {
            if (!is_live(number)) continue;
            const auto offer = [&](int uniform) {
                facts_[uniform].needs_uniform_plane |=
                    !cells_.varies(uniform) && at(uniform).op != Op::scalar;
            };
            if (facts_[number].needs_plane) offer(number);
            for (const int operand : at(number).operands) {
                if (operand >= 0 && cells_.varies(number)) offer(operand);
            }
            if (!cells_.varies(number) && !cells_.is_plane(number)) members.push_back(number);
        }
        return members;
    }

    int first_of_stage(int number) const {
        while (facts_[number].parent >= 0) number = facts_[number].parent;
        return number;
    }

    /// Calls `visit(user, operand)` for the live pairs that are both computed.
    void for_each_link(const auto& visit) const {
        for (int number = 0; number < cells_.size(); ++number) {
            for (const int operand : at(number).operands) {
                if (operand >= 0 && is_live(number) && is_computed(number) && is_computed(operand))
                    visit(number, operand);
            }
        }
    }

    void join_stages() {
        for_each_link([&](int number, int operand) {
            const int a = first_of_stage(number);
            const int b = first_of_stage(operand);
            if (a != b && facts_[operand].depth == facts_[number].depth)
                facts_[std::max(a, b)].parent = std::min(a, b);
        });
    }

    /// A stage that makes fewer planes than it alone takes from earlier stages joins the latest of those, if
    /// its taps allow. So the population at rest of lattice Boltzmann is computed with the others.
    void advance_stages() {
        std::map<int, std::set<int>> takers;  // The stages that take an expression from another.
        std::map<int, std::vector<int>> members;
        for_each_link([&](int number, int operand) {
            if (facts_[operand].depth != facts_[number].depth) takers[operand].insert(first_of_stage(number));
        });
        for (int number = 0; number < cells_.size(); ++number) {
            if (is_live(number) && is_computed(number)) members[first_of_stage(number)].push_back(number);
        }
        for (const auto& [first, stage] : members) {
            std::set<int> freed;
            int depth = deepest_;
            for (const int number : stage) {
                for (const int operand : at(number).operands) {
                    if (operand >= 0 && at(operand).op == Op::tap)
                        depth = std::min(depth, facts_[at(operand).operands[0]].depth - 1);
                    if (operand < 0 || !is_computed(operand) || first_of_stage(operand) == first) continue;
                    depth = std::min(depth, facts_[operand].depth);
                    if (!facts_[operand].needs_plane && takers[operand].size() == 1) freed.insert(operand);
                }
            }
            const auto made = std::ranges::count_if(
                stage, [&](int number) { return facts_[number].needs_plane || !takers[number].empty(); });
            if (std::ranges::count(freed, depth, [&](int number) { return facts_[number].depth; }) <= made)
                continue;
            for (const int number : stage) facts_[number].depth = depth;
        }
    }

    Stages find_stages() {
        join_stages();
        advance_stages();
        join_stages();
        for_each_link([&](int number, int operand) {
            facts_[operand].needs_plane |= facts_[operand].depth != facts_[number].depth;
        });
        Stages stages;
        for (int number = 0; number < cells_.size(); ++number) {
            const Facts& facts = facts_[number];
            if (is_live(number) && (is_computed(number) || (facts.needs_plane && facts.plane < 0)))
                stages[{-facts.depth, first_of_stage(number)}].push_back(number);
        }
        if (borders_ == Borders::joined) join_borders(stages);
        return stages;
    }

    /// Joins the stages of one round that do nothing but choose by the same boxes.
    void join_borders(Stages& stages) const {
        std::map<std::pair<int, std::set<int>>, std::vector<int>*> first_alike;
        for (auto& [order, members] : stages) {
            std::set<int> boxes;
            for (const int number : members)
                boxes.insert(at(number).op == Op::where ? at(at(number).operands[0]).box : -1);
            if (boxes.contains(-1)) continue;
            const auto [first, is_new] = first_alike.try_emplace({order.first, boxes}, &members);
            if (is_new) continue;
            first->second->insert(first->second->end(), members.begin(), members.end());
            members.clear();
        }
        std::erase_if(stages, [](const auto& stage) { return stage.second.empty(); });
    }

    /// The tap that gives an expression which has a plane, or is a tap.
    int tap_for(int number) {
        if (at(number).op == Op::tap)
            return intern(stencil_.taps,
                          {facts_[at(number).operands[0]].plane, cells_.shifts[at(number).tap]});
        return intern(stencil_.taps, {facts_[number].plane});
    }

    /// Restates an expression, apart from its operands, in the kernel's terms.
    Statement own_statement(int number) {
        Statement statement = at(number);
        if (statement.argument >= 0)
            statement.argument = intern(draft_.step.scalars, cells_.scalars[statement.argument]);
        if (statement.box >= 0) statement.box = add_box(cells_.boxes[statement.box]);
        if (statement.buffer >= 0) statement.buffer = draft_.read(statement.buffer);
        if (statement.access >= 0) {
            const CellRead& read = cells_.reads[statement.access];
            statement.access =
                draft_.shared_access(read.array < 0 ? -1 : draft_.read(read.array), read.address);
        }
        return statement;
    }

    /// How a stage gets an expression that it does not compute.
    Statement leaf_for(int number, Stage& stage) {
        const int uniform_plane = at(number).op == Op::scalar ? -1 : facts_[number].uniform_plane;
        if (uniform_plane < 0 && at(number).is_leaf() && !cells_.is_plane(number))
            return own_statement(number);
        const int tap = uniform_plane >= 0 ? intern(stencil_.taps, {uniform_plane}) : tap_for(number);
        intern(stage.taps, tap);
        return {.op = Op::tap, .type = at(number).type, .tap = tap};
    }

    void add_stage(Stage& stage, const std::vector<int>& members, bool is_uniform) {
        Body body;
        std::map<int, int> local;
        const std::function<int(int, bool)> add = [&](int number, bool is_member) {
            if (local.contains(number)) return local[number];
            Statement statement = (is_member && (is_uniform || is_computed(number))) || is_formula(number)
                                      ? own_statement(number)
                                      : leaf_for(number, stage);
            for (int& operand : statement.operands) {
                if (operand >= 0) operand = add(operand, false);
            }
            body.statements.push_back(statement);
            return local[number] = static_cast<int>(body.statements.size()) - 1;
        };
        for (const int number : members) {
            Facts& facts = facts_[number];
            if (at(number).is_leaf() && is_uniform && !facts.needs_uniform_plane) continue;
            const int value = add(number, true);
            if (!(is_uniform ? facts.needs_uniform_plane : facts.needs_plane)) continue;
            body.stores.push_back({.value = value});
            stage.planes.push_back((is_uniform ? facts.uniform_plane : facts.plane) =
                                       add_plane(number, is_uniform));
        }
        if (body.stores.empty()) return;
        stage.body = static_cast<int>(draft_.step.kernel.bodies.size());
        draft_.step.kernel.bodies.push_back(std::move(body));
    }

    int add_box(const Box& box) { return intern(draft_.step.launch.boxes, box); }

    int output_buffer(int array) {
        const std::vector<int>& buffers = draft_.step.buffers;
        const auto known = std::find(buffers.begin() + draft_.step.kernel.input_count, buffers.end(), array);
        return known != buffers.end() ? static_cast<int>(known - buffers.begin()) : draft_.write(array);
    }

    void add_last_stage() {
        Stage last{.round = deepest_};
        const auto collect = [&](int number) {
            const int place = intern(last.taps, tap_for(number));
            if (place == std::ssize(last.planes)) last.planes.push_back(add_plane(number, false));
            return last.planes[place];
        };
        for (const GridProgram::Output& output : program_.outputs) {
            stencil_.outputs.push_back(
                {output.is_uniform ? facts_[output.expression].uniform_plane : collect(output.expression),
                 draft_.access(output_buffer(output.array), output.address), add_box(output.box)});
        }
        for (const auto& [expression, positions, combine, array, box] : program_.observed) {
            stencil_.observations.push_back({collect(expression), positions < 0 ? -1 : collect(positions),
                                             combine, output_buffer(array), add_box(box)});
        }
        for (const int number : program_.repeats ? given_ : std::vector<int>()) {
            const auto output = program_.next.find(number);
            stencil_.next.push_back(output != program_.next.end() ? stencil_.outputs[output->second].plane
                                                                  : collect(number));
        }
        stencil_.stages.push_back(std::move(last));
    }

    const GridProgram& program_;
    Borders borders_;
    const Cells& cells_;
    std::vector<Facts> facts_;
    std::vector<int> given_;
    int deepest_ = 0;
    Draft draft_;
    Stencil stencil_;
};

}  // namespace

Step divide_into_stages(const GridProgram& program, const std::vector<Stored>& arrays, Borders borders) {
    return Stager(program, arrays, borders).run();
}

}  // namespace vgpu::ir
