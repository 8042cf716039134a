#include "codegen/gpu/ir/expr.hpp"

#include <algorithm>

namespace vgpu::codegen::gpu {
namespace {

bool is_number(const Expr& x) { return x->form == Form::constant && x->type.element == int32; }
int number_of(const Expr& x) { return static_cast<int>(x->bits); }
bool is_number(const Expr& x, int number) { return is_number(x) && number_of(x) == number; }

}  // namespace

Expr::Expr(DType type, ir::Bits bits) : Expr(Syntax{.form = Form::constant, .type = type, .bits = bits}) {}
Expr::Expr(Syntax syntax) : syntax_(std::make_shared<Syntax>(std::move(syntax))) {}
Expr Expr::operator[](const Expr& index) const { return Expr({Form::index, syntax_->type, {*this, index}}); }

Expr prefix(std::string_view symbol, const Expr& x) {
    return Expr({Form::prefix, x->type, {x}, std::string(symbol)});
}

Expr infix(const Expr& a, std::string_view symbol, const Expr& b) {
    const bool shifts = symbol == "<<" || symbol == ">>";
    const bool compares = !shifts && symbol.find_first_of("<=>") != symbol.npos;
    const Type type(compares ? bool_ : a->type.element, std::max(a->type.lanes, b->type.lanes));
    const bool is_word = !shifts && is_number(b) && a->type.element == uint32;
    return Expr({Form::infix, type, {a, is_word ? Expr(uint32, b->bits) : b}, std::string(symbol)});
}

Expr choose(const Expr& condition, const Expr& a, const Expr& b) {
    return Expr({Form::choice, a->type, {condition, a, b}});
}

Expr built_in(std::string name, Type type, Exprs arguments) {
    return Expr({Form::built_in, type, std::move(arguments), std::move(name)});
}

Expr built_in(std::string name, Exprs arguments) {
    const Type type = arguments.front()->type;
    return built_in(std::move(name), type, std::move(arguments));
}

Expr construct(Type type, Exprs parts) { return Expr({Form::construct, type, std::move(parts)}); }

Expr as(DType type, const Expr& x) {
    return x->type.element == transfer_type(type) ? x : construct({type, x->type.lanes}, {x});
}

Expr word_of(const Expr& pair, int word) {
    return Expr({Form::swizzle, uint32, {pair}, word == 0 ? "x" : "y"});
}

Expr lane_of(const Expr& x, int lane) {
    if (x->type.lanes == 1) return x;
    if (x->form == Form::construct && std::ssize(x->operands) == x->type.lanes) return x->operands[lane];
    if (is_pair(x->type.element)) return Expr({Form::index, x->type.element, {x, lane}});
    return Expr({Form::swizzle, x->type.element, {x}, std::string(1, "xyzw"[lane])});
}

Expr vector_of(const std::function<Expr(int lane)>& lanes, int count) {
    Exprs parts;
    for (int lane = 0; lane < count; ++lane) parts.push_back(lanes(lane));
    return count == 1 ? parts[0] : construct({parts[0]->type.element, count}, parts);
}

Expr spread(const Expr& x, int lanes) {
    return x->type.lanes == lanes ? x : vector_of([&](int /*lane*/) { return x; }, lanes);
}

Expr and_next_three(const Expr& first) {
    return first + vector_of([](int lane) { return lane; });
}

Expr operator+(const Expr& a, const Expr& b) {
    if (is_number(a, 0) || is_number(b, 0)) return is_number(a, 0) ? b : a;
    if (!is_number(b)) return infix(a, "+", b);
    if (is_number(a)) return number_of(a) + number_of(b);
    if (a->form == Form::infix && a->text == "+" && is_number(a->operands[1]))
        return a->operands[0] + (a->operands[1] + b);
    return number_of(b) < 0 ? infix(a, "-", -number_of(b)) : infix(a, "+", b);
}

Expr operator-(const Expr& a, const Expr& b) { return is_number(b) ? a + -number_of(b) : infix(a, "-", b); }

Expr operator*(const Expr& a, const Expr& b) {
    if (is_number(a) && is_number(b)) return number_of(a) * number_of(b);
    if (is_number(a, 0) || is_number(b, 1)) return a;
    return is_number(b, 0) || is_number(a, 1) ? b : infix(a, "*", b);
}

Expr operator/(const Expr& a, const Expr& b) { return is_number(b, 1) ? a : infix(a, "/", b); }
Expr operator%(const Expr& a, const Expr& b) { return is_number(b, 1) ? 0 : infix(a, "%", b); }
Expr operator&&(const Expr& a, const Expr& b) { return is_constant(a, 1) ? b : infix(a, "&&", b); }

}  // namespace vgpu::codegen::gpu
