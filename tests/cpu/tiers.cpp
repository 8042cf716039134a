#include <doctest/doctest.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <random>

#include "rig.hpp"
#include "runtime/inspect/counters.hpp"
#include "scratch_folder.hpp"

using namespace vgpu;
using namespace vgpu::test;

namespace {

constexpr std::int64_t count = 3001;

/// Random bits, mixed with the ordinary and the special values that they would rarely hit.
template <class T>
Bytes assorted(std::mt19937_64& random) {
    using Limits = std::numeric_limits<T>;
    const std::array<T, 8> special{0,
                                   1,
                                   static_cast<T>(-1),
                                   static_cast<T>(-0.0),
                                   Limits::lowest(),
                                   Limits::max(),
                                   Limits::infinity(),
                                   Limits::quiet_NaN()};
    std::vector<T> values(count);
    for (T& value : values) {
        const std::uint64_t bits = random();
        std::memcpy(&value, &bits, sizeof value);
        if (random() % 2 == 0) value = static_cast<T>(static_cast<T>(static_cast<std::int16_t>(bits)) / 100);
        if (random() % 4 == 0) value = special[bits % special.size()];
    }
    return bytes_from(values);
}

Bytes assorted(DType type, std::mt19937_64& random) {
    if (type == float32) return assorted<float>(random);
    if (type == float64) return assorted<double>(random);
    if (ir::bytes_of(type) == 8) return assorted<std::int64_t>(random);
    if (ir::bytes_of(type) == 4) return assorted<std::int32_t>(random);
    if (ir::bytes_of(type) == 2) return assorted<std::int16_t>(random);
    Bytes bytes = assorted<std::int8_t>(random);
    for (std::byte& byte : bytes) byte &= std::byte(type == bool_ ? 1 : 255);
    return bytes;
}

bool takes(ir::TypeRule rule, DType type) {
    switch (rule) {
        case ir::TypeRule::any:
        case ir::TypeRule::predicate: return true;
        case ir::TypeRule::number: return type != bool_;
        case ir::TypeRule::floating: return ir::is_float(type);
        case ir::TypeRule::bits: return !ir::is_float(type);
        case ir::TypeRule::integer: return ir::is_integer(type);
        default: return false;
    }
}

/// One kernel with an output for every op and every cast that takes `type`.
Rig every_op(DType type) {
    std::mt19937_64 random(7);
    Rig rig(ir::Map{}, {count});
    const int table = rig.input(type, assorted(type, random));
    const std::vector operands{rig.load(table), rig.load(rig.input(type, assorted(type, random)))};
    const int condition = rig.load(rig.input(bool_, assorted(bool_, random)));
    const int position = rig.load(rig.input(int32, assorted(int32, random)));
    for (std::size_t row = 0; row < ir::op_table.size(); ++row) {
        const ir::OpInfo& op = ir::op_table[row];
        if (!takes(op.rule, type)) continue;
        rig.store(rig.apply(static_cast<Op>(row), op.rule == ir::TypeRule::predicate ? bool_ : type,
                            {operands.begin(), operands.begin() + op.arity}));
    }
    for (std::size_t to = 0; to < ir::kernel_types; ++to) {
        rig.store(rig.apply(Op::cast, static_cast<DType>(to), {operands[0]}));
    }
    rig.store(rig.apply(Op::where, type, {condition, operands[0], rig.scalar(type, 1)}));
    rig.store(rig.apply(Op::gather, type, {position}, table));
    if (type == uint32) {
        rig.store(rig.apply(Op::multiply_high, type, operands));
        rig.store(rig.apply(Op::random_bits, type, {operands[0], operands[1], rig.scalar(type, 42)}));
    }
    return rig;
}

template <class Word>
Bytes with_one_nan(const Bytes& bytes, Word infinity) {
    std::vector<Word> words = elements_from<Word>(bytes);
    const Word nan = std::numeric_limits<Word>::max() / 2;
    std::ranges::replace_if(
        words, [&](Word word) { return (word & nan) > infinity; }, nan);
    return bytes_from(words);
}

/// A NaN's sign and payload depend on the order of an instruction's operands, which compilers choose.
Bytes with_one_nan(const Bytes& bytes, DType type) {
    if (type == float16) return with_one_nan<std::uint16_t>(bytes, 0x7c00);
    if (type == float32) return with_one_nan<std::uint32_t>(bytes, 0x7f800000);
    return type == float64 ? with_one_nan<std::uint64_t>(bytes, 0x7ffULL << 52) : bytes;
}

Rig doubling() {
    Rig rig(ir::Map{}, {3});
    const int x = rig.load(rig.input(float32, bytes_from<float>({1, 2, 3})));
    rig.store(rig.apply(Op::add, float32, {x, x}));
    return rig;
}

}  // namespace

TEST_CASE("the interpreter and compiled code give the same bits for every op on every type") {
    for (std::size_t row = 0; row < ir::kernel_types; ++row) {
        const Rig rig = every_op(static_cast<DType>(row));
        const std::vector<Bytes> interpreted = rig.run_in(JitMode::never);
        const std::vector<Bytes> compiled = rig.run_in(JitMode::always);
        for (std::size_t k = 0; k < compiled.size(); ++k) {
            const ir::Statement& statement = rig.kernel.body().statements[rig.kernel.body().stores[k].value];
            INFO(ir::info(statement.op).name, " from ", ir::type_table[row].name, " to ", statement.type);
            CHECK(
                (with_one_nan(compiled[k], statement.type) == with_one_nan(interpreted[k], statement.type)));
        }
    }
}

TEST_CASE("a kernel that was compiled comes from the disk cache") {
    const Rig rig = doubling();
    rig.run_in(JitMode::always);
    const std::int64_t compiles = runtime::counters().compiles;
    const std::int64_t hits = runtime::counters().disk_hits;
    CHECK(rig.result<float>({.jit = JitMode::automatic}) == std::vector<float>{2, 4, 6});
    CHECK(runtime::counters().compiles == compiles);
    CHECK(runtime::counters().disk_hits == hits + 1);
}

TEST_CASE("a compiler that is missing, fails or writes nothing leaves the interpreter running") {
    for (const char* compiler : {"vgpu-no-such-compiler", "false", "true"}) {
        const std::int64_t before = native_kernels();
        CHECK(doubling().result<float>({.jit = JitMode::always, .compiler = compiler}) ==
              std::vector<float>{2, 4, 6});
        CHECK(native_kernels() == before);
    }
}

TEST_CASE("a hot kernel is compiled in the background, and a cold one is not") {
    // A compiler with a new path has nothing in the disk cache.
    const ScratchFolder folder;
    write_file(folder / "cc", "#!/bin/sh\nexec cc \"$@\"\n");
    std::filesystem::permissions(folder / "cc", std::filesystem::perms::owner_all);
    const auto backend = cpu::make_backend({.jit = JitMode::automatic, .compiler = folder / "cc"});
    const Rig rig = doubling();
    const auto input = backend->allocate(256);
    const auto output = backend->allocate(256);
    const std::array buffers{input.get(), output.get()};
    backend->upload(*input, rig.data[0]);

    const std::int64_t before = native_kernels();
    const auto program = backend->prepare(rig.kernel, false);
    const auto launch = [&] {
        Bytes result = rig.data[1];
        backend->upload(*output, result);
        backend->dispatch(*program, {rig.launch, buffers, {}});
        backend->download(*output, result);
        return elements_from<float>(result) == std::vector<float>{2, 4, 6};
    };
    CHECK(launch());
    CHECK(native_kernels() == before);
    const auto give_up = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    bool always_right = true;
    while (native_kernels() == before && std::chrono::steady_clock::now() < give_up) always_right &= launch();
    CHECK(native_kernels() == before + 1);
    CHECK((always_right && launch()));
}
