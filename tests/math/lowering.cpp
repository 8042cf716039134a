// Properties of the lowered code itself, which no device is needed for.
#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <random>

#include "codegen/routine/lower.hpp"
#include "harness/model.hpp"

using namespace vgpu;
using codegen::Prim;
using ir::Op;

namespace {

codegen::Module lower_op(Op op, DType type, const codegen::MathTarget& target = {}) {
    ir::Body body;
    ir::Statement statement{op, type};
    for (int k = 0; k < ir::info(op).arity; ++k) {
        body.statements.push_back({Op::load, type});
        statement.operands[k] = k;
    }
    body.statements.push_back(statement);
    body.stores.push_back({.value = ir::info(op).arity});
    return codegen::lower(body, target).module;
}

std::vector<std::string> helper_names(const codegen::Module& module) {
    std::vector<std::string> names(module.helpers.size());
    std::ranges::transform(module.helpers, names.begin(), &codegen::Routine::name);
    return names;
}

using Block = std::array<std::uint32_t, 2>;

Block threefry(Block x, Block key) {
    const std::array keys{key[0], key[1], key[0] ^ key[1] ^ 0x1bd11bda};
    const std::array<std::array<int, 4>, 2> rotations{{{13, 15, 26, 6}, {17, 29, 16, 24}}};
    for (std::uint32_t group = 0;; ++group) {
        x = {x[0] + keys[group % 3], x[1] + keys[(group + 1) % 3] + group};
        if (group == 5) return x;
        for (const int rotation : rotations[group % 2])
            x = {x[0] + x[1], std::rotl(x[1], rotation) ^ (x[0] + x[1])};
    }
}

}  // namespace

TEST_CASE("random bits are Threefry-2x32-20") {
    // Known answers for the generator, which vouch for the plain version above.
    REQUIRE(threefry({0, 0}, {0, 0}) == Block{0x6b200159, 0x99ba4efe});
    REQUIRE(threefry({0x243f6a88, 0x85a308d3}, {0x13198a2e, 0x03707344}) == Block{0xc4923a9c, 0x483df7a0});

    const codegen::Module module = lower_op(Op::random_bits, uint32);
    std::mt19937 random;
    const auto word = [&] { return static_cast<std::uint32_t>(random()); };
    for (int i = 0; i < 100; ++i) {
        const std::uint32_t counter = word();
        const Block key{word(), word()};
        const std::array<ir::Bits, 3> arguments{counter, key[0], key[1]};
        CHECK(test::simulate({}, module, arguments)[0] == threefry({counter, 0}, key)[0]);
    }
}

TEST_CASE("a module holds only the helpers that it calls") {
    using Names = std::vector<std::string>;
    CHECK(helper_names(lower_op(Op::add, float32)).empty());
    CHECK(helper_names(lower_op(Op::divide, float32)).empty());
    CHECK(helper_names(lower_op(Op::divide, float32, {.exact_division = false})) == Names{"divide_f32"});
    CHECK(helper_names(lower_op(Op::sin, float64)) == Names{"sin_large_f64", "sin_f64"});
}

TEST_CASE("fast mode takes the driver's functions for float32 only") {
    const codegen::MathTarget fast{.exact_division = false, .fast = true};
    const codegen::Module module = lower_op(Op::sin, float32, fast);
    CHECK(module.helpers.empty());
    CHECK(module.main.code.back().prim == Prim::builtin);
    CHECK(module.main.code.back().name == "sin");
    CHECK(lower_op(Op::divide, float32, fast).main.code.back().prim == Prim::divide);
    CHECK(lower_op(Op::sin, float64, fast).main.code.back().prim == Prim::call);
}
