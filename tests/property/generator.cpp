// Random statements, and whole programs.

#include <algorithm>
#include <cmath>

#include "draft.hpp"
#include "operations.hpp"

namespace property {
namespace {

Expr random_variable(Draft& draft) { return random_expr(draft, 0); }

void add_definition(Draft& draft) { draft.define(random_expr(draft, draft.form.between(1, 4))); }

void add_update(Draft& draft) {
    const Expr a = random_variable(draft);
    const Expr b = random_operand(draft, a.shape(), a.type(), 2);
    draft.add(assignment(a.text, random_arithmetic(draft, a, b)));
}

/// The variable may become a view, a constant or another variable, and need not depend on what it was.
void add_replacement(Draft& draft) {
    const Expr a = random_variable(draft);
    const bool constant = draft.form.one_in(8);
    draft.add(assignment(
        a.text, constant ? filled(a.shape(), 1, a.type()) : random_like(draft, a.shape(), a.type(), 2)));
}

void add_exchange(Draft& draft) {
    const Expr a = random_variable(draft);
    std::vector<std::string> alike = draft.names();
    std::erase_if(alike, [&](const std::string& name) {
        const Tensor& other = draft.scope.variables.at(name);
        return other.shape != a.shape() || other.type != a.type();
    });
    const Expr b = draft.variable(draft.form.among(alike));
    const Expr old = draft.define(a);
    draft.add(assignment(a.text, b));
    draft.add(assignment(b.text, old));
}

/// A value for part of a variable, which often comes from another part of the same variable.
Expr random_source(Draft& draft, const Expr& a, const Selection& target) {
    const Expr old = selected(a, target);
    const auto neighbour = [&] { return selected(a, moved(draft, target, a.shape())); };
    const auto other = [&] { return random_operand(draft, old.shape(), a.type(), 2); };
    switch (draft.form.below(6)) {
        case 0: return neighbour();
        case 1: return random_arithmetic(draft, old, neighbour());
        case 2: return random_arithmetic(draft, old, other());
        case 3: {
            const Expr first = neighbour();
            return random_arithmetic(draft, first, other());
        }
        default: return other();
    }
}

void add_slice_assignments(Draft& draft) {
    const std::string name = random_variable(draft).text;
    for (int count = draft.form.among({1, 1, 2, 4}); count > 0; --count) {
        const Expr a = draft.variable(name);
        if (a.rank() == 0) return;
        const Selection target = random_selection(draft, a.shape());
        switch (draft.form.below(6)) {
            case 0: draft.add(assignment(name, target, draft.detail.below(2))); break;
            case 1: draft.add(increment(name, target, random_source(draft, a, target))); break;
            default: draft.add(assignment(name, target, random_source(draft, a, target)));
        }
    }
}

void add_indexed_assignment(Draft& draft) {
    const Expr a = random_variable(draft);
    if (a.rank() == 0) return;
    const Expr index = random_index(draft, a.shape());
    draft.add(assignment(a.text, index, random_operand(draft, selected(a, index).shape(), a.type(), 1)));
}

/// Whether the copy is still held is a detail, so a replay may find shared what the first run owned.
void add_copy(Draft& draft) {
    const std::string copy = draft.define(random_variable(draft)).text;
    if (draft.detail.one_in(2)) draft.add(assignment(copy, filled({}, 0, DType::int32)));
}

void add_drop(Draft& draft) { draft.add(drop(random_variable(draft).text)); }
void add_reading(Draft& draft) { draft.add(reading(random_variable(draft).text)); }

void add_evaluation(Draft& draft) {
    std::vector<std::string> names(draft.form.between(1, 3));
    for (std::string& name : names) name = random_variable(draft).text;
    draft.add(evaluation(names));
}

void add_step_number(Draft& draft) {
    const Expr a = random_variable(draft);
    if (a.type() != DType::bool_) draft.add(assignment(a.text, plus_step(a, 1)));
}

void add_repetition(Draft& draft);

constexpr std::array body_adders{add_definition,
                                 add_update,
                                 add_update,
                                 add_update,
                                 add_replacement,
                                 add_exchange,
                                 add_slice_assignments,
                                 add_slice_assignments,
                                 add_indexed_assignment,
                                 add_step_number,
                                 add_repetition};

/// A loop around any statements that keep shapes and types, which may be loops themselves.
void add_repetition(Draft& draft) {
    if (draft.nesting == 2) return;
    if (draft.scope.variables.empty()) random_input(draft);
    Draft body = draft;
    body.program.clear();
    ++body.nesting;
    const bool traced = body.form.one_in(2);
    for (int count = body.form.between(1, 4); count > 0; --count) body.form.among(body_adders)(body);
    if (!traced && body.form.one_in(4)) {
        // Some steps differ from the others.
        add_update(body);
        body.program.back() = periodically(body.form.among({2, 3, 5, 11}), body.program.back());
    }
    if (traced || draft.nesting > 0 || body.form.one_in(2)) body.drop_all_but(draft);

    const int longest = body.form.among({3, 9, draft.nesting > 0 ? 9 : 40});
    const int steps = body.form.between(traced ? 0 : 1, longest) + body.detail.among({0, 0, 1});
    draft.form = body.form;
    draft.detail = body.detail;
    draft.defined = body.defined;
    if (!traced) return draft.add(plain_loop(steps, body.program));
    // A variable that the body does not change is mostly captured, but may be a state as well.
    std::vector<std::string> state = draft.names();
    const std::string spare = draft.form.among(state);
    const std::set<std::string> changes = changes_of(body.program);
    std::erase_if(state, [&](const std::string& name) { return !changes.contains(name); });
    if (state.empty() || (!changes.contains(spare) && draft.form.one_in(4))) state.push_back(spare);
    draft.add(traced_loop(steps, body.program, state, true));
}

constexpr std::array adders{add_repetition,
                            add_definition,
                            add_definition,
                            add_definition,
                            add_definition,
                            add_update,
                            add_slice_assignments,
                            add_slice_assignments,
                            add_slice_assignments,
                            add_indexed_assignment,
                            add_copy,
                            add_drop,
                            add_drop,
                            add_reading,
                            add_evaluation,
                            add_evaluation};

Integers random_extents(Dice dice, std::int64_t size_limit) {
    const bool quads = dice.one_in(3);
    Integers extents(3);
    for (auto& extent : extents) extent = quads ? 4 * dice.between(1, 5) : dice.between(1, 9);
    if (dice.one_in(4)) {
        // Matrices that are wide enough for tiles.
        const auto widest = static_cast<int>(std::sqrt(size_limit));
        for (auto& extent : extents)
            extent = dice.between(16, std::max(16, dice.one_in(2) ? widest : widest / 4)) & (quads ? ~3 : ~0);
        return extents;
    }
    if (dice.one_in(12)) extents.push_back(0);
    if (dice.one_in(3)) extents.push_back(quads ? dice.among({32, 64, 132, 256}) : dice.between(17, 300));
    if (dice.one_in(8)) extents.push_back(dice.between(size_limit / 200, size_limit / 8) * (quads ? 4 : 1));
    return extents;
}

/// Whether a rounding could decide no value. Finite differences also need values of moderate size.
bool is_certain(const Draft& draft) {
    const bool has_derivatives = draft.numbers == Numbers::real || draft.numbers == Numbers::smooth;
    return std::ranges::all_of(draft.scope.variables, [&](const auto& variable) {
        return std::isfinite(variable.second.error) &&
               (!has_derivatives || magnitude(variable.second) < 1000);
    });
}

/// Each statement has dice of its own, so that a replay which strays in one statement agrees again in the
/// next.
void reseed(Draft& draft, const Recipe& recipe, int position) {
    draft.form = Dice{recipe.seed, position};
    draft.detail = Dice{recipe.seed, position, recipe.replay};
}

/// Adds statements, but none whose result is uncertain.
void add_statements(Draft& draft, const Recipe& recipe, int count) {
    for (int position = 1; position <= count; ++position) {
        reseed(draft, recipe, position);
        Draft attempt = draft;
        attempt.form.among(adders)(attempt);
        if (is_certain(attempt)) draft = std::move(attempt);
    }
}

Draft empty_draft(const Recipe& recipe, Numbers numbers) {
    Draft draft{.extents = random_extents(Dice{recipe.seed, -1, recipe.replay / 2}, recipe.size_limit),
                .size_limit = recipe.size_limit,
                .numbers = numbers};
    reseed(draft, recipe, 0);
    return draft;
}

Draft with_readings(Draft draft, Dice outline) {
    const std::vector<std::string> names = outline.shuffled(draft.names());
    if (outline.one_in(2)) draft.add(evaluation(names));
    for (const std::string& name : names) draft.add(reading(name));
    return draft;
}

}  // namespace

Draft generate_program(const Recipe& recipe) {
    Dice outline{recipe.seed};
    Draft draft = empty_draft(recipe, recipe.seed % 2 == 0 ? Numbers::whole : Numbers::full);
    add_statements(draft, recipe, outline.between(3, 14));
    return with_readings(std::move(draft), outline);
}

Draft generate_loop(const Recipe& recipe) {
    Dice outline{recipe.seed};
    Draft draft = empty_draft(recipe, recipe.seed % 2 == 0 ? Numbers::whole : Numbers::full);
    add_loop(draft);
    add_statements(draft, recipe, outline.below(3));
    return with_readings(std::move(draft), outline);
}

Function generate_function(const Recipe& recipe) {
    Dice outline{recipe.seed};
    Draft draft = empty_draft(recipe, recipe.seed % 2 == 0 ? Numbers::smooth : Numbers::real);
    draft.extents = {outline.between(2, 4), outline.between(2, 7), outline.between(1, 9)};
    for (int count = outline.between(1, 3); count > 0; --count) random_input(draft);
    Function function{.parameters = draft.scope};
    draft.program.clear();
    add_statements(draft, recipe, outline.between(4, 14));
    function.body = std::move(draft.program);
    return function;
}

}  // namespace property
