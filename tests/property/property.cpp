// Random programs must give on the device what they give in the eager reference. tests/README.md lists the
// settings.

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdio>

#include "draft.hpp"
#include "memory.hpp"
#include "seeds.hpp"

namespace property {
namespace {

constexpr int replays = 3;

std::string mismatch(const Tensor& actual, const Tensor& expected) {
    if (actual.shape != expected.shape || actual.type != expected.type) {
        return fmt::format("it is {} {}, not {} {}", to_string(actual.type), text_of(actual.shape),
                           to_string(expected.type), text_of(expected.shape));
    }
    if (std::isinf(expected.error)) return "the reference cannot bound its rounding errors";
    return difference(actual.values, expected.values, {.absolute = expected.error});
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
    const auto is_uncertain = [](const Reading& reading) { return std::isinf(reading.value.error); };
    return std::ranges::any_of(reference.readings, is_uncertain) ? "" : fault_of(program, reference.readings);
}

/// Runs one seed's program and its replays, which meet the plans that the program left in the cache.
bool holds(Draft (*generate)(const Recipe&), int seed) {
    Recipe recipe{.seed = seed, .size_limit = std::stoi(environment("VGPU_PROPERTY_SIZE", "60000"))};
    for (; recipe.replay < replays; ++recipe.replay) {
        const Draft draft = generate(recipe);
        const std::string title = fmt::format("seed {}, replay {}", recipe.seed, recipe.replay);
        announce(title, draft.program);
        const PeakMeter meter;
        const std::string fault = fault_of(draft.program, draft.scope.readings);
        CHECK_MESSAGE(meter.bytes() <= memory_bound(draft.scope), title, ": it takes ", meter.bytes(),
                      " bytes");
        CHECK_MESSAGE(fault.empty(), title, ": ", fault, "\n",
                      text_of(shrunk(draft.program, fault_if_valid), "    "));
        if (!fault.empty()) return false;
    }
    return true;
}

}  // namespace

TEST_CASE("programs") {
    check_seeds([](int seed) { return holds(generate_program, seed); });
}

TEST_CASE("loops") {
    check_seeds([](int seed) { return holds(generate_loop, seed); });
}

}  // namespace property
