#include "operations.hpp"

#include <memory>
#include <utility>

#include "library.hpp"

namespace property {
namespace {

constexpr int step_period = 97;

/// Calls `use(pattern, function)` with an operation's text and meaning.
template <class Use>
Expr with_meaning(Binary op, Use use) {
#define MEANING(...) use(#__VA_ARGS__, [](const auto& a, const auto& b) { return __VA_ARGS__; })
    switch (op) {
        case Binary::add: return MEANING((a + b));
        case Binary::multiply: return MEANING((a * b));
        case Binary::maximum: return MEANING(maximum(a, b));
        case Binary::minimum: return MEANING(minimum(a, b));
        case Binary::less: return MEANING((a < b));
        case Binary::greater_equal: return MEANING((a >= b));
        case Binary::equal: return MEANING((a == b));
        case Binary::subtract: return MEANING((a - b));
        case Binary::remainder: return MEANING((a % b));
        case Binary::floor_divide: return MEANING(floor_divide(a, b));
        case Binary::bitwise_and: return MEANING((a & b));
        case Binary::bitwise_or: return MEANING((a | b));
        case Binary::bitwise_xor: return MEANING((a ^ b));
        case Binary::divide: return MEANING((a / b));
        case Binary::pow: return MEANING(pow(a, b));
        case Binary::hypot: return MEANING(hypot(a, b));
        case Binary::atan2: return MEANING(atan2(a, b));
        default: return MEANING(logaddexp(a, b));
    }
#undef MEANING
}

/// Puts the operands' text into a pattern that ends in "(a ... b)".
std::string instantiate(std::string pattern, const std::string& a, const std::string& b) {
    const std::size_t first = pattern.find('(') + 1;
    return pattern.replace(pattern.size() - 2, 1, b).replace(first, 1, a);
}

}  // namespace

Expr literal(const Tensor& data) {
    const auto shared = std::make_shared<const Tensor>(data);
    return {fmt::format("data({}, {})", text_of(data.shape), to_string(data.type)), data,
            Formula(Overloaded{[shared](Scope<Tensor>&) { return *shared; },
                               [shared](Scope<Array>&) { return upload(*shared); }})};
}

Expr filled(const Integers& shape, int value, DType type) {
    Tensor data = broadcast_to(Tensor{.type = type, .values = {static_cast<double>(value)}}, shape);
    return {fmt::format("full({}, {}, {})", text_of(shape), value, to_string(type)), data,
            Formula(Overloaded{[data](Scope<Tensor>&) { return data; },
                               [=](Scope<Array>&) { return vgpu::full(shape, value, type); }})};
}

Expr counting(std::int64_t count) {
    return {fmt::format("arange({})", count), eager::iota({count}),
            Formula(Overloaded{[count](Scope<Tensor>&) { return eager::iota({count}); },
                               [count](Scope<Array>&) { return vgpu::arange(count); }})};
}

Expr binary(Binary op, const Expr& a, const Expr& b) {
    return with_meaning(op, [&](const char* pattern, auto function) {
        return call(instantiate(pattern, a.text, b.text), function, a, b);
    });
}

Expr binary(Binary op, const Expr& a, double b) {
    return with_meaning(op, [&](const char* pattern, auto function) {
        const auto with_b = [=](const auto& x) { return with_scalar(x, b, function); };
        return call(instantiate(pattern, a.text, fmt::format("{}", b)), with_b, a);
    });
}

Expr unary(Unary op, const Expr& a) {
    switch (op) {
        case Unary::negative: return call("(-" + a.text + ')', LAMBDA(-x), a);
        case Unary::abs: return call("abs(" + a.text + ')', LAMBDA(abs(x)), a);
        case Unary::floor: return call("floor(" + a.text + ')', LAMBDA(floor(x)), a);
        case Unary::sin: return call("sin(" + a.text + ')', LAMBDA(sin(x)), a);
        case Unary::exp: return call("exp(" + a.text + ')', LAMBDA(exp(x)), a);
        case Unary::log: return call("log(" + a.text + ')', LAMBDA(log(x)), a);
        case Unary::sigmoid: return call("sigmoid(" + a.text + ')', LAMBDA(sigmoid(x)), a);
        default: return call("tanh(" + a.text + ')', LAMBDA(tanh(x)), a);
    }
}

Expr choice(const Expr& condition, const Expr& a, const Expr& b) {
    const auto function = [](const auto&... operands) { return where(operands...); };
    return call(fmt::format("where({}, {}, {})", condition.text, a.text, b.text), function, condition, a, b);
}

Expr cast(const Expr& a, DType type) {
    if (a.type() == type) return a;
    return call(fmt::format("{}.astype({})", a.text, to_string(type)), LAMBDA(x.astype(type)), a);
}

Expr plus_step(const Expr& a, double scale) {
    const auto formula = [type = a.type(), operand = a.formula, scale](auto& scope) {
        if (!scope.traced_step)
            return with_scalar(operand(scope), scope.step % step_period * scale, std::plus());
        const auto phase = with_scalar(*scope.traced_step, step_period, std::modulus()).astype(type);
        return operand(scope) + with_scalar(phase, scale, std::multiplies());
    };
    return {fmt::format("({} + step % {} * {})", a.text, step_period, scale), a.sample, Formula(formula)};
}

Expr coins(const Integers& shape, int seed, int steps, bool traced) {
    const auto toss = [=](int step) {
        return vgpu::random::Generator(seed + (traced ? 0 : step)).uniform(shape) < 0.5;
    };
    Integers all_steps = shape;
    all_steps.insert(all_steps.begin(), steps);
    Array tosses = vgpu::zeros(all_steps, DType::bool_);
    const auto note = [&](const Array& step, Array so_far) {
        so_far(step) = toss(0);
        return so_far;
    };
    if (traced) tosses = vgpu::iterate_indexed(steps, note, tosses);
    for (int step = 0; step < steps && !traced; ++step) {
        tosses(step) = toss(step);
        vgpu::eval(tosses);
    }
    const auto of_step = [table = std::make_shared<const Tensor>(download(tosses))](int step) {
        return select(*table, Selection{{Pick::Kind::point, step}});
    };
    return {fmt::format("(Generator({}{}).uniform({}) < 0.5)", seed, traced ? "" : " + step", text_of(shape)),
            of_step(0),
            Formula(Overloaded{[=](Scope<Tensor>& scope) { return of_step(scope.step); },
                               [=](Scope<Array>& scope) { return toss(scope.step); }})};
}

Expr selected(const Expr& a, const Selection& selection) {
    return call(fmt::format("{}({})", a.text, text_of(selection)), LAMBDA(select(x, selection)), a);
}

Expr selected(const Expr& a, const Expr& index) {
    return call(fmt::format("{}({})", a.text, index.text), LAMBDA2(select(x, y)), a, index);
}

Expr reshaped(const Expr& a, const Integers& shape) {
    return call(fmt::format("reshape({}, {})", a.text, text_of(shape)), LAMBDA(reshape(x, shape)), a);
}

Expr flipped(const Expr& a, int axis) {
    return call(fmt::format("flip({}, {})", a.text, axis), LAMBDA(flip(x, axis)), a);
}

Expr rolled(const Expr& a, int shift, int axis) {
    return call(fmt::format("roll({}, {}, {})", a.text, shift, axis), LAMBDA(roll(x, shift, axis)), a);
}

Expr bordered(const Expr& a, int width, Border border, int value) {
    constexpr std::array names{"constant", "edge", "reflect", "wrap"};
    const char* name = names.at(static_cast<std::size_t>(border));
    return call(fmt::format("pad({}, {}, Pad::{}, {})", a.text, width, name, value),
                LAMBDA(padded(x, width, border, value)), a);
}

Expr reduced(Reduction op, const Expr& a, const Integers& axes) {
    const std::string arguments = fmt::format("({}, {})", a.text, text_of(axes));
    switch (op) {
        case Reduction::sum: return call("sum" + arguments, LAMBDA(sum(x, axes)), a);
        case Reduction::any: return call("any" + arguments, LAMBDA(any(x, axes)), a);
        case Reduction::all: return call("all" + arguments, LAMBDA(all(x, axes)), a);
        case Reduction::max: return call("max" + arguments, LAMBDA(max(x, axes)), a);
        case Reduction::min: return call("min" + arguments, LAMBDA(min(x, axes)), a);
        default: return call("prod" + arguments, LAMBDA(prod(x, axes)), a);
    }
}

Statement assignment(const std::string& name, const Expr& value) {
    return {fmt::format("{} = {};", name, value.text),
            Action([name, formula = value.formula](auto& scope) {
                scope.variables.insert_or_assign(name, formula(scope));
            }),
            {name}};
}

Statement assignment(const std::string& name, const Selection& target, const Expr& value) {
    const auto function = [target](auto& a, const auto& x) { assign(a, target, x); };
    return change(fmt::format("{}({}) = {};", name, text_of(target), value.text), name, function, value);
}

Statement assignment(const std::string& name, const Selection& target, int value) {
    return change(fmt::format("{}({}) = {};", name, text_of(target), value), name,
                  [=](auto& a) { assign(a, target, value); });
}

Statement assignment(const std::string& name, const Expr& index, const Expr& value) {
    const auto function = [](auto& a, const auto& target, const auto& x) { assign(a, target, x); };
    return change(fmt::format("{}({}) = {};", name, index.text, value.text), name, function, index, value);
}

Statement increment(const std::string& name, const Selection& target, const Expr& value) {
    const auto function = [target](auto& a, const auto& x) { add_into(a, target, x); };
    return change(fmt::format("{}({}) += {};", name, text_of(target), value.text), name, function, value);
}

Statement drop(const std::string& name) {
    return {fmt::format("drop({});", name), Action([name](auto& scope) { scope.variables.erase(name); })};
}

Statement evaluation(const std::vector<std::string>& names) {
    return {fmt::format("eval({});", text_of(names)),
            Action(Overloaded{[](Scope<Tensor>&) {},
                              [names](Scope<Array>& scope) { vgpu::eval(values_of(scope, names)); }})};
}

Statement reading(const std::string& name) {
    return {fmt::format("read({});", name), Action([name](auto& scope) {
                scope.readings.push_back({name, download(scope.variables.at(name))});
            })};
}

Statement periodically(int period, const Statement& statement) {
    return {fmt::format("if (step % {} == 0) {}", period, statement.text),
            Action([period, action = statement.action](auto& scope) {
                if (scope.step % period == 0) action(scope);
            }),
            statement.changes};
}

Statement plain_loop(int steps, const Program& body) {
    return {fmt::format("for (step = 0; step < {}; ++step) {{\n{}}}", steps, text_of(body, "    ")),
            Action([=](auto& scope) {
                const int outer_step = scope.step;
                auto outer_traced_step = std::exchange(scope.traced_step, std::nullopt);
                for (scope.step = 0; scope.step < steps; ++scope.step) run(body, scope);
                scope.step = outer_step;
                scope.traced_step = std::move(outer_traced_step);
            }),
            changes_of(body)};
}

Statement traced_loop(int steps, const Program& body, const std::vector<std::string>& state, bool numbered) {
    const std::string text = fmt::format("{0} = iterate({1}, [&]({2}{0}) {{\n{3}}}, {0});", text_of(state),
                                         steps, numbered ? "step, " : "", text_of(body, "    "));
    return {
        text,
        Action(Overloaded{[plain = plain_loop(steps, body)](Scope<Tensor>& scope) { plain.action(scope); },
                          [=](Scope<Array>& scope) { trace(scope, steps, body, state, numbered); }}),
        changes_of(body)};
}

}  // namespace property
