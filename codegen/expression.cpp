#include "codegen/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <span>

namespace vgpu::codegen {
namespace {

using ir::Op;

constexpr std::size_t longest_expression = 200;

using LeafNamer = std::function<std::string(const ir::Statement&)>;

/// The text of each statement of a body.
std::vector<std::string> spell(const ir::Kernel& kernel, const ir::Kernel& part, const LeafNamer& name_leaf) {
    std::vector<std::string> texts;
    for (const ir::Statement& statement : part.body) {
        const ir::OpInfo& info = ir::info(statement.op);
        std::vector<std::string> operands;
        for (const int operand : statement.operands) {
            if (operand < 0) continue;
            const bool bracketed = !info.symbol.empty() && !ir::info(part.body[operand].op).symbol.empty();
            operands.push_back(bracketed ? "(" + texts[operand] + ")" : texts[operand]);
        }
        std::string text;
        if (operands.empty()) {
            text = name_leaf(statement);
        } else if (statement.op == Op::gather) {
            text = fmt::format("{}[{}]", buffer_name(kernel, statement.ref), operands[0]);
        } else if (info.symbol.empty()) {
            text = fmt::format("{}({})", statement.op == Op::cast ? ir::info(statement.type).name : info.name,
                               fmt::join(operands, ", "));
        } else {
            text = operands.size() == 1 ? std::string(info.symbol) + operands[0]
                                        : fmt::format("{} {} {}", operands[0], info.symbol, operands[1]);
        }
        texts.push_back(text.size() > longest_expression ? text.substr(0, longest_expression - 3) + "..."
                                                         : text);
    }
    return texts;
}

std::string_view combination_name(Op combine) {
    switch (combine) {
        case Op::add: return "sum";
        case Op::multiply: return "prod";
        case Op::maximum: return "max";
        default: return "min";
    }
}

std::vector<std::string> stencil_lines(const ir::Kernel& kernel) {
    std::vector<std::string> lines;
    int plane = kernel.stencil->given_planes();
    for (const ir::Stage& stage : kernel.stencil->stages) {
        const auto name_leaf = [&](const ir::Statement& leaf) {
            return leaf.op == Op::load ? tap_name(kernel, stage, leaf.ref) : leaf_name(kernel, leaf);
        };
        const std::string value = spell(kernel, stage.body, name_leaf).back();
        lines.push_back(stage.base < 0 ? fmt::format("p{} = {}", plane, value)
                                       : fmt::format("p{} = where(in_box{}, {}, p{})", plane, stage.box,
                                                     value, stage.base));
        ++plane;
    }
    for (int state = 0; state < std::ssize(kernel.stores); ++state)
        lines.push_back(fmt::format("the next p{} = p{}", state, kernel.stores[state].value));
    return lines;
}

void add_store_lines(const ir::Kernel& kernel, const ir::Kernel& part, std::vector<std::string>& lines) {
    using enum ir::KernelKind;
    const auto texts =
        spell(kernel, part, [&](const ir::Statement& leaf) { return leaf_name(kernel, leaf); });
    for (const ir::Store& store : part.stores) {
        const std::string name = buffer_name(kernel, store.buffer);
        const std::string& value = texts[store.value];
        if (part.kind == scatter) {
            lines.push_back(fmt::format("{}[{}] {} {}", name, texts[store.position],
                                        store.combine == Op::add ? "+=" : "=", value));
        } else if (part.kind == reduce || part.kind == scan) {
            lines.push_back(fmt::format("{} = {}{}({})", name, part.kind == scan ? "cum" : "",
                                        combination_name(store.combine), value));
        } else {
            lines.push_back(fmt::format("{} = {}{}", name, value,
                                        store.feeds < 0 ? "" : ", the next " + texts[store.feeds]));
        }
    }
}

}  // namespace

std::string buffer_name(const ir::Kernel& kernel, int buffer) {
    constexpr std::string_view letters = "abcdefgh";
    if (buffer < kernel.input_count)
        return buffer < std::ssize(letters) ? std::string(1, letters[buffer])
                                            : fmt::format("input{}", buffer);
    return std::ssize(kernel.buffers) == kernel.input_count + 1
               ? "result"
               : fmt::format("result{}", buffer - kernel.input_count);
}

std::string leaf_name(const ir::Kernel& kernel, const ir::Statement& leaf) {
    switch (leaf.op) {
        case Op::scalar: return fmt::format("s{}", leaf.ref);
        case Op::inside: return fmt::format("in_box{}", leaf.ref);
        case Op::state:
            return kernel.kind == ir::KernelKind::matmul ? "product"
                                                         : "term_of_" + buffer_name(kernel, leaf.ref);
        case Op::iota: return fmt::format("iota{}", leaf.ref);
        default: break;
    }
    const int buffer = kernel.accesses[leaf.ref].buffer;
    const std::string name = buffer_name(kernel, buffer);
    if (std::ranges::count(kernel.accesses, buffer, &ir::Access::buffer) == 1) return name;
    return fmt::format(
        "{}_{}", name,
        std::ranges::count(std::span(kernel.accesses).first(leaf.ref), buffer, &ir::Access::buffer));
}

std::string tap_name(const ir::Kernel& kernel, const ir::Stage& stage, int tap) {
    // Compass letters, and one for each cell of distance: p0_nw is the north-west neighbour.
    constexpr std::array<std::string_view, ir::max_grid_rank> directions{"du", "ns", "we"};
    const auto& [plane, shift] = stage.taps[tap];
    std::string way;
    for (int d = 0; d < kernel.rank; ++d)
        way.append(std::abs(shift[d]), directions[d + ir::max_grid_rank - kernel.rank][shift[d] > 0 ? 1 : 0]);
    return fmt::format("p{}{}{}", plane, way.empty() ? "" : "_", way);
}

std::vector<std::string> expressions_of(const ir::Kernel& kernel) {
    using enum ir::KernelKind;
    if (kernel.kind == stencil) return stencil_lines(kernel);
    if (kernel.kind == sort || kernel.kind == merge) return {"result = argsort(a)"};

    std::vector<std::string> lines;
    if (kernel.kind == matmul)
        lines.push_back(fmt::format("{} = a @ {}", kernel.phases.empty() ? "result" : "product",
                                    buffer_name(kernel, kernel.accesses[1].buffer)));
    for (const ir::Kernel* part : ir::bodies_of(kernel)) add_store_lines(kernel, *part, lines);
    return lines;
}

}  // namespace vgpu::codegen
