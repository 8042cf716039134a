#include "codegen/text/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <span>

#include "ir/graph/custom.hpp"

namespace vgpu::codegen {
namespace {

using ir::Op;

constexpr std::size_t longest_expression = 200;
constexpr std::size_t longest_name = 48;

using LeafNamer = std::function<std::string(const ir::Statement&)>;

/// Whatever the locale.
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_alphanumeric(char c) { return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// Names a leaf after `name_of_buffer`, if it has a buffer.
std::string name_leaf_with(std::string (*name_of_buffer)(const ir::Kernel&, int), const ir::Kernel& kernel,
                           const ir::Statement& leaf) {
    switch (leaf.op) {
        case Op::scalar: return fmt::format("s{}", leaf.ref);
        case Op::inside: return fmt::format("in_box{}", leaf.ref);
        case Op::term:
            return kernel.kind == ir::KernelKind::matmul ? "product"
                                                         : "term_of_" + name_of_buffer(kernel, leaf.ref);
        case Op::iota: return fmt::format("iota{}", leaf.ref);
        default: break;
    }
    const int buffer = kernel.accesses[leaf.ref].buffer;
    std::string name = name_of_buffer(kernel, buffer);
    if (std::ranges::count(kernel.accesses, buffer, &ir::Access::buffer) == 1) return name;
    return fmt::format(
        "{}_{}", name,
        std::ranges::count(std::span(kernel.accesses).first(leaf.ref), buffer, &ir::Access::buffer));
}

/// The text of each statement of a body. One that has a name gets a line, and its name is then its text.
std::vector<std::string> spell(const ir::Kernel& kernel, const ir::Kernel& part, const LeafNamer& name_leaf,
                               std::vector<std::string>& lines) {
    std::vector<std::string> texts;
    for (const ir::Statement& statement : part.body) {
        const ir::OpInfo& info = ir::info(statement.op);
        std::vector<std::string> operands;
        for (const int operand : statement.operands) {
            if (operand < 0) continue;
            const ir::Statement& source = part.body[operand];
            const bool bracketed =
                !info.symbol.empty() && !ir::info(source.op).symbol.empty() && source.name.empty();
            operands.push_back(bracketed ? "(" + texts[operand] + ")" : texts[operand]);
        }
        std::string text;
        if (operands.empty()) {
            text = name_leaf(statement);
        } else if (statement.op == Op::gather) {
            text = fmt::format("{}[{}]", buffer_label(kernel, statement.ref), operands[0]);
        } else if (info.symbol.empty()) {
            text = fmt::format("{}({})", statement.op == Op::cast ? ir::info(statement.type).name : info.name,
                               fmt::join(operands, ", "));
        } else {
            text = operands.size() == 1 ? std::string(info.symbol) + operands[0]
                                        : fmt::format("{} {} {}", operands[0], info.symbol, operands[1]);
        }
        text = shortened(std::move(text), longest_expression);
        texts.push_back(statement.name.empty() ? text : printable(statement.name));
        if (texts.back() == text) continue;
        std::string line = fmt::format("{} = {}", texts.back(), text);
        if (std::ranges::find(lines, line) == lines.end()) lines.push_back(std::move(line));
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
    int plane = 0;
    for (; plane < kernel.stencil->given_planes(); ++plane) {
        const int buffer = kernel.accesses[plane].buffer;
        if (buffer >= 0 && !given_name(kernel, buffer).empty())
            lines.push_back(fmt::format("p{} = {}", plane, buffer_label(kernel, buffer)));
    }
    for (const ir::Stage& stage : kernel.stencil->stages) {
        const auto name_leaf = [&](const ir::Statement& leaf) {
            return leaf.op == Op::load ? tap_name(kernel, stage, leaf.ref) : leaf_label(kernel, leaf);
        };
        const std::string value = spell(kernel, stage.body, name_leaf, lines).back();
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
    const auto texts = spell(
        kernel, part, [&](const ir::Statement& leaf) { return leaf_label(kernel, leaf); }, lines);
    for (const ir::Store& store : part.stores) {
        const std::string name = buffer_label(kernel, store.buffer);
        const std::string& value = texts[store.value];
        const auto defines_it = [&](const std::string& line) { return line.starts_with(name + " = "); };
        if (part.kind == scatter) {
            lines.push_back(fmt::format("{}[{}] {} {}", name, texts[store.position],
                                        store.combine == Op::add ? "+=" : "=", value));
        } else if (store.combine != ir::no_combination) {
            lines.push_back(fmt::format("{} = {}{}({})", name, part.kind == scan ? "cum" : "",
                                        combination_name(store.combine), value));
        } else if (name != value || std::ranges::none_of(lines, defines_it)) {
            lines.push_back(fmt::format("{} = {}{}", name, value,
                                        store.feeds < 0 ? "" : ", the next " + texts[store.feeds]));
        }
    }
}

}  // namespace

std::string printable(std::string_view name) {
    const std::string text = shortened(std::string(name), longest_name);
    const bool is_word = !text.empty() && !is_digit(text.front()) &&
                         std::ranges::all_of(text, [](char c) { return is_alphanumeric(c) || c == '_'; });
    return is_word ? text : fmt::format("{:?}", text);
}

std::string name_suffix(std::string_view name) {
    std::string suffix;
    bool in_run = false;
    for (const char c : name.substr(0, longest_name)) {
        if (is_alphanumeric(c)) suffix += in_run ? std::string{c} : std::string{'_', c};
        in_run = is_alphanumeric(c);
    }
    return suffix;
}

std::string shortened(std::string text, std::size_t bytes) {
    if (text.size() <= bytes) return text;
    std::size_t end = bytes - 3;
    while (end > 0 && (text[end] & 0xc0) == 0x80) --end;  // Not within a character.
    text.resize(end);
    return text + "...";
}

std::string_view given_name(const ir::Kernel& kernel, int buffer) {
    return buffer < std::ssize(kernel.names) ? kernel.names[buffer] : "";
}

std::string buffer_name(const ir::Kernel& kernel, int buffer) {
    // The stem keeps any name apart from the other buffers, from keywords and from the kernel's own words.
    constexpr std::string_view letters = "abcdefgh";
    std::string stem;
    if (buffer < kernel.input_count) {
        stem =
            buffer < std::ssize(letters) ? std::string(1, letters[buffer]) : fmt::format("input{}", buffer);
    } else {
        stem = std::ssize(kernel.buffers) == kernel.input_count + 1
                   ? "result"
                   : fmt::format("result{}", buffer - kernel.input_count);
    }
    return stem + name_suffix(given_name(kernel, buffer));
}

std::string buffer_label(const ir::Kernel& kernel, int buffer) {
    if (const std::string_view name = given_name(kernel, buffer); !name.empty()) return printable(name);
    std::string label = buffer_name(kernel, buffer);
    while (std::ranges::count(kernel.names, label) +
               std::ranges::count(kernel.body, label, &ir::Statement::name) >
           0)
        label += '_';
    return label;
}

std::string leaf_label(const ir::Kernel& kernel, const ir::Statement& leaf) {
    return name_leaf_with(buffer_label, kernel, leaf);
}

std::string leaf_name(const ir::Kernel& kernel, const ir::Statement& leaf) {
    return name_leaf_with(buffer_name, kernel, leaf);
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

std::string heading_of(const ir::Kernel& kernel, const ir::Launch& launch) {
    return fmt::format("{} over ({})", ir::name_of(kernel.kind), fmt::join(launch.extents, ", "));
}

std::vector<std::string> expressions_of(const ir::Kernel& kernel) {
    using enum ir::KernelKind;
    if (kernel.custom) return {kernel.custom->name};
    if (kernel.kind == stencil) return stencil_lines(kernel);
    const auto label = [&](int buffer) { return buffer_label(kernel, buffer); };
    const int last = static_cast<int>(kernel.buffers.size()) - 1;
    if (kernel.kind == sort || kernel.kind == merge)
        return {fmt::format("{} = {}({})", label(last), kernel.gives_order ? "argsort" : "sort", label(0))};

    std::vector<std::string> lines;
    if (kernel.kind == matmul)
        lines.push_back(fmt::format("{} = {} @ {}", kernel.phases.empty() ? label(last) : "product", label(0),
                                    label(kernel.accesses[1].buffer)));
    for (const ir::Kernel* part : ir::bodies_of(kernel)) add_store_lines(kernel, *part, lines);
    return lines;
}

}  // namespace vgpu::codegen
