#include "codegen/glsl/scalars.hpp"

#include "codegen/text/expression.hpp"

namespace vgpu::codegen::glsl {
namespace {

/// A scalar's bits as its register holds them.
ir::Bits extended(ir::Bits bits, DType type) {
    const int spare = 64 - 8 * ir::bytes_of(type);
    return ir::is_signed(type) ? static_cast<ir::Bits>(static_cast<std::int64_t>(bits << spare) >> spare)
                               : bits;
}

bool is_series(const ir::Kernel& kernel, const ir::Statement& scalar) {
    return scalar.op == ir::Op::scalar && kernel.series > 0 && scalar.ref >= kernel.first_series;
}

/// One of the words that the series take in each step.
struct Word {
    ir::Statement scalar;
    bool high = false;
};

std::vector<Word> words_of_step(const ir::Kernel& kernel) {
    std::map<int, ir::Statement> series;
    for (const ir::Kernel* part : ir::bodies_of(kernel)) {
        for (const ir::Statement& statement : part->body) {
            if (is_series(kernel, statement)) series[statement.ref] = statement;
        }
    }
    std::vector<Word> words;
    for (const auto& [ref, scalar] : series) {
        words.push_back({scalar});
        if (ir::bytes_of(scalar.type) == 8) words.push_back({scalar, true});
    }
    return words;
}

/// Each step takes a whole number of pairs of words.
void declare_series(Source& source, const std::vector<Word>& words) {
    const auto word = [words, stride = source.kernel.series](const Arguments& arguments,
                                                             int number) -> ir::Bits {
        const std::int64_t words_per_step = ir::round_up(std::ssize(words), 2);
        const std::int64_t step = number / words_per_step;
        if (step >= arguments.launch.steps || number % words_per_step >= std::ssize(words)) return 0;
        const auto& [scalar, high] = words[number % words_per_step];
        return static_cast<std::uint32_t>(
            extended(arguments.scalars[scalar.ref + step * stride], scalar.type) >> (high ? 32 : 0));
    };
    source.uniform_array("series", ir::series_capacity / 2, [word](const Arguments& arguments, int k) {
        return word(arguments, 2 * k) | word(arguments, 2 * k + 1) << 32;
    });
}

}  // namespace

std::string scalar_argument(Source& source, const ir::Statement& scalar) {
    std::string name = leaf_name(source.kernel, scalar);
    if (is_series(source.kernel, scalar)) return name;
    return source.uniform(name, type_name(scalar.type), uniform_type(scalar.type),
                          [scalar](const Arguments& arguments) {
                              return extended(arguments.scalars[scalar.ref], scalar.type);
                          });
}

void open_step_loop(Source& source) {
    source.main.open("for (int step = 0; step < {}; ++step)", source.integer("steps", &ir::Launch::steps));
    const std::vector<Word> words = words_of_step(source.kernel);
    if (!words.empty()) declare_series(source, words);
    const auto word = [&](std::size_t k) {
        return fmt::format("series[step * {} + {}].{}", ir::ceil_div(std::ssize(words), 2), k / 2,
                           "xy"[k % 2]);
    };
    for (std::size_t k = 0; k < words.size(); ++k) {
        const auto& [scalar, high] = words[k];
        if (high) continue;
        std::string value = word(k);
        if (ir::bytes_of(scalar.type) == 8) value = fmt::format("uvec2({}, {})", value, word(k + 1));
        std::string convert = scalar.type == float32 ? "uintBitsToFloat" : type_name(scalar.type);
        if (scalar.type == float64) convert = "packDouble2x32";
        source.global(fmt::format("{} {};", type_name(scalar.type), leaf_name(source.kernel, scalar)));
        source.main.line("{} = {}({});", leaf_name(source.kernel, scalar), convert, value);
    }
}

}  // namespace vgpu::codegen::glsl
