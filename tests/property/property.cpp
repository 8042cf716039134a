// Random programs must give on the device what they give in the eager reference. tests/README.md lists the
// settings.

#include <doctest/doctest.h>

#include <cstdio>

#include "compare.hpp"
#include "draft.hpp"

namespace property {
namespace {

constexpr int replays = 3;
constexpr int most_failures = 10;
/// Only loops that contract may round. Their values stay below a few hundred.
constexpr Tolerance rounding{.relative = 1e-5, .absolute = 1e-4};

std::string mismatch(const Tensor& actual, const Tensor& expected) {
    if (actual.shape != expected.shape || actual.type != expected.type) {
        return fmt::format("it is {} {}, not {} {}", to_string(actual.type), text_of(actual.shape),
                           to_string(expected.type), text_of(expected.shape));
    }
    return difference(actual.values, expected.values, expected.exact ? Tolerance{} : rounding);
}

/// Runs a program in the library, and says what went wrong. Empty if nothing did.
std::string fault_of(const Program& program, const std::vector<Reading>& expected) {
    Scope<Array> scope;
    try {
        run(program, scope);
    } catch (const std::exception& error) {
        return fmt::format("it throws: {}", error.what());
    }
    for (std::size_t k = 0; k < expected.size(); ++k) {
        const std::string fault = mismatch(scope.readings.at(k).value, expected[k].value);
        if (!fault.empty()) return fmt::format("reading {}: {}", expected[k].name, fault);
    }
    return "";
}

/// As `fault_of`, for a program that may have lost a statement that it needs.
std::string fault_if_valid(const Program& program) {
    Scope<Tensor> reference;
    try {
        run(program, reference);
    } catch (const std::logic_error&) {
        return "";
    }
    return fault_of(program, reference.readings);
}

/// Removes every statement that the fault does not depend on.
Program shrunk(Program program) {
    for (auto k = std::ssize(program) - 1; k >= 0; --k) {
        Program shorter = program;
        shorter.erase(shorter.begin() + k);
        if (!fault_if_valid(shorter).empty()) program = std::move(shorter);
    }
    return program;
}

/// Runs one seed's program and its replays, which meet the plans that the program left in the cache.
bool holds(Recipe recipe) {
    for (recipe.replay = 0; recipe.replay < replays; ++recipe.replay) {
        const Draft draft = generate(recipe);
        const std::string title = fmt::format("seed {}, replay {}", recipe.seed, recipe.replay);
        if (!environment("VGPU_PROPERTY_TRACE").empty()) {
            fmt::print(stderr, "{}:\n{}", title, text_of(draft.program, "    "));
        }
        const std::string fault = fault_of(draft.program, draft.scope.readings);
        CHECK_MESSAGE(fault.empty(), title, ": ", fault, "\n", text_of(shrunk(draft.program), "    "));
        if (!fault.empty()) return false;
    }
    return true;
}

void check_seeds(bool loop) {
    const int first = std::stoi(environment("VGPU_PROPERTY_SEED", "0"));
    const int count = std::stoi(environment("VGPU_PROPERTY_COUNT", "100"));
    const int size_limit = std::stoi(environment("VGPU_PROPERTY_SIZE", "60000"));
    int failures = 0;
    for (int seed = first; seed < first + count && failures < most_failures; ++seed) {
        if (!holds({.seed = seed, .size_limit = size_limit, .loop = loop})) ++failures;
    }
}

}  // namespace

TEST_CASE("programs") { check_seeds(false); }
TEST_CASE("loops") { check_seeds(true); }

}  // namespace property
