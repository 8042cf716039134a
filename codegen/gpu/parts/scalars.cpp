#include "codegen/gpu/parts/scalars.hpp"

#include "codegen/text/expression.hpp"

namespace vgpu::codegen::gpu {
namespace {

/// A scalar's bits as its register holds them.
ir::Bits extended(ir::Bits bits, DType type) {
    const int spare = 64 - 8 * ir::bytes_of(type);
    return ir::is_signed(type) ? static_cast<ir::Bits>(static_cast<std::int64_t>(bits << spare) >> spare)
                               : bits;
}

bool is_series(const ir::Kernel& kernel, const ir::Statement& scalar) {
    return kernel.series.count > 0 && scalar.argument >= kernel.series.first;
}

/// One of the words that the series take in each step.
struct Word {
    ir::Statement scalar;
    bool high = false;
};

std::vector<Word> words_of_step(const ir::Kernel& kernel) {
    std::map<int, ir::Statement> series;
    for (const ir::Body& body : kernel.bodies) {
        for (const ir::Statement& statement : body.statements) {
            if (is_series(kernel, statement)) series[statement.argument] = statement;
        }
    }
    std::vector<Word> words;
    for (const auto& [argument, scalar] : series) {
        words.push_back({scalar});
        if (ir::bytes_of(scalar.type) == 8) words.push_back({scalar, true});
    }
    return words;
}

/// Each step takes a whole number of pairs of words.
Expr series_of(Writer& w, const std::vector<Word>& words) {
    const auto word = [words, stride = w.kernel.series.count](const Arguments& arguments,
                                                              int number) -> ir::Bits {
        const std::int64_t words_per_step = ir::round_up(std::ssize(words), 2);
        const std::int64_t step = number / words_per_step;
        if (step >= arguments.launch.steps || number % words_per_step >= std::ssize(words)) return 0;
        const auto& [scalar, high] = words[number % words_per_step];
        return static_cast<std::uint32_t>(
            extended(arguments.scalars[scalar.argument + step * stride], scalar.type) >> (high ? 32 : 0));
    };
    return w.global({.name = "series",
                     .type = uint64,
                     .storage = StorageClass::uniform,
                     .extents = {ir::SeriesArguments::capacity / 2},
                     .value = [word](const Arguments& arguments, int k) {
                         return word(arguments, 2 * k) | word(arguments, 2 * k + 1) << 32;
                     }});
}

}  // namespace

Expr scalar_argument(Writer& w, const ir::Statement& scalar) {
    const std::string name = leaf_label(w.kernel, scalar);
    if (is_series(w.kernel, scalar)) return w.global({name, scalar.type, StorageClass::global});
    return w.uniform(name, scalar.type, [scalar](const Arguments& arguments) {
        return extended(arguments.scalars[scalar.argument], scalar.type);
    });
}

void select_step(Writer& w, const Expr& step) {
    const std::vector<Word> words = words_of_step(w.kernel);
    const auto word = [&](int k) {
        return word_of(series_of(w, words)[step * ir::ceil_div(std::ssize(words), 2) + k / 2], k % 2);
    };
    for (int k = 0; k < std::ssize(words); ++k) {
        if (words[k].high) continue;
        const DType type = words[k].scalar.type;
        const Expr bits = ir::bytes_of(type) == 8 ? construct(uint64, {word(k), word(k + 1)}) : word(k);
        const bool is_real = type == float32 || type == float64;
        w.set(scalar_argument(w, words[k].scalar),
              is_real ? built_in(type == float32 ? "uintBitsToFloat" : "packDouble2x32", type, {bits})
                      : as(type, bits));
    }
}

void for_each_step(Writer& w, const std::function<void(const Expr& step)>& body) {
    w.loop("step", w.integer("steps", &ir::Launch::steps), [&](const Expr& step) {
        select_step(w, step);
        body(step);
    });
}

}  // namespace vgpu::codegen::gpu
