#include "codegen/gpu/parts/workarounds.hpp"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cmath>

#include "codegen/text/spelling.hpp"

namespace vgpu::codegen::gpu {
namespace {

Expr hidden_zero(Writer& w) {
    return w.uniform("hidden_zero", uint32, [](const Arguments& /*arguments*/) { return 0; });
}

bool survives_in_15_digits(double value) {
    const std::string digits = fmt::format("{:.15g}", value);
    double read = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), read);
    return read == value;
}

}  // namespace

Expr select(Writer& w, const Expr& condition, const Expr& a, const Expr& b) {
    if (ir::is_float(a->type.element)) return built_in("mix", {b, a, spread(condition, a->type.lanes)});
    if (condition->type.lanes == 1) return choose(condition, a, b);
    return w.call_in_lanes("pick", {{"condition", condition}, {"yes", a}, {"no", b}},
                           [](const Exprs& x) { return choose(x[0], x[1], x[2]); });
}

Expr opaque(Writer& w, const Expr& x) {
    if (!w.target.es) return x;
    // A value may be hidden twice, and two XORs would cancel.
    return built_in("uintBitsToFloat", float32, {built_in("floatBitsToUint", uint32, {x}) | hidden_zero(w)});
}

Expr unfused(Writer& w, const Expr& x) {
    const DType type = x->type.element;
    if (ir::is_float(type)) return x;
    return w.call("unfused_" + short_name(type), {{"x", x}},
                  [&](const Exprs& own) { return own[0] ^ as(type, hidden_zero(w)); });
}

Expr unfused_product(Writer& w, const Expr& a, const Expr& b) {
    const Expr product = infix(a, "*", b);
    return w.target.limits.family.liberties >= ir::Liberties::fuses_products ? opaque(w, product) : product;
}

Expr logical_not(Writer& w, const Expr& x) {
    return w.call("logical_not", {{"x", x}},
                  [&](const Exprs& own) { return as(uint32, own[0]) == hidden_zero(w); });
}

Expr exact_constant(Writer& w, DType type, ir::Bits bits) {
    const auto value = std::bit_cast<double>(bits);
    if (type != float64 || !std::isfinite(value) || survives_in_15_digits(value)) return {type, bits};
    const Expr words(
        {.form = Form::constant, .type = uint64, .text = fmt::format("{}", value), .bits = bits});
    return w.call("exact", {{"bits", words}}, [&](const Exprs& own) {
        return built_in("packDouble2x32", float64, {own[0] ^ hidden_zero(w)});
    });
}

void write_out_if_it_indexes_doubles(Stmts& block) {
    const Expr turns = block.back().operands[0];
    const Expr counter = block.back().operands[2];
    bool indexes_doubles = false;
    for_each_expr(block.back().body, [&](const Expr& x) {
        indexes_doubles |= x->form == Form::index && x->type.element == float64 &&
                           x->operands[1]->variable == counter->variable &&
                           x->operands[0]->variable->storage <= StorageClass::global;
    });
    if (!indexes_doubles) return;
    Stmts body = std::move(block.back().body);
    block.pop_back();
    counter->variable->storage = StorageClass::counter;
    body.insert(body.begin(), {Verb::declare});
    for (ir::Bits turn = 0; turn < turns->bits; ++turn) {
        body.front().operands = {counter, turn};
        block.push_back({.verb = Verb::scope, .body = body});
    }
}

}  // namespace vgpu::codegen::gpu
