#include "frontend/array/primitives.hpp"
#include "frontend/loops/body.hpp"
#include "ir/base/errors.hpp"
#include "ir/graph/custom.hpp"

namespace vgpu::frontend {
namespace {

class Unroller {
public:
    std::vector<Array> run(const TracedBody& body, std::int64_t steps, std::vector<Array> state) {
        std::vector<ir::Node*> order =
            nodes_behind(body.next, [&](const ir::Node& node) { return body.has(node); });
        std::erase_if(order, [&](const ir::Node* node) {
            return node->open_loop != body.number() || node->operation.op == Op::state;
        });
        for (std::int64_t step = 0; step < steps; ++step) {
            copies_.replace(node_of(body.step), primitive::constant(step, int32, {}, place_of(body.step)));
            for (std::size_t k = 0; k < state.size(); ++k) copies_.replace(node_of(body.state[k]), state[k]);
            for (const ir::Node* node : order) copy(*node);
            for (std::size_t k = 0; k < state.size(); ++k)
                state[k] = array_of(copies_.of(node_of(body.next[k])));
        }
        return state;
    }

private:
    void copy(const ir::Node& node) {
        const ir::Operation& operation = node.operation;
        if (operation.custom) {
            fail("iterate: the custom kernel {} cannot be in a loop that a gradient passes through",
                 operation.custom->name);
        }
        if (operation.op == Op::loop) {
            unroll_inner(node);
        } else if (operation.op == Op::result) {
            copies_.replace(node, results_.at(node.operands().front().get())[operation.result]);
        } else {
            copies_.copy(node, node.operands());
        }
    }

    /// An inner loop's state may come to depend on a parameter only in the outer one's second step.
    void unroll_inner(const ir::Node& loop) {
        const TracedBody body = TracedBody::of(loop);
        std::vector<Array> initial;
        for (ir::Node* start : copies_.of(loop.operands().first(body.state.size())))
            initial.push_back(array_of(*start));
        results_[&loop] = run(body, loop.operation.runs, std::move(initial));
    }

    Copies copies_;
    std::unordered_map<const ir::Node*, std::vector<Array>> results_;  ///< Of each inner loop.
};

}  // namespace

std::vector<Array> unrolled(const TracedBody& body, std::int64_t steps, std::vector<Array> state) {
    return Unroller().run(body, steps, std::move(state));
}

}  // namespace vgpu::frontend
