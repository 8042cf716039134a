#include "backend_cpu/interpreter/primitives.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "backend_cpu/blocks/element_types.hpp"
#include "backend_cpu/machine/isa.hpp"

namespace vgpu::cpu {
namespace {

using codegen::Prim;
using Mask = std::uint32_t;

template <class T>
[[gnu::always_inline]] inline T* chunk_at(const ValueLanes& lanes, std::int64_t position) {
    return elements<T>(lanes.data) + (position & lanes.position_mask);
}

/// Applies `Function` to operands of the types `Operands` in every lane.
template <class Function, class... Operands>
struct Lanewise {
    using Result = std::invoke_result_t<Function, Operands...>;

    template <std::size_t... k>
    [[gnu::always_inline]] static void run(const ValueLanes* values, const Wiring& wiring, int count) {
        Result* const results = elements<Result>(values[wiring.result].data);
        const std::array operands{values[wiring.operands[k]]...};
        for (std::int64_t first = 0; first < count; first += chunk_lanes) {
            chunk(results + first, chunk_at<Operands>(operands[k], first)...);
        }
    }

    [[gnu::always_inline]] static void chunk(Result* results, const Operands*... operands) {
#pragma omp simd
        for (int lane = 0; lane < chunk_lanes; ++lane) results[lane] = Function{}(operands[lane]...);
    }

    template <std::size_t... k>
    static LaneLoop loop(std::index_sequence<k...> /*operands*/) {
        return vectorised<&run<k...>>();
    }
};

template <class... Operands, class Function>
LaneLoop lanewise(Function /*function*/) {
    return Lanewise<Function, Operands...>::loop(std::index_sequence_for<Operands...>());
}

constexpr Mask mask(bool condition) { return condition ? ~Mask{0} : 0; }

/// A float that the integer cannot hold gives any value, which the sanitiser need not report.
template <class To>
struct Convert {
    template <class From>
    __attribute__((no_sanitize("float-cast-overflow"))) To operator()(From value) const {
        return static_cast<To>(value);
    }
};

template <class T>
LaneLoop float_loop(Prim prim) {
    switch (prim) {
        case Prim::divide: return lanewise<T, T>(std::divides<T>());
        case Prim::abs: return lanewise<T>([](T a) { return std::abs(a); });
        case Prim::sqrt: return lanewise<T>([](T a) { return std::sqrt(a); });
        case Prim::floor: return lanewise<T>([](T a) { return std::floor(a); });
        case Prim::multiply_add:
            if (info(host_isa()).fused_multiply_add) {
                return lanewise<T, T, T>([](T a, T b, T c) { return std::fma(a, b, c); });
            }
            return lanewise<T, T, T>([](T a, T b, T c) { return a * b + c; });
        default: internal_error("the interpreter lacks an instruction on floats");
    }
}

template <class T>
LaneLoop integer_loop(Prim prim) {
    using U = Wrapping<T>;
    using std::uint32_t;
    static constexpr uint32_t counts = 8 * sizeof(T) - 1;
    switch (prim) {
        case Prim::divide: return lanewise<U, U>([](U a, U b) { return a / std::max<U>(b, 1); });
        case Prim::bit_and: return lanewise<U, U>(std::bit_and<U>());
        case Prim::bit_or: return lanewise<U, U>(std::bit_or<U>());
        case Prim::bit_xor: return lanewise<U, U>(std::bit_xor<U>());
        case Prim::bit_not: return lanewise<U>(std::bit_not<U>());
        case Prim::shift_left:
            return lanewise<U, uint32_t>([](U a, uint32_t n) { return a << (n & counts); });
        case Prim::shift_right:
            return lanewise<T, uint32_t>([](T a, uint32_t n) { return a >> (n & counts); });
        default: internal_error("the interpreter lacks an instruction on integers");
    }
}

template <class T>
LaneLoop number_loop(Prim prim) {
    using W = Wrapping<T>;
    switch (prim) {
        case Prim::add: return lanewise<W, W>(std::plus<W>());
        case Prim::subtract: return lanewise<W, W>(std::minus<W>());
        case Prim::multiply: return lanewise<W, W>(std::multiplies<W>());
        case Prim::negate: return lanewise<W>(std::negate<W>());
        case Prim::min: return lanewise<T, T>([](T a, T b) { return a < b ? a : b; });
        case Prim::max: return lanewise<T, T>([](T a, T b) { return a > b ? a : b; });
        case Prim::less: return lanewise<T, T>([](T a, T b) { return mask(a < b); });
        case Prim::less_equal: return lanewise<T, T>([](T a, T b) { return mask(a <= b); });
        case Prim::equal: return lanewise<T, T>([](T a, T b) { return mask(a == b); });
        case Prim::not_equal: return lanewise<T, T>([](T a, T b) { return mask(a != b); });
        default: break;
    }
    if constexpr (std::is_floating_point_v<T>) {
        return float_loop<T>(prim);
    } else {
        return integer_loop<T>(prim);
    }
}

template <class Word>
LaneLoop select_loop() {
    return lanewise<Mask, Word, Word>([](Mask condition, Word a, Word b) { return condition != 0 ? a : b; });
}

LaneLoop convert_loop(DType to, DType from) {
    return with_number_type(to, [from]<class To>(To) {
        return with_number_type(from, []<class From>(From) { return lanewise<From>(Convert<To>()); });
    });
}

template <class Word, class Position>
void look_up_words(const codegen::BlockBuffer& table, const Position* positions, Word* results, int count) {
    const Word* const words = elements<Word>(table.data);
    const std::int64_t last = std::max<std::int64_t>(table.size - 1, 0);
    for (int lane = 0; lane < count; ++lane) {
        results[lane] = words[std::clamp<std::int64_t>(positions[lane], 0, last)];
    }
}

[[gnu::always_inline]] inline void join_masks(const Mask* masks, int count, Mask* result) {
    *result = std::accumulate(masks, masks + count, Mask{0}, std::bit_or<>());
}

}  // namespace

LaneLoop loop_for(Prim prim, DType result, DType operand) {
    switch (prim) {
        case Prim::convert: return convert_loop(result, operand);
        case Prim::select:
            return ir::bytes_of(result) == 8 ? select_loop<std::uint64_t>() : select_loop<std::uint32_t>();
        case Prim::multiply_high:
            return lanewise<std::uint32_t, std::uint32_t>(
                [](std::uint64_t a, std::uint64_t b) { return static_cast<std::uint32_t>(a * b >> 32); });
        default:
            return with_number_type(register_type(operand),
                                    [prim]<class T>(T) { return number_loop<T>(prim); });
    }
}

LaneLoop widening_loop(DType type) {
    switch (type) {
        case bool_: return lanewise<std::uint8_t>([](std::uint8_t a) { return mask(a != 0); });
        case int8: return lanewise<std::int8_t>(Convert<std::int32_t>());
        case uint8: return lanewise<std::uint8_t>(Convert<std::uint32_t>());
        case int16: return lanewise<std::int16_t>(Convert<std::int32_t>());
        default: return lanewise<std::uint16_t>(Convert<std::uint32_t>());
    }
}

LaneLoop narrowing_loop(DType type) {
    if (type == bool_) return lanewise<Mask>([](Mask a) { return static_cast<std::uint8_t>(a & 1); });
    if (ir::bytes_of(type) == 1) return lanewise<std::uint32_t>(Convert<std::uint8_t>());
    return lanewise<std::uint32_t>(Convert<std::uint16_t>());
}

void look_up(const codegen::BlockBuffer& table, DType type, const std::byte* positions, DType position_type,
             std::byte* result, int count) {
    with_word_type(ir::bytes_of(type), [&]<class Word>(Word) {
        if (position_type == int64) {
            look_up_words(table, elements<std::int64_t>(positions), elements<Word>(result), count);
        } else {
            look_up_words(table, elements<std::int32_t>(positions), elements<Word>(result), count);
        }
    });
}

bool any_lane(const std::byte* bools, int count) {
    Mask any = 0;
    vectorised<&join_masks>()(elements<Mask>(bools), count, &any);
    return any != 0;
}

}  // namespace vgpu::cpu
