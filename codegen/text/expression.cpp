#include "codegen/text/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <span>

namespace vgpu::codegen {
namespace {

using ir::Op;

constexpr std::size_t longest_expression = 200;

using LeafNamer = std::function<std::string(const ir::Statement&)>;

std::string_view combination_name(Op combine) {
    switch (combine) {
        case Op::add: return "sum";
        case Op::multiply: return "prod";
        case Op::maximum: return "max";
        default: return "min";
    }
}

/// Such as row_max and row_sum, or empty for a buffer that has no totals of a row kernel.
std::string row_total_name(const ir::Kernel& kernel, int buffer) {
    std::map<Op, int> earlier;
    for (const ir::Body& body : kernel.bodies) {
        for (const ir::Store& store : body.stores) {
            const int number = ++earlier[store.combine];
            if (store.buffer != buffer || !store.is_total() || !kernel.is<ir::Rows>()) continue;
            return fmt::format("row_{}{}", combination_name(store.combine),
                               number == 1 ? "" : std::to_string(number));
        }
    }
    return "";
}

/// A buffer's name where the user gave it none.
std::string default_name(const ir::Kernel& kernel, int buffer) {
    constexpr std::string_view letters = "abcdefgh";
    if (buffer < kernel.input_count)
        return buffer < std::ssize(letters) ? std::string(1, letters[buffer])
                                            : fmt::format("input{}", buffer);
    if (std::string name = row_total_name(kernel, buffer); !name.empty()) return name;
    const bool is_only = std::ssize(kernel.buffers) == kernel.input_count + 1;
    return is_only ? "result" : fmt::format("result{}", buffer - kernel.input_count);
}

/// The text of each statement of a body. One that has a name gets a line, and its name is then its text.
std::vector<std::string> spell(const ir::Kernel& kernel, const ir::Body& body, const LeafNamer& name_leaf,
                               std::vector<std::string>& lines) {
    std::vector<std::string> texts;
    for (const ir::Statement& statement : body.statements) {
        const ir::OpInfo& info = ir::info(statement.op);
        std::vector<std::string> operands;
        for (const int operand : statement.operands) {
            if (operand < 0) continue;
            const ir::Statement& source = body.statements[operand];
            const bool bracketed =
                !info.symbol.empty() && !ir::info(source.op).symbol.empty() && source.name.empty();
            operands.push_back(bracketed ? "(" + texts[operand] + ")" : texts[operand]);
        }
        std::string text;
        if (operands.empty()) {
            text = name_leaf(statement);
        } else if (statement.op == Op::gather) {
            text = fmt::format("{}[{}]", buffer_label(kernel, statement.buffer), operands[0]);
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

void add_stage_lines(const ir::Kernel& kernel, const ir::Stencil& stencil, const ir::Stage& stage,
                     std::vector<std::string>& lines) {
    const auto name_tap = [&](int number) {
        const ir::Tap& tap = stencil.taps[number];
        return fmt::format("p{}{}", tap.plane, compass_suffix(tap.shift, kernel.rank));
    };
    const auto name_leaf = [&](const ir::Statement& leaf) {
        return leaf.op == Op::tap ? name_tap(leaf.tap) : leaf_label(kernel, leaf);
    };
    const auto texts = stage.body < 0 ? std::vector<std::string>()
                                      : spell(kernel, kernel.bodies[stage.body], name_leaf, lines);
    for (std::size_t k = 0; k < stage.planes.size(); ++k) {
        lines.push_back(fmt::format(
            "p{} = {}", stage.planes[k],
            stage.body < 0 ? name_tap(stage.taps[k]) : texts[kernel.bodies[stage.body].stores[k].value]));
    }
}

std::vector<std::string> stencil_lines(const ir::Kernel& kernel, const ir::Stencil& stencil) {
    std::vector<std::string> lines;
    for (int plane = 0; plane < stencil.given_planes; ++plane)
        lines.push_back(fmt::format("p{} = {}", plane, access_label(kernel, plane)));
    add_stage_lines(kernel, stencil, stencil.uniform_stage, lines);
    for (const ir::Stage& stage : stencil.stages) add_stage_lines(kernel, stencil, stage, lines);
    for (std::size_t plane = 0; plane < stencil.next.size(); ++plane)
        lines.push_back(fmt::format("the next p{} = p{}", plane, stencil.next[plane]));
    for (const ir::Observation& seen : stencil.observations) {
        const std::string name = buffer_label(kernel, seen.buffer);
        lines.push_back(seen.positions < 0
                            ? fmt::format("{} = {}(p{})", name, combination_name(seen.combine), seen.plane)
                            : fmt::format("{}[p{}] = p{}", name, seen.positions, seen.plane));
    }
    for (const ir::StencilOutput& output : stencil.outputs)
        lines.push_back(fmt::format("{} = p{}", access_label(kernel, output.access), output.plane));
    return lines;
}

void add_store_lines(const ir::Kernel& kernel, const ir::Body& body, std::vector<std::string>& lines) {
    const auto texts = spell(
        kernel, body, [&](const ir::Statement& leaf) { return leaf_label(kernel, leaf); }, lines);
    const auto* const repeat = kernel.as<ir::Repeat>();
    for (std::size_t k = 0; k < body.stores.size(); ++k) {
        const ir::Store& store = body.stores[k];
        const std::string name = buffer_label(kernel, store.buffer);
        const std::string& value = texts[store.value];
        const auto defines_it = [&](const std::string& line) { return line.starts_with(name + " = "); };
        if (store.position >= 0) {
            lines.push_back(fmt::format("{}[{}] {} {}", name, texts[store.position],
                                        store.combine == Op::add       ? "+="
                                        : store.combine == Op::maximum ? "max="
                                                                       : "=",
                                        value));
        } else if (kernel.is<ir::Segments>()) {
            lines.push_back(fmt::format("{} = segment_sum({})", name, value));
        } else if (store.combine != ir::no_combination) {
            lines.push_back(fmt::format("{} = {}{}({})", name, store.is_total() ? "" : "cum",
                                        combination_name(store.combine), value));
        } else if (name != value || std::ranges::none_of(lines, defines_it)) {
            const int fed = repeat != nullptr ? repeat->feeds[k] : -1;
            lines.push_back(fmt::format("{} = {}{}", name, value, fed < 0 ? "" : ", the next " + texts[fed]));
        }
    }
}

std::vector<std::string> transform_lines(const ir::Kernel& kernel, const ir::Fourier& pass) {
    const std::string how =
        pass.is_first && pass.is_last ? "fft" : fmt::format("fft_pass_of_{}", pass.length);
    if (kernel.bodies.empty())
        return {fmt::format("{} = {}({}, axis {})", buffer_label(kernel, kernel.input_count), how,
                            buffer_label(kernel, 0), pass.axis)};
    std::vector<std::string> lines;
    const auto texts = spell(
        kernel, kernel.body(), [&](const ir::Statement& leaf) { return leaf_label(kernel, leaf); }, lines);
    std::vector<std::string> parts;
    for (const ir::Store& store : kernel.body().stores) parts.push_back(texts[store.value]);
    lines.push_back(
        fmt::format("term_re, term_im = {}({}, axis {})", how, fmt::join(parts, ", "), pass.axis));
    add_store_lines(kernel, kernel.bodies.back(), lines);
    return lines;
}

}  // namespace

std::string_view given_name(const ir::Kernel& kernel, int buffer) {
    return buffer < std::ssize(kernel.names) ? kernel.names[buffer] : "";
}

std::string buffer_label(const ir::Kernel& kernel, int buffer) {
    if (const std::string_view name = given_name(kernel, buffer); !name.empty()) return printable(name);
    std::string label = default_name(kernel, buffer);
    const auto has_label = [&](const ir::Body& body) {
        return std::ranges::count(body.statements, label, &ir::Statement::name) > 0;
    };
    while (std::ranges::count(kernel.names, label) > 0 || std::ranges::any_of(kernel.bodies, has_label))
        label += '_';
    return label;
}

std::string access_label(const ir::Kernel& kernel, int access) {
    const int buffer = kernel.accesses[access].buffer;
    if (buffer < 0) return fmt::format("iota{}", access);
    std::string name = buffer_label(kernel, buffer);
    if (std::ranges::count(kernel.accesses, buffer, &ir::Access::buffer) == 1) return name;
    return fmt::format(
        "{}_{}", name,
        std::ranges::count(std::span(kernel.accesses).first(access), buffer, &ir::Access::buffer));
}

std::string leaf_label(const ir::Kernel& kernel, const ir::Statement& leaf) {
    switch (leaf.op) {
        case Op::scalar: return fmt::format("s{}", leaf.argument);
        case Op::inside: return fmt::format("in_box{}", leaf.box);
        case Op::product: return "product";
        case Op::transformed: return leaf.tap == 0 ? "term_re" : "term_im";
        case Op::term: return "term_of_" + buffer_label(kernel, leaf.buffer);
        case Op::tap: return fmt::format("tap{}", leaf.tap);
        default: return access_label(kernel, leaf.access);
    }
}

std::string compass_suffix(const ir::GridVector& shift, int rank) {
    constexpr std::array<std::string_view, ir::max_grid_rank> directions{"du", "ns", "we"};
    std::string way;
    for (int d = 0; d < rank; ++d)
        way.append(std::abs(shift[d]), directions[d + ir::max_grid_rank - rank][shift[d] > 0 ? 1 : 0]);
    return way.empty() ? way : '_' + way;
}

std::string heading_of(const ir::Kernel& kernel, const ir::Launch& launch) {
    return fmt::format("{} over ({})", ir::name_of(kernel.schedule), fmt::join(launch.extents, ", "));
}

std::vector<std::string> expressions_of(const ir::Kernel& kernel) {
    if (const auto* const code = kernel.as<ir::UserCode>()) return {code->custom->name};
    if (const auto* const stencil = kernel.as<ir::Stencil>()) return stencil_lines(kernel, *stencil);
    const auto label = [&](int buffer) { return buffer_label(kernel, buffer); };
    const int last = static_cast<int>(kernel.buffers.size()) - 1;
    if (const auto* const sort = kernel.as<ir::Sort>())
        return {fmt::format("{} = {}({})", label(last), sort->gives_order ? "argsort" : "sort", label(0))};
    if (const auto* const radix = kernel.as<ir::Radix>())
        return {fmt::format("{} = {}({})", label(kernel.input_count),
                            radix->moves ? "sort_by_a_byte" : "count_by_a_byte", label(radix->keys()))};
    if (kernel.is<ir::Segments>() && kernel.bodies.empty())
        return {label(last) + " += the leads of later tiles"};
    if (const auto* const lapack = kernel.as<ir::Lapack>())
        return {fmt::format("{} = {}({})", label(last), name_of(lapack->call.routine), label(0))};
    if (const auto* const pass = kernel.as<ir::Fourier>()) return transform_lines(kernel, *pass);
    std::vector<std::string> lines;
    if (kernel.is<ir::Matmul>())
        lines.push_back(fmt::format("{} = {} @ {}", kernel.bodies.empty() ? label(last) : "product", label(0),
                                    label(kernel.accesses[1].buffer)));
    for (const ir::Body& body : kernel.bodies) add_store_lines(kernel, body, lines);
    return lines;
}

}  // namespace vgpu::codegen
