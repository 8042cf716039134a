#include "ir/graph/custom.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <sstream>
#include <utility>

#include "codegen/glsl/printer.hpp"

namespace vgpu::codegen::glsl {
namespace {

/// A launch with more groups than one dispatch allows is split, which the user's code must not notice.
constexpr std::string_view whole_launch_ids = R"(
uvec3 vgpu_group_id() { return gl_WorkGroupID + uvec3(vgpu_first_group, 0, 0); }
uvec3 vgpu_invocation_id() { return vgpu_group_id() * gl_WorkGroupSize + gl_LocalInvocationID; }
#define gl_WorkGroupID vgpu_group_id()
#define gl_GlobalInvocationID vgpu_invocation_id()
#define gl_NumWorkGroups uvec3(vgpu_groups, 1, 1)
)";

using Lines = std::vector<std::string>;

Lines lines_of(const std::string& text) {
    Lines lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    return lines;
}

std::string_view unindented(std::string_view line) {
    return line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
}

/// Follows each message of a log with the line that it is about. Drivers start a message with `0:12(5): `,
/// `0(12) : ` or `ERROR: 0:12: `.
std::string quote_lines(const std::string& log, const Lines& lines, int declarations) {
    std::string text;
    for (const std::string& message : lines_of(log)) {
        const std::size_t place = std::min(message.find_first_of("0123456789"), message.size());
        const std::size_t reason = message.find(": ", place);
        int line = 0;
        std::sscanf(message.c_str() + place, "%*1d%*1[:(]%9d", &line);
        if (line < 1 || line > std::ssize(lines) || reason == std::string::npos) {
            text += message.empty() ? "" : '\n' + message;
            continue;
        }
        text +=
            fmt::format("\n{}: {}\n    {}",
                        line > declarations ? fmt::format("line {}", line - declarations) : "a declaration",
                        message.substr(reason + 2), unindented(lines[line - 1]));
    }
    return text;
}

void declare_parameters(const ir::Custom& custom, std::string& head, Shader& shader) {
    const auto uniform = [&](const std::string& name, DType type, auto value) {
        head += fmt::format("uniform {} {};\n", type_name(type), name);
        shader.uniforms.push_back({name, uniform_type(type), value});
    };
    for (int k = 0; k < std::ssize(custom.parameters); ++k) {
        const auto& [name, type] = custom.parameters[k];
        if (const int scalar = k - custom.arrays(); scalar >= 0) {
            uniform(name, type, [=](const Arguments& given) { return given.scalars[scalar]; });
            continue;
        }
        const int buffer = custom.buffer_of(k);
        head += fmt::format("layout(std430, binding = {0}) {1}buffer vgpu_buffer{0} {{ {2} {3}[]; }};\n",
                            buffer, k < custom.outputs ? "" : "readonly ", type_name(type), name);
        uniform(name + "_size", int32,
                [=](const Arguments& given) { return given.launch.buffer_sizes[buffer]; });
    }
    uniform("invocations", int32, [](const Arguments& given) { return given.launch.extents[0]; });
    uniform("vgpu_groups", int32, [](const Arguments& given) { return given.launch.groups; });
    uniform("vgpu_first_group", int32, [](const Arguments& given) { return given.first_group; });
}

}  // namespace

Shader print_custom(const ir::Custom& custom, const GlslTarget& target) {
    std::string head = fmt::format("#version {}\n// vgpu custom kernel {} {}\n", target.es ? "310 es" : "430",
                                   custom.name, ir::to_hex(custom.hash));
    Lines own_lines = lines_of(custom.glsl);
    for (std::string& line : own_lines) {
        // These must come before any declaration.
        if (unindented(line).starts_with("#extension")) head += std::exchange(line, "") + '\n';
    }
    if (target.es) head += "precision highp float;\nprecision highp int;\n";
    head += fmt::format("\nlayout(local_size_x = {}) in;\n\n", custom.group_size);
    Shader shader{.invocations = custom.group_size};
    declare_parameters(custom, head, shader);
    head += fmt::format("{}\n", whole_launch_ids);

    if (target.limits.counts_groups) head += fmt::format("#define main {}\n", counted_main);
    shader.source = fmt::format("{}{}\n", head, fmt::join(own_lines, "\n"));
    if (target.limits.counts_groups) shader.source += fmt::format("#undef main\n{}", counting_main);
    shader.blame = [name = custom.name, lines = lines_of(shader.source),
                    declarations = static_cast<int>(lines_of(head).size())](const std::string& log) {
        return fmt::format("{}: the kernel does not compile:{}", name, quote_lines(log, lines, declarations));
    };
    return shader;
}

}  // namespace vgpu::codegen::glsl
