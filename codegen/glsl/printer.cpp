#include "codegen/glsl/printer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "codegen/glsl/expressions.hpp"
#include "codegen/text/expression.hpp"

namespace vgpu::codegen::glsl {
namespace {

using gpu::StorageClass;
using gpu::Verb;

int elements_of(const gpu::Variable& variable) {
    return std::reduce(variable.extents.begin(), variable.extents.end(), 1, std::multiplies());
}

class Printer {
public:
    Printer(const gpu::Function& main, const ir::Kernel& kernel, const GlslTarget& target)
        : usage_(main),
          kernel_(kernel),
          es_(target.es),
          counts_groups_(target.limits.counts_groups),
          taken_(usage_.built_ins) {
        taken_.insert({"barrier", "memoryBarrierShared", "uintBitsToFloat", "packDouble2x32"});
        for (const std::string word : {"infinity", "not_a_number", "minus_zero"})
            taken_.insert({word, word + "_f64"});
        if (counts_groups_) claim(&main, std::string(counted_main));
        for (const gpu::Function* function : usage_.functions) {
            if (!spell_.names.contains(function)) claim(function, function->name);
        }
        for (const gpu::Variable* variable : usage_.globals) claim(variable, variable->name);
    }

    Shader print(int invocations) && {
        for (const gpu::Function* function : usage_.functions) print(*function);
        const std::string functions = std::exchange(shader_.source, {});
        line("#version {}", es_ ? "310 es" : "430");
        for (const std::string& expression : expressions_of(kernel_)) line("// {}", expression);
        line("// vgpu {} {}", ir::name_of(kernel_.schedule), ir::to_hex(ir::hash_of(kernel_)));
        if (usage_.built_ins.contains("subgroupShuffle"))
            line("#extension GL_KHR_shader_subgroup_shuffle : require");
        if (usage_.built_ins.contains("subgroupBallot"))
            line("#extension GL_KHR_shader_subgroup_ballot : require");
        if (es_) line("precision highp float;\nprecision highp int;");
        line("\nlayout(local_size_x = {}) in;\n", invocations);
        print_globals();
        for (const auto& [name, meaning] : spell_.macros) line("#define {} {}", name, meaning);
        shader_.source += functions;
        if (counts_groups_) shader_.source += counting_main;
        shader_.invocations = invocations;
        return std::move(shader_);
    }

private:
    template <class... Args>
    void line(fmt::format_string<Args...> format, Args&&... args) {
        for (const char c : fmt::format(format, std::forward<Args>(args)...) + '\n') {
            if (shader_.source.ends_with('\n') && c != '\n') shader_.source.append(4 * depth_, ' ');
            shader_.source += c;
        }
    }

    /// Gives a name that hides no other.
    const std::string& claim(const void* named, const std::string& stem) {
        std::string name = stem;
        for (int number = 2; !taken_.insert(name).second; ++number) name = fmt::format("{}_{}", stem, number);
        scope_.push_back(name);
        return spell_.names[named] = name;
    }

    /// Frees the names that `part` claims.
    void in_scope(const std::function<void()>& part) {
        const std::size_t outer = scope_.size();
        part();
        for (; scope_.size() > outer; scope_.pop_back()) taken_.erase(scope_.back());
    }

    std::string declarator(const gpu::Variable& variable) {
        std::string text = variable.storage < StorageClass::global ? claim(&variable, variable.name)
                                                                   : spell_.names.at(&variable);
        for (const int extent : variable.extents) text += fmt::format("[{}]", extent);
        return text;
    }

    std::string declaration(const gpu::Variable& variable) {
        const std::map<StorageClass, std::string> qualifiers{{StorageClass::counter, "const "},
                                                             {StorageClass::result, "out "},
                                                             {StorageClass::shared, "shared "}};
        return fmt::format(
            "{}{}{} {}", qualifiers.contains(variable.storage) ? qualifiers.at(variable.storage) : "",
            variable.precise && !es_ ? "precise " : "", type_name(variable.type), declarator(variable));
    }

    void print_globals() {
        std::vector<const gpu::Variable*> globals = usage_.globals;
        std::ranges::sort(globals, {}, [](const gpu::Variable* each) {
            return std::tuple(-static_cast<int>(each->storage), each->binding, type_name(each->type),
                              each->name);
        });
        for (const gpu::Variable* variable : globals) {
            const StorageClass storage = variable->storage;
            if (storage == StorageClass::buffer) print_buffer(*variable);
            if (storage == StorageClass::uniform) print_uniform(*variable);
            if (storage == StorageClass::shared || storage == StorageClass::global)
                line("{};", declaration(*variable));
            if (storage == StorageClass::shared)
                shader_.shared_bytes += elements_of(*variable) * variable->type.lanes *
                                        std::max(4, ir::bytes_of(variable->type.element));
        }
    }

    /// Uniforms of one type share a line, while it is short.
    void print_uniform(const gpu::Variable& uniform) {
        constexpr std::size_t full_line = 89;
        const std::string start = fmt::format("uniform {} ", type_name(uniform.type));
        std::string& source = shader_.source;
        const std::string_view last_line =
            std::string_view(source).substr(source.rfind('\n', source.size() - 2) + 1);
        const bool continues = last_line.starts_with(start) && last_line.size() < full_line;
        if (continues) source.resize(source.rfind(';'));
        source += fmt::format("{}{};\n", continues ? ", " : start, declarator(uniform));
        for (int k = 0; k < elements_of(uniform); ++k) {
            const std::string index = uniform.extents.empty() ? "" : fmt::format("[{}]", k);
            const auto value = [of = uniform.value, k](const Arguments& arguments) {
                return of(arguments, k);
            };
            shader_.uniforms.push_back(
                {spell_.names.at(&uniform) + index, uniform_type(uniform.type.element), value});
        }
    }

    void print_buffer(const gpu::Variable& data) {
        if (data.binding == kernel_.bound_count())
            return line("layout(std430, binding = {}) coherent buffer Workspace {{ uint {}[]; }};",
                        data.binding, spell_.names.at(&data));
        const std::string_view qualifier = usage_.read.contains(&data) ? "" : "writeonly ";
        line("layout(std430, binding = {0}) {1}buffer Buffer{0} {{ {2} {3}[]; }};  // {4}", data.binding,
             data.binding < kernel_.input_count ? "readonly " : qualifier, type_name(data.type),
             spell_.names.at(&data), ir::info(kernel_.buffers[data.binding]).name);
    }

    void print(const gpu::Function& function) {
        line("");
        if (!function.text.empty()) return line("{}", function.text);
        gpu::Stmts body = function.body;
        const auto first =
            std::ranges::find_if(body, [](const gpu::Stmt& stmt) { return stmt.verb != Verb::declare; });
        if (function.name != "main" && first->verb == Verb::comment) {
            line("// {}", first->text);
            body.erase(first);
        }
        in_scope([&] {
            std::vector<std::string> parameters;
            for (const gpu::Expr& parameter : function.parameters)
                parameters.push_back(declaration(*parameter->variable));
            const std::string result =
                body.back().verb == Verb::give ? type_name(body.back().operands[0]->type) : "void";
            print_block(
                fmt::format("{} {}({}) ", result, spell_.names.at(&function), fmt::join(parameters, ", ")),
                body, false);
        });
    }

    /// Empty for a statement that takes several lines.
    std::string one_line(const gpu::Stmt& stmt) {
        const gpu::Exprs& x = stmt.operands;
        switch (stmt.verb) {
            case Verb::assign: return spell_.assignment(x[0], x[1]);
            case Verb::evaluate: return spell_(x[0]);
            case Verb::leave: return "break";
            case Verb::give: return "return " + spell_(x[0]);
            default: return "";
        }
    }

    void print_block(const std::string& head, const gpu::Stmts& block, bool may_be_line = true) {
        if (const std::string only = may_be_line && block.size() == 1 ? one_line(block[0]) : "";
            !only.empty())
            return line("{}{};", head, only);
        line("{}{{", head);
        ++depth_;
        in_scope([&] { std::ranges::for_each(block, [&](const gpu::Stmt& stmt) { print(stmt); }); });
        --depth_;
        line("}}");
    }

    void print(const gpu::Stmt& stmt) {
        const gpu::Exprs& x = stmt.operands;
        switch (stmt.verb) {
            case Verb::declare:
                return line("{}{};", declaration(*x[0]->variable), x.size() > 1 ? " = " + spell_(x[1]) : "");
            case Verb::branch:
                print_block(fmt::format("if ({}) ", spell_(x[0])), stmt.body);
                if (!stmt.otherwise.empty()) print_block("else ", stmt.otherwise);
                return;
            case Verb::loop:
                if (x.size() == 2) return print_block(fmt::format("while ({}) ", spell_(x[1])), stmt.body);
                return in_scope([&] {
                    const std::string counter = declaration(*x[2]->variable);
                    print_block(fmt::format("for ({} = {}; {}; {}) ", counter, spell_(x[3]), spell_(x[1]),
                                            spell_.assignment(x[2], x[4])),
                                stmt.body);
                });
            case Verb::scope: return print_block("", stmt.body, false);
            case Verb::barrier: return line("{}barrier();", es_ ? "memoryBarrierShared();\n" : "");
            case Verb::comment:
                return line("{}// {}", shader_.source.ends_with("{\n") ? "" : "\n", stmt.text);
            default: return line("{};", one_line(stmt));
        }
    }

    const gpu::Usage usage_;
    const ir::Kernel& kernel_;
    bool es_;
    bool counts_groups_;
    Speller spell_;
    std::set<std::string> taken_;
    std::vector<std::string> scope_;
    std::size_t depth_ = 0;
    Shader shader_;
};

}  // namespace

std::string type_name(gpu::Type type) {
    if (gpu::is_pair(type.element)) return type.lanes == 1 ? "uvec2" : fmt::format("uvec2[{}]", type.lanes);
    const std::map<DType, std::string> names{
        {bool_, "bool"}, {int32, "int"}, {uint32, "uint"}, {float32, "float"}, {float64, "double"}};
    const std::string& name = names.at(type.element);
    return type.lanes == 1
               ? name
               : name.substr(0, type.element == float32 ? 0 : 1) + fmt::format("vec{}", type.lanes);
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

Shader print(const gpu::Function& main, const ir::Kernel& kernel, const GlslTarget& target, int invocations) {
    return Printer(main, kernel, target).print(invocations);
}

}  // namespace vgpu::codegen::glsl
