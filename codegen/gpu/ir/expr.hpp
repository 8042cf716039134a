#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "codegen/gpu/shader.hpp"
#include "codegen/routine/routine.hpp"

// The expressions of a shader. Operators fold the constants of int32 arithmetic, and `infix` folds nothing.

namespace vgpu::codegen::gpu {

/// One element as a register holds it, or two or four.
struct Type {
    Type(DType type = int32, int count = 1) : element(transfer_type(type)), lanes(count) {}

    DType element;
    int lanes;
};

/// 64-bit integers are pairs of words, the low one first.
constexpr bool is_pair(DType type) { return type == int64 || type == uint64; }

/// A `result` is a parameter that the function sets. A `counter` belongs to one written-out turn of a loop.
enum class StorageClass : std::uint8_t {
    local,
    counter,
    parameter,
    result,
    global,
    shared,
    uniform,
    buffer,
    built_in
};

struct Variable {
    std::string name;  ///< The printer makes it unique.
    Type type;
    StorageClass storage = StorageClass::local;
    std::vector<int> extents;  ///< For an array.
    bool changes = true;
    bool precise = false;  ///< No driver may rearrange the arithmetic that it is given.
    int binding = 0;
    std::function<ir::Bits(const Arguments&, int element)> value;  ///< For a uniform.
};

struct Function;
struct Syntax;

class Expr {
public:
    Expr() = default;
    Expr(std::integral auto number) : Expr(int32, static_cast<std::uint32_t>(number)) {}
    Expr(DType type, ir::Bits bits);
    explicit Expr(Syntax syntax);

    bool exists() const { return syntax_ != nullptr; }
    const Syntax* operator->() const { return syntax_.get(); }
    /// An element of an array.
    Expr operator[](const Expr& index) const;

private:
    std::shared_ptr<const Syntax> syntax_;
};
using Exprs = std::vector<Expr>;

struct Syntax {
    enum class Form : std::uint8_t {
        constant,
        variable,
        prefix,
        infix,
        choice,
        call,
        built_in,
        construct,
        index,
        swizzle
    };

    Form form;
    Type type;
    Exprs operands;
    std::string text;  ///< An operator, a built-in function or a component.
    ir::Bits bits = 0;
    Variable* variable = nullptr;
    const Function* function = nullptr;
};
using Form = Syntax::Form;

inline bool is_constant(const Expr& x, int number) {
    return x->form == Form::constant && static_cast<int>(x->bits) == number;
}

Expr prefix(std::string_view symbol, const Expr& x);
Expr infix(const Expr& a, std::string_view symbol, const Expr& b);
/// `condition ? a : b`.
Expr choose(const Expr& condition, const Expr& a, const Expr& b);
/// One of GLSL's functions, which by default gives the type of its first argument.
Expr built_in(std::string name, Exprs arguments);
Expr built_in(std::string name, Type type, Exprs arguments);
Expr construct(Type type, Exprs parts);
/// Converts each lane, unless it has that type.
Expr as(DType type, const Expr& x);
Expr word_of(const Expr& pair, int word);

/// A value with one lane is the same in all.
Expr lane_of(const Expr& x, int lane);
Expr vector_of(const std::function<Expr(int lane)>& lanes, int count = 4);
Expr spread(const Expr& x, int lanes);
/// A number and the three after it.
Expr and_next_three(const Expr& first);

Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
Expr operator/(const Expr& a, const Expr& b);
Expr operator%(const Expr& a, const Expr& b);
Expr operator&&(const Expr& a, const Expr& b);
inline Expr operator||(const Expr& a, const Expr& b) { return infix(a, "||", b); }
inline Expr operator-(const Expr& x) { return prefix("-", x); }
inline Expr operator&(const Expr& a, const Expr& b) { return infix(a, "&", b); }
inline Expr operator|(const Expr& a, const Expr& b) { return infix(a, "|", b); }
inline Expr operator^(const Expr& a, const Expr& b) { return infix(a, "^", b); }
inline Expr operator<<(const Expr& a, const Expr& b) { return infix(a, "<<", b); }
inline Expr operator>>(const Expr& a, const Expr& b) { return infix(a, ">>", b); }
inline Expr operator<(const Expr& a, const Expr& b) { return infix(a, "<", b); }
inline Expr operator<=(const Expr& a, const Expr& b) { return infix(a, "<=", b); }
inline Expr operator>(const Expr& a, const Expr& b) { return infix(a, ">", b); }
inline Expr operator>=(const Expr& a, const Expr& b) { return infix(a, ">=", b); }
inline Expr operator==(const Expr& a, const Expr& b) { return infix(a, "==", b); }
inline Expr operator!=(const Expr& a, const Expr& b) { return infix(a, "!=", b); }
inline Expr min(const Expr& a, const Expr& b) { return built_in("min", {a, b}); }
inline Expr max(const Expr& a, const Expr& b) { return built_in("max", {a, b}); }
inline Expr ceil_div(const Expr& a, int b) { return (a + (b - 1)) / b; }

}  // namespace vgpu::codegen::gpu
