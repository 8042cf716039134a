#pragma once

#include <fmt/format.h>

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "codegen/glsl/shader.hpp"
#include "codegen/routine/routine.hpp"

namespace vgpu::codegen::glsl {

using Names = std::vector<std::string>;

inline std::string list(const Names& names) { return fmt::format("{}", fmt::join(names, ", ")); }

/// The GLSL type that holds an element in a register, or four of them if there is such a type.
std::string type_name(DType type);
std::string vector_name(DType type);
UniformType uniform_type(DType type);
/// 64-bit integers are pairs of words, the low one first.
constexpr bool is_pair(DType type) { return type == int64 || type == uint64; }
std::string literal(DType type, ir::Bits bits);
/// An expression for `condition ? a : b` on vectors of `width`. Drivers make a branch of that operator, and
/// none of `mix`, which GLSL 4.30 has for floats only.
std::string selection(DType type, const std::string& condition, const std::string& a, const std::string& b,
                      int width = 1);

/// Lines of code with their indentation.
class Code {
public:
    template <class... Args>
    void line(fmt::format_string<Args...> format, Args&&... args) {
        append(fmt::format(format, std::forward<Args>(args)...));
    }
    /// Starts a block, which `close` ends.
    template <class... Args>
    void open(fmt::format_string<Args...> format, Args&&... args) {
        append(fmt::format(format, std::forward<Args>(args)...) + " {");
        ++depth_;
    }
    void close() {
        --depth_;
        append("}");
    }
    /// A loop whose counter indexes private arrays. If they hold doubles, its turns are written out: NVIDIA's
    /// compiler keeps an array with a variable index in 32-bit cells, and rounds each double to fit.
    void loop_over_arrays(std::string_view counter, int turns, bool of_doubles,
                          const std::function<void()>& body);
    const std::string& text() const { return text_; }

private:
    void append(const std::string& text);

    std::string text_;
    std::size_t depth_ = 0;
};

/// A shader in the making. Uniforms and functions are declared when they are first asked for, so it has none
/// that it does not use. Those calls return the name.
class Source {
public:
    Source(const ir::Kernel& printed, const GlslTarget& device);

    std::string uniform(const std::string& name, std::string_view type, UniformType kind,
                        std::function<ir::Bits(const Arguments&)> value);
    std::string integer(const std::string& name, const std::function<std::int64_t(const ir::Launch&)>& value);
    std::string integer(const std::string& name, std::int64_t ir::Launch::*field);
    std::string extent(int axis);
    /// The product of the extents from axis `first` up to axis `last`.
    std::string count(const std::string& name, int first, int last);
    /// An array of pairs of words, whose element k is `value(arguments, k)`.
    std::string uniform_array(const std::string& name, int size,
                              const std::function<ir::Bits(const Arguments&, int)>& value);

    std::string function(const std::string& name, const std::function<void(Code&)>& define);
    void global(const std::string& declaration) { globals_.line("{}", declaration); }
    void shared(const std::string& type, const std::string& name, int size, int element_bytes);

    /// Waits in `main` for the group, and for its writes to shared memory.
    void synchronize();
    Shader finish(int invocations, const std::string& buffers);

    const ir::Kernel& kernel;
    const GlslTarget& target;
    const MathTarget math;
    Code main;  ///< Has `group` and `local`, the numbers of the group and of the invocation in it.

private:
    bool is_new(const std::string& name) { return declared_.insert(name).second; }

    Shader shader_;
    std::set<std::string> declared_;
    Code uniforms_;
    Code globals_;
    std::string functions_;
};

}  // namespace vgpu::codegen::glsl
