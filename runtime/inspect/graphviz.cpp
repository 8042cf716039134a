#include <fmt/format.h>

#include "codegen/text/expression.hpp"
#include "runtime/execute/evaluation.hpp"
#include "runtime/inspect/names.hpp"
#include "runtime/inspect/show.hpp"

namespace vgpu::runtime {
namespace {

/// Keeps Graphviz from reading escapes and entities in a label.
std::string escaped(std::string_view label) {
    std::string text;
    for (const char c : label) {
        switch (c) {
            case '\n': text += "\\n"; break;
            case '"': text += "\\\""; break;
            case '\\': text += "\\\\"; break;
            case '&': text += "&amp;"; break;
            default: text += c;
        }
    }
    return text;
}

std::string under_name(std::string_view name, const std::string& label) {
    return name.empty() ? label : codegen::printable(name) + '\n' + label;
}

bool writes_a_part(const ir::Step& step, int buffer) {
    if (step.kernel.is<ir::UserCode>() || step.kernel.is<ir::Scatter>()) return true;
    return (step.kernel.is<ir::Map>() || step.kernel.is<ir::TiledMap>()) &&
           ir::point_count(step.launch) < step.launch.buffer_sizes[buffer];
}

/// Draws the operations of each kernel in a cluster, and the arrays that pass between kernels as boxes.
class Drawing {
public:
    explicit Drawing(const ir::Plan& plan) {
        Arrays arrays(plan.buffer_bytes.size(), none);
        draw_steps(plan, arrays);
    }

    std::string text() const { return nodes_ + edges_; }

private:
    /// The box that stands for what each buffer of a plan holds now.
    using Arrays = std::vector<int>;
    static constexpr int none = -1;

    int add_node(std::string_view label, std::string_view shape) {
        nodes_ += fmt::format("{}n{} [label=\"{}\", shape={}];\n", indent_, count_, escaped(label), shape);
        return count_++;
    }

    void add_edge(int from, int to) { edges_ += fmt::format("  n{} -> n{};\n", from, to); }

    int add_array(const ir::Step& step, int buffer) {
        const std::string size = fmt::format("{} x {}", step.launch.buffer_sizes[buffer],
                                             ir::info(step.kernel.buffers[buffer]).name);
        return add_node(under_name(codegen::given_name(step.kernel, buffer), size), "box");
    }

    void open_cluster(std::string_view label) {
        nodes_ += fmt::format("{0}subgraph cluster{1} {{\n{0}  label=\"{2}\";\n", indent_, count_++, label);
        indent_ += "  ";
    }

    void close_cluster() {
        indent_.resize(indent_.size() - 2);
        nodes_ += indent_ + "}\n";
    }

    void draw_steps(const ir::Plan& plan, Arrays& arrays) {
        for (const ir::Step& step : plan.steps)
            step.loop ? draw_loop(step, arrays) : draw_kernel(step, arrays);
    }

    void draw_loop(const ir::Step& step, Arrays& arrays) {
        const ir::Loop& loop = *step.loop;
        Arrays inner(loop.body.buffer_bytes.size(), none);
        for (std::size_t k = 0; k < step.buffers.size(); ++k) inner[k] = arrays[step.buffers[k]];
        open_cluster(fmt::format("a loop of {} steps", loop.steps));
        draw_steps(loop.body, inner);
        close_cluster();
        for (std::size_t k = 0; k < step.buffers.size(); ++k)
            arrays[step.buffers[k]] = inner[loop.handover[k]];
    }

    void draw_kernel(const ir::Step& step, Arrays& arrays) {
        const ir::Kernel& kernel = step.kernel;
        const auto held_in = [&](int buffer) {
            int& array = arrays[step.buffers[buffer]];
            if (array == none) array = add_array(step, buffer);
            return array;
        };
        Arrays inputs;
        for (int buffer = 0; buffer < kernel.input_count; ++buffer) inputs.push_back(held_in(buffer));
        Arrays outputs(kernel.buffers.size(), none);
        for (int buffer = kernel.input_count; buffer < std::ssize(outputs); ++buffer) {
            outputs[buffer] = add_array(step, buffer);
            if (writes_a_part(step, buffer)) add_edge(held_in(buffer), outputs[buffer]);
            arrays[step.buffers[buffer]] = outputs[buffer];
        }
        open_cluster(codegen::heading_of(kernel, step.launch));
        kernel.bodies.size() != 1 || kernel.is<ir::Stencil>() || kernel.is<ir::Matmul>()
            ? draw_as_one(kernel, inputs, outputs)
            : draw_body(kernel, inputs, outputs);
        close_cluster();
    }

    void draw_as_one(const ir::Kernel& kernel, const Arrays& inputs, const Arrays& outputs) {
        const int node =
            add_node(fmt::format("{}", fmt::join(codegen::expressions_of(kernel), "\n")), "plain");
        for (const int input : inputs) add_edge(input, node);
        for (const int output : outputs) {
            if (output != none) add_edge(node, output);
        }
    }

    void draw_body(const ir::Kernel& kernel, const Arrays& inputs, const Arrays& outputs) {
        std::vector<int> values;
        for (const ir::Statement& statement : kernel.body().statements) {
            const std::string name(ir::info(statement.op).name);
            const int node =
                add_node(under_name(statement.name,
                                    statement.is_leaf() ? codegen::leaf_label(kernel, statement) : name),
                         "ellipse");
            if (statement.op == ir::Op::load)
                add_edge(inputs[kernel.accesses[statement.access].buffer], node);
            if (statement.op == ir::Op::gather) add_edge(inputs[statement.buffer], node);
            for (const int operand : statement.operands) {
                if (operand >= 0) add_edge(values[operand], node);
            }
            values.push_back(node);
        }
        for (const ir::Store& store : kernel.body().stores) {
            add_edge(values[store.value], outputs[store.buffer]);
            if (store.position >= 0) add_edge(values[store.position], outputs[store.buffer]);
        }
    }

    std::string nodes_;
    std::string edges_;  ///< Kept outside the clusters, where an edge would pull its ends in.
    std::string indent_ = "  ";
    int count_ = 0;
};

}  // namespace

std::string show_graph(const Origin& origin) {
    return fmt::format("digraph vgpu {{\n{}}}\n",
                       origin.evaluation ? Drawing(named_plan(origin)).text() : "");
}

}  // namespace vgpu::runtime
