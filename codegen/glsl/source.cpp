#include "codegen/glsl/source.hpp"

#include <bit>
#include <cmath>

#include "codegen/text/expression.hpp"
#include "codegen/text/spelling.hpp"

namespace vgpu::codegen::glsl {
namespace {

/// Only normal numbers and zero are safe to write in digits.
template <class Float>
std::string digits_of(Float value) {
    return std::isnormal(value) || (value == 0 && !std::signbit(value)) ? float_digits(value) : "";
}

std::string word(ir::Bits bits) {
    const auto low = static_cast<std::uint32_t>(bits);
    return low < 1024 ? fmt::format("{}u", low) : fmt::format("0x{:x}u", low);
}

}  // namespace

std::string type_name(DType type) {
    switch (transfer_type(type)) {
        case bool_: return "bool";
        case int32: return "int";
        case uint32: return "uint";
        case float32: return "float";
        case float64: return "double";
        default: return "uvec2";
    }
}

UniformType uniform_type(DType type) {
    switch (transfer_type(type)) {
        case bool_:
        case int32: return UniformType::int1;
        case uint32: return UniformType::uint1;
        case float32: return UniformType::float1;
        case float64: return UniformType::double1;
        default: return UniformType::uint2;
    }
}

std::string vector_name(DType type) {
    if (is_pair(type)) return "uvec2[4]";
    return type == float32 ? "vec4" : type_name(type).substr(0, 1) + "vec4";
}

std::string literal(DType type, ir::Bits bits) {
    const auto low = static_cast<std::uint32_t>(bits);
    std::string pair = fmt::format("uvec2({}, {})", word(bits), word(bits >> 32));
    switch (type) {
        case bool_: return bits != 0 ? "true" : "false";
        case int32:
            return low == 0x80000000 ? "int(0x80000000u)" : std::to_string(static_cast<std::int32_t>(low));
        case uint32: return word(bits);
        case float32: {
            const std::string digits = digits_of(std::bit_cast<float>(low));
            return digits.empty() ? fmt::format("uintBitsToFloat({})", word(bits)) : digits;
        }
        case float64: {
            const std::string digits = digits_of(std::bit_cast<double>(bits));
            return digits.empty() ? fmt::format("packDouble2x32({})", pair) : digits + "lf";
        }
        default: return pair;
    }
}

std::string selection(DType type, const std::string& condition, const std::string& a, const std::string& b,
                      int width) {
    if (!ir::is_float(transfer_type(type))) return fmt::format("{} ? {} : {}", condition, a, b);
    return fmt::format("mix({}, {}, {})", b, a,
                       width == 1 ? condition : fmt::format("bvec{}({})", width, condition));
}

void Code::loop_over_arrays(std::string_view counter, int turns, bool of_doubles,
                            const std::function<void()>& body) {
    if (!of_doubles) {
        open("for (int {0} = 0; {0} < {1}; ++{0})", counter, turns);
        body();
        return close();
    }
    for (int turn = 0; turn < turns; ++turn) {
        append("{");
        ++depth_;
        line("const int {} = {};", counter, turn);
        body();
        close();
    }
}

void Code::append(const std::string& text) {
    bool starts_line = true;
    for (const char c : text + '\n') {
        if (starts_line && c != '\n') text_.append(4 * depth_, ' ');
        text_ += c;
        starts_line = c == '\n';
    }
}

Source::Source(const ir::Kernel& printed, const GlslTarget& device)
    : kernel(printed),
      target(device),
      math{.exact_division = false,
           .keeps_order = !device.es,
           .native_int64 = false,
           .fast = device.fast_math,
           .fused_multiply_add = !device.es && device.limits.fuses_multiply_add} {
    uniform("first_group", "int", UniformType::int1,
            [](const Arguments& arguments) { return arguments.first_group; });
    main.open("void main()");
    main.line("int group = first_group + int(gl_WorkGroupID.x);");
    main.line("int local = int(gl_LocalInvocationID.x);");
}

std::string Source::uniform(const std::string& name, std::string_view type, UniformType kind,
                            std::function<ir::Bits(const Arguments&)> value) {
    if (is_new(name)) {
        uniforms_.line("uniform {} {};", type, name);
        shader_.uniforms.push_back({name, kind, std::move(value)});
    }
    return name;
}

std::string Source::integer(const std::string& name,
                            const std::function<std::int64_t(const ir::Launch&)>& value) {
    return uniform(name, "int", UniformType::int1,
                   [value](const Arguments& arguments) { return value(arguments.launch); });
}

std::string Source::integer(const std::string& name, std::int64_t ir::Launch::*field) {
    return uniform(name, "int", UniformType::int1,
                   [field](const Arguments& arguments) { return arguments.launch.*field; });
}

std::string Source::extent(int axis) { return count(fmt::format("extent{}", axis), axis, axis + 1); }

std::string Source::count(const std::string& name, int first, int last) {
    return integer(name, [=](const ir::Launch& launch) { return ir::count_of(launch, first, last); });
}

std::string Source::uniform_array(const std::string& name, int size,
                                  const std::function<ir::Bits(const Arguments&, int)>& value) {
    if (!is_new(name)) return name;
    uniforms_.line("uniform uvec2 {}[{}];", name, size);
    for (int k = 0; k < size; ++k) {
        shader_.uniforms.push_back({fmt::format("{}[{}]", name, k), UniformType::uint2,
                                    [=](const Arguments& arguments) { return value(arguments, k); }});
    }
    return name;
}

std::string Source::function(const std::string& name, const std::function<void(Code&)>& define) {
    if (is_new(name)) {
        Code code;
        define(code);  // Which first defines what it calls.
        functions_ += code.text() + '\n';
    }
    return name;
}

void Source::shared(const std::string& type, const std::string& name, int size, int element_bytes) {
    globals_.line("shared {} {}[{}];", type, name, size);
    shader_.shared_bytes += size * element_bytes;
}

void Source::synchronize() {
    if (target.es) main.line("memoryBarrierShared();");
    main.line("barrier();");
}

Shader Source::finish(int invocations, const std::string& buffers) {
    main.close();
    Code head;
    head.line("#version {}", target.es ? "310 es" : "430");
    for (const std::string& expression : expressions_of(kernel)) head.line("// {}", expression);
    head.line("// vgpu {} {}", ir::name_of(kernel.kind), ir::to_hex(ir::hash_of(kernel)));
    if (target.es) head.line("precision highp float;\nprecision highp int;");
    head.line("\nlayout(local_size_x = {}) in;", invocations);
    for (const std::string& part : {head.text(), buffers, uniforms_.text(), globals_.text()})
        shader_.source += part.empty() ? "" : part + '\n';
    shader_.source += functions_ + main.text();
    shader_.invocations = invocations;
    return std::move(shader_);
}

}  // namespace vgpu::codegen::glsl
