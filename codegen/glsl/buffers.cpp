#include "codegen/glsl/buffers.hpp"

#include <algorithm>

#include "codegen/text/expression.hpp"

namespace vgpu::codegen::glsl {
namespace {

std::string data_of(const Source& source, int buffer) { return buffer_name(source.kernel, buffer) + "_data"; }

bool holds_vectors(const ir::Kernel& kernel, int buffer) {
    return std::ranges::any_of(kernel.accesses, [&](const ir::Access& access) {
        return access.buffer == buffer && is_vector_access(kernel, access);
    });
}

/// How a type of 8 or 16 bits shares a word. The expressions are in terms of the address `at`.
struct Packing {
    explicit Packing(DType type) : bits(8 * ir::bytes_of(type)) {}

    std::string word() const { return bits == 8 ? "at >> 2" : "at >> 1"; }
    std::string shift() const { return bits == 8 ? "(at & 3) * 8" : "(at & 1) * 16"; }
    std::string mask() const { return bits == 8 ? "0xffu" : "0xffffu"; }

    int bits;
};

std::string define_shifter(Source& source, DType type) {
    const std::string vector = vector_name(type);
    return source.function("shifted_" + vector, [&](Code& code) {
        code.open("{0} shifted_{0}({0} low, {0} high, int by)", vector);
        code.line("bool by_two = (by & 2) != 0;");
        code.line("{} near = {};", vector, selection(type, "by_two", vector + "(low.zw, high.xy)", "low", 4));
        code.line("{} next = {};", type_name(type), selection(type, "by_two", "high.z", "high.x"));
        code.line("return {};", selection(type, "(by & 1) != 0", vector + "(near.yzw, next)", "near", 4));
        code.close();
    });
}

}  // namespace

std::string declare_buffers(const Source& source) {
    const ir::Kernel& kernel = source.kernel;
    Code code;
    for (int buffer = 0; buffer < std::ssize(kernel.buffers); ++buffer) {
        const DType type = kernel.buffers[buffer];
        const bool narrow = ir::bytes_of(type) < 4;
        std::string_view qualifier =
            narrow || kernel.kind == ir::KernelKind::scatter || kernel.kind == ir::KernelKind::rows
                ? ""
                : "writeonly ";
        if (buffer < kernel.input_count) qualifier = "readonly ";
        std::string element = narrow ? "uint" : type_name(type);
        if (holds_vectors(kernel, buffer)) element = vector_name(type);
        code.line("layout(std430, binding = {0}) {1}buffer Buffer{0} {{ {2} {3}[]; }};  // {4}", buffer,
                  qualifier, element, data_of(source, buffer), ir::info(type).name);
    }
    return code.text();
}

std::string last_address(Source& source, int buffer) {
    return source.integer(buffer_name(source.kernel, buffer) + "_last",
                          [=](const ir::Launch& launch) { return launch.buffer_sizes[buffer] - 1; });
}

std::string clamped_address(Source& source, int buffer, const std::string& address) {
    return fmt::format("clamp({}, 0, {})", address, last_address(source, buffer));
}

std::string load(Source& source, int buffer, const std::string& address) {
    const DType type = source.kernel.buffers[buffer];
    const std::string data = data_of(source, buffer);
    if (ir::bytes_of(type) >= 4 && !holds_vectors(source.kernel, buffer))
        return fmt::format("{}[{}]", data, address);
    const std::string name = "load_" + buffer_name(source.kernel, buffer);
    source.function(name, [&](Code& code) {
        code.open("{} {}(int at)", type_name(type), name);
        if (ir::bytes_of(type) == 4) {
            code.line("{} vector = {}[at >> 2];", vector_name(type), data);
            code.line("return {}.x;", shifted(source, type, "vector", "vector", "at"));
        } else {
            const Packing packing(type);
            const std::string word = fmt::format("{}[{}]", data, packing.word());
            code.line("return bitfieldExtract({}, {}, {}){};",
                      ir::is_signed(type) ? "int(" + word + ")" : word, packing.shift(), packing.bits,
                      type == bool_ ? " != 0u" : "");
        }
        code.close();
    });
    return fmt::format("{}({})", name, address);
}

std::string load_vector(Source& source, const ir::Access& access, const std::string& address) {
    const std::string data = data_of(source, access.buffer);
    const bool is_sum = address.find(' ') != std::string::npos;
    if (access.aligned && !access.clamped)
        return fmt::format("{}[{} >> 2]", data, is_sum ? "(" + address + ")" : address);
    if (access.aligned) return load_whole_vector(source, access.buffer, address);

    const DType type = source.kernel.buffers[access.buffer];
    const std::string name = "load4_" + buffer_name(source.kernel, access.buffer);
    source.function(name, [&](Code& code) {
        code.open("{} {}(int at)", vector_name(type), name);
        code.line("{} low = {};", vector_name(type), load_whole_vector(source, access.buffer, "at"));
        code.line("{} high = {};", vector_name(type), load_whole_vector(source, access.buffer, "at + 3"));
        code.line("return {};", shifted(source, type, "low", "high", "at"));
        code.close();
    });
    return fmt::format("{}({})", name, address);
}

std::string shifted(Source& source, DType type, const std::string& low, const std::string& high,
                    const std::string& address) {
    return fmt::format("{}({}, {}, {})", define_shifter(source, type), low, high, address);
}

std::string load_whole_vector(Source& source, int buffer, const std::string& address) {
    return fmt::format("{}[{} >> 2]", data_of(source, buffer), clamped_address(source, buffer, address));
}

std::string store(Source& source, int buffer, const std::string& address, const std::string& value) {
    const DType type = source.kernel.buffers[buffer];
    const std::string data = data_of(source, buffer);
    if (ir::bytes_of(type) >= 4) return fmt::format("{}[{}] = {};", data, address, value);
    const std::string name = "store_" + buffer_name(source.kernel, buffer);
    source.function(name, [&](Code& code) {
        const Packing packing(type);
        code.line("// Other invocations may write the rest of the word.");
        code.open("void {}(int at, {} value)", name, type_name(type));
        code.line("int shift = {};", packing.shift());
        code.line("atomicAnd({}[{}], ~({} << shift));", data, packing.word(), packing.mask());
        code.line("atomicOr({}[{}], (uint(value) & {}) << shift);", data, packing.word(), packing.mask());
        code.close();
    });
    return fmt::format("{}({}, {});", name, address, value);
}

std::string store_vector(Source& source, int buffer, const std::string& address, const std::string& values) {
    const DType type = source.kernel.buffers[buffer];
    const std::string data = data_of(source, buffer);
    if (ir::bytes_of(type) == 4) return fmt::format("{}[{} >> 2] = {};", data, address, values);
    const std::string name = "store4_" + buffer_name(source.kernel, buffer);
    source.function(name, [&](Code& code) {
        code.open("void {}(int at, {} values)", name, vector_name(type));
        if (ir::bytes_of(type) == 8) {
            for (int lane = 0; lane < 4; ++lane) code.line("{0}[at + {1}] = values[{1}];", data, lane);
        } else {
            code.line("uvec4 bits = uvec4(values) & {};", Packing(type).mask());
        }
        if (ir::bytes_of(type) == 1)
            code.line("{}[at >> 2] = bits.x | bits.y << 8 | bits.z << 16 | bits.w << 24;", data);
        if (ir::bytes_of(type) == 2) {
            code.line("{}[at >> 1] = bits.x | bits.y << 16;", data);
            code.line("{}[(at >> 1) + 1] = bits.z | bits.w << 16;", data);
        }
        code.close();
    });
    return fmt::format("{}({}, {});", name, address, values);
}

std::string add_atomically(const Source& source, int buffer, const std::string& address,
                           const std::string& value) {
    return fmt::format("atomicAdd({}[{}], {});", data_of(source, buffer), address, value);
}

}  // namespace vgpu::codegen::glsl
