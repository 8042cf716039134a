// Random solvers that keep something from each step must take no more memory than they would in NumPy, plus a
// constant. The reference is too slow for them, so the same program with every value evaluated stands in.

#include <doctest/doctest.h>

#include "draft.hpp"
#include "library.hpp"
#include "memory.hpp"
#include "operations.hpp"
#include "seeds.hpp"

namespace property {
namespace {

constexpr int history_steps = 150;
constexpr int history_side = 512;

/// Something far smaller than the grid `u`.
Expr random_sample(Draft& draft, const Expr& u) {
    Dice& dice = draft.form;
    const Expr source = dice.one_in(2) ? u : u * dice.between(2, 5) + rolled(u, 1, dice.below(2));
    const int stride = dice.between(3, 40);
    const Pick strided{.count = history_side / stride, .step = stride};
    const Pick point{.kind = Pick::Kind::point, .start = dice.below(history_side)};
    switch (dice.below(6)) {
        case 0: return selected(source, Selection{strided, strided});
        case 1: return selected(source, Selection{point, strided}) + selected(u, Selection{strided, point});
        case 2:
            return reduced(Reduction::max, source, dice.one_in(2) ? Integers{0, 1} : Integers{dice.below(2)});
        case 3: return selected(source, draft.define(counting(stride) * 7));
        case 4: return reduced(Reduction::sum, selected(source, binary(Binary::equal, u % 64, stride)), {0});
        default:
            return reduced(Reduction::min,
                           call("cumsum(" + source.text + ", 0)", LAMBDA(cumsum(x, 0)), source), {1});
    }
}

/// Gives each step's value a variable of its own, as a vector would.
Statement collection(const std::string& name, const Expr& value) {
    return {fmt::format("{}.push_back({});", name, value.text),
            Action([name, formula = value.formula](auto& scope) {
                scope.variables.emplace(fmt::format("{}[{}]", name, scope.step), formula(scope));
            })};
}

/// Writes each step's value into its row of an array.
Statement log_entry(const std::string& name, const Expr& value) {
    return {fmt::format("{}(step) = {};", name, value.text),
            Action([name, formula = value.formula](auto& scope) {
                assign(scope.variables.at(name), Selection{{.kind = Pick::Kind::point, .start = scope.step}},
                       formula(scope));
            })};
}

/// Adds the variables to `draft`, and gives the statements of one step.
Program random_step(Draft& draft) {
    Dice& dice = draft.form;
    const Integers grid{history_side, history_side};
    const Expr u = draft.input(grid, DType::int32, 0, 1000);
    const auto window = [&](int row, int column) {
        return Selection{{.start = row, .count = history_side - 2},
                         {.start = column, .count = history_side - 2}};
    };
    Program step{dice.among(
        {assignment(u.text, u * 3 + rolled(u, 1, 0) + rolled(u, -1, 1)), assignment(u.text, u * 5 + 1),
         increment(u.text, window(1, 1), selected(u, window(0, 1)) - selected(u, window(1, 2))),
         assignment(u.text, plus_step(literal(u.sample), 1))})};
    if (!dice.one_in(3)) step.push_back(periodically(dice.among({1, 1, 3, 20}), evaluation({u.text})));
    for (int count = dice.between(1, 3); count > 0; --count) {
        const int kind = dice.below(4);
        const Expr value = kind == 0 ? u : random_sample(draft, u);
        Integers shape = value.shape();
        if (kind == 3) shape.insert(shape.begin(), history_steps);
        const Expr kept = draft.define(filled(shape, 0, value.type()));
        step.push_back(kind == 2   ? collection(kept.text, value)
                       : kind == 3 ? log_entry(kept.text, value)
                                   : assignment(kept.text, binary(dice.among({Binary::add, Binary::maximum}),
                                                                  kept, value)));
    }
    return step;
}

struct Outcome {
    std::int64_t peak_bytes = 0;
    std::vector<std::vector<double>> values;
};

Outcome outcome_of(const Draft& start, const Program& step, bool eager) {
    const PeakMeter meter;
    Scope<Array> scope;
    const auto all_values = [&] {
        std::vector<Array> arrays;
        for (const auto& [name, value] : scope.variables) arrays.push_back(value);
        return arrays;
    };
    run(start.program, scope);
    for (scope.step = 0; scope.step < history_steps; ++scope.step) {
        run(step, scope);
        if (eager) vgpu::eval(all_values());
    }
    vgpu::eval(all_values());
    Outcome outcome{meter.bytes()};
    for (const Array& a : all_values()) outcome.values.push_back(a.to_vector<double>());
    return outcome;
}

bool takes_flat_memory(int seed) {
    Draft draft{.form = Dice{seed}, .detail = Dice{seed, 1}};
    const Program step = random_step(draft);
    const std::string title = fmt::format("seed {}", seed);
    announce(title, step);
    const Outcome expected = outcome_of(draft, step, true);
    const Outcome lazy = outcome_of(draft, step, false);
    const bool is_flat = lazy.peak_bytes <= expected.peak_bytes + working_bytes;
    const bool agrees = lazy.values == expected.values;
    CHECK_MESSAGE(is_flat, title, ": it takes ", lazy.peak_bytes, " bytes and needs ", expected.peak_bytes,
                  "\n", text_of(step, "    "));
    CHECK_MESSAGE(agrees, title, ": the values differ\n", text_of(step, "    "));
    return is_flat && agrees;
}

}  // namespace

TEST_CASE("histories") { check_seeds(takes_flat_memory, 5); }

}  // namespace property
