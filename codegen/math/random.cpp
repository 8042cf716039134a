#include <array>

#include "codegen/math/formulas.hpp"

namespace vgpu::codegen::math {

/// The first word of Threefry-2x32 with 20 rounds, for the block (counter, 0).
Expr random_bits(Expr counter, Expr key0, Expr key1) {
    constexpr int rounds = 20;
    constexpr std::array rotations{13, 15, 26, 6, 17, 29, 16, 24};
    constexpr std::uint32_t key_parity = 0x1bd11bda;
    const std::array keys{key0.named("key0"), key1.named("key1"), (key0 ^ key1 ^ key_parity).named("key2")};

    Expr a = counter.named("counter") + key0;
    Expr b = key1;
    for (int turn = 1; turn <= rounds; ++turn) {
        const int rotation = rotations[(turn - 1) % rotations.size()];
        a = (a + b).named("a");
        b = (((b << rotation) | (b >> (32 - rotation))) ^ a).named("b");
        if (turn % 4 != 0) continue;
        const int injection = turn / 4;
        a = a + keys[injection % 3];
        b = (b + keys[(injection + 1) % 3] + injection).named("b");
    }
    return a;
}

}  // namespace vgpu::codegen::math
