#include "codegen/c/vectors.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "codegen/text/spelling.hpp"
#include "ir/base/errors.hpp"

namespace vgpu::codegen {
namespace {

struct Definition {
    std::string_view name;
    std::string_view pattern;           ///< With fields between dollar signs: see `CVectors::field`.
    std::string_view narrow_pattern{};  ///< Takes its place for bool and the 8- and 16-bit types.
};

// Compilers turn these loops over lanes into single instructions, which C has no portable names for.
constexpr std::array<Definition, 16> definitions_by_name{{
    {"all", "INLINE $V$ $F$($E$ x) { return x - ($V$){0}; }\n"},
    {"abs", "INLINE $V$ $F$($V$ a) { EACH_LANE a[k] = __builtin_fabs$f$(a[k]); return a; }\n"},
    {"sqrt", "INLINE $V$ $F$($V$ a) { EACH_LANE a[k] = __builtin_sqrt$f$(a[k]); return a; }\n"},
    {"floor", "INLINE $V$ $F$($V$ a) { EACH_LANE a[k] = __builtin_floor$f$(a[k]); return a; }\n"},
    {"min", "INLINE $V$ $F$($V$ a, $V$ b) { EACH_LANE a[k] = a[k] < b[k] ? a[k] : b[k]; return a; }\n"},
    {"max", "INLINE $V$ $F$($V$ a, $V$ b) { EACH_LANE a[k] = a[k] > b[k] ? a[k] : b[k]; return a; }\n"},
    {"fma", R"(INLINE $V$ $F$($V$ a, $V$ b, $V$ c) {
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
    EACH_LANE c[k] = __builtin_fma$f$(a[k], b[k], c[k]);
    return c;
#else
    return a * b + c;
#endif
}
)"},
    {"select", R"(INLINE $V$ $F$($mask$ condition, $V$ a, $V$ b) {
    const $bits$ chosen = $condition as bits$;
    return ($V$)((chosen & ($bits$)a) | (~chosen & ($bits$)b));
}
)"},
    // No processor divides vectors of integers, but a quotient of doubles has the right whole part.
    {"divide", R"(INLINE $V$ $F$($V$ a, $V$ b) {
    typedef double doubles __attribute__((vector_size(LANES * sizeof(double))));
    b |= ($V$)(b == 0);
    if (sizeof a[0] > 4) return a / b;
    return __builtin_convertvector(__builtin_convertvector(a, doubles) / __builtin_convertvector(b, doubles), $V$);
}
)"},
    {"multiply_high",
     "INLINE $V$ $F$($V$ a, $V$ b) { EACH_LANE a[k] = (unsigned long long)a[k] * b[k] >> 32; return a; }\n"},
    {"any", R"(INLINE int $F$($V$ a) {
#if defined(__AVX512DQ__) && $bytes$ == 64
    return __builtin_ia32_cvtd2mask512((int __attribute__((vector_size(64))))a) != 0;
#elif defined(__AVX2__) && $bytes$ == 32
    return __builtin_ia32_movmskps256((float __attribute__((vector_size(32))))a) != 0;
#else
    $E$ any = 0;
    EACH_LANE any |= a[k];
    return any != 0;
#endif
}
)"},
    {"load", R"(INLINE $V$ $F$(const $M$* from) {
    $S$ stored;
    __builtin_memcpy(&stored, from, sizeof stored);
    return stored;
}
)",
     // GCC 12 widens a vector half by half, in up to nine instructions.
     R"(INLINE $V$ $F$(const $M$* from) {
#if defined(__AVX2__) && $bytes$ >= 16 && $is widened$
    $V$ wide;
    __asm__("$x86 widening$ %1, %0" : "=v"(wide) : "m"(*(const $M$ (*)[LANES])from));
#else
    $S$ stored;
    __builtin_memcpy(&stored, from, sizeof stored);
    const $V$ wide = $stored widened$;
#endif
    return $wide as value$;
}
)"},
    {"store", R"(INLINE void $F$($M$* to, $V$ value) {
    const $S$ stored = $value narrowed$;
    __builtin_memcpy(to, &stored, sizeof stored);
}
)"},
    {"store_far", R"(INLINE void $F$($M$* to, $V$ value, int past_cache) {
#if defined(__AVX2__) && $bytes$ >= 16
    if (past_cache) __asm__("vmovntps %1, %0" : "=m"(*($V$*)to) : "v"(value));
    else
#endif
    $store$(to, value);
}
)"},
    {"store_first", R"(NOINLINE void $F$($M$* to, $V$ value, long long count) {
    $M$ lanes[LANES];
    $store$(lanes, value);
    __builtin_memcpy(to, lanes, count * sizeof *to);
}
)"},
    {"look_up", R"(INLINE $V$ $F$(buffer table, $positions$ positions) {
    const __typeof__(positions[0]) last = sizeof last == 8 || table.size <= 0x7fffffff ? table.size - 1 : 0x7fffffff;
    const $positions$ beyond = positions > last;
    positions = ((positions & ~beyond) | (last & beyond)) & (positions > 0);
    $M$ lanes[LANES];
    _Pragma("GCC unroll 16") EACH_LANE lanes[k] = ((const $M$*)table.data)[positions[k]];
    return $load$(lanes);
}
)"},
}};

constexpr DType integer_type(bool is_signed, int bytes) {
    constexpr std::array signed_types{int8, int16, int32, int64};
    constexpr std::array unsigned_types{uint8, uint16, uint32, uint64};
    return (is_signed ? signed_types : unsigned_types)[std::countr_zero(static_cast<unsigned>(bytes))];
}

/// The type whose vector holds elements as they lie in memory.
constexpr DType stored_type(DType type) { return type == bool_ ? int8 : type == float16 ? uint16 : type; }

/// The x86 instruction that loads integers into wider lanes.
std::string x86_widening(DType from, DType to) {
    const auto letter = [](DType type) {
        return "bwdq"[std::countr_zero(static_cast<unsigned>(ir::bytes_of(type)))];
    };
    return fmt::format("vpmov{}x{}{}", ir::is_signed(from) ? 's' : 'z', letter(from), letter(to));
}

std::string vector_type_name(DType type) { return type == bool_ ? "mask" : short_name(type); }

template <class Float>
std::string float_literal(Float value, const char* suffix) {
    return std::isfinite(value) ? float_digits(value) + suffix : "";
}

}  // namespace

std::string_view c_element_type(DType type) {
    switch (stored_type(type)) {
        case int8: return "signed char";
        case uint8: return "unsigned char";
        case int16: return "short";
        case uint16: return "unsigned short";
        case int32: return "int";
        case uint32: return "unsigned";
        case int64: return "long long";
        case uint64: return "unsigned long long";
        case float32: return "float";
        default: return "double";
    }
}

std::string c_literal(DType type, ir::Bits bits) {
    const auto word = static_cast<std::uint32_t>(bits);
    constexpr std::uint64_t small = 1024;
    switch (type) {
        case float32: return float_literal(std::bit_cast<float>(word), "f");
        case float64: return float_literal(std::bit_cast<double>(bits), "");
        case int8: return std::to_string(static_cast<std::int8_t>(word));
        case int16: return std::to_string(static_cast<std::int16_t>(word));
        case uint8: return std::to_string(static_cast<std::uint8_t>(word));
        case uint16: return std::to_string(static_cast<std::uint16_t>(word));
        case uint32: return word < small ? fmt::format("{}u", word) : fmt::format("{:#x}u", word);
        case uint64: return bits < small ? fmt::format("{}ull", bits) : fmt::format("{:#x}ull", bits);
        // C has no literal for the least integer, since its magnitude does not fit.
        case int32:
            return word == 1U << 31 ? "(-0x7fffffff - 1)"
                                    : fmt::format("{}", static_cast<std::int32_t>(word));
        default:
            return bits == 1ULL << 63 ? "(-0x7fffffffffffffffll - 1)"
                                      : fmt::format("{}ll", static_cast<std::int64_t>(bits));
    }
}

CVectors::CVectors(int vector_bytes, int lane_bytes, const MathTarget& target)
    : target_(target),
      mask_type_(integer_type(true, lane_bytes)),
      types_(fmt::format(R"(#define LANES {}
#define EACH_LANE for (int k = 0; k < LANES; ++k)
#define INLINE static inline __attribute__((always_inline))
#define NOINLINE static __attribute__((noinline))

typedef struct {{ const void* data; long long size; }} buffer;
)",
                         vector_bytes / lane_bytes)) {}

std::string CVectors::type(DType type) {
    std::string name = vector_type_name(type);
    if (defined_.insert(name).second) {
        const DType lane = type == bool_ ? mask_type_ : type;
        types_ += fmt::format("typedef {} {} __attribute__((vector_size(LANES * {})));\n",
                              c_element_type(lane), name, ir::bytes_of(lane));
    }
    return name;
}

std::string CVectors::function(std::string_view name, DType type) {
    std::string full_name = fmt::format("{}_{}", vector_type_name(type), name);
    if (defined_.insert(full_name).second) {
        const auto* const definition = std::ranges::find(definitions_by_name, name, &Definition::name);
        ensure(definition != definitions_by_name.end(), "generated C calls an unknown function");
        const bool is_narrow = ir::bytes_of(type) < 4 && !definition->narrow_pattern.empty();
        std::string pattern(is_narrow ? definition->narrow_pattern : definition->pattern);
        pattern.replace(pattern.find("$F$"), 3, full_name);
        const std::string text = expand(pattern, type);  // This defines what the function itself needs.
        functions_ += "\n" + text;
    }
    return full_name;
}

std::string CVectors::convert(const std::string& value, DType from, DType to) {
    if (from == to) return value;
    // GCC converts lane by lane unless the width at most doubles or halves.
    const int from_bytes = ir::bytes_of(from);
    const int next_bytes = std::clamp(ir::bytes_of(to), from_bytes / 2, from_bytes * 2);
    const DType next = next_bytes == ir::bytes_of(to) ? to : integer_type(ir::is_signed(from), next_bytes);
    return convert(fmt::format("__builtin_convertvector({}, {})", value, type(next)), next, to);
}

std::string CVectors::expand(std::string_view pattern, DType type) {
    std::string text;
    for (bool in_field = false; !pattern.empty(); in_field = !in_field) {
        const std::string_view part = pattern.substr(0, pattern.find('$'));
        text += in_field ? field(part, type) : std::string(part);
        pattern.remove_prefix(std::min(part.size() + 1, pattern.size()));
    }
    return text;
}

std::string CVectors::field(std::string_view name, DType element) {
    const DType lane = element == bool_ ? mask_type_ : target_.register_type(element);
    const DType stored = stored_type(element);
    const DType bits = integer_type(true, ir::bytes_of(lane));
    if (name == "V") return type(target_.register_type(element));  // The vector in a register.
    if (name == "E") return std::string(c_element_type(lane));     // One of its lanes.
    if (name == "S") return type(stored);                          // The vector in memory.
    if (name == "M") return std::string(c_element_type(element));  // One of its elements.
    if (name == "bytes") return fmt::format("LANES * {}", ir::bytes_of(lane));
    if (name == "f") return element == float32 ? "f" : "";
    if (name == "mask") return type(bool_);
    if (name == "bits") return type(bits);
    if (name == "positions") return type(int64);
    if (name == "condition as bits") return convert("condition", mask_type_, bits);
    if (name == "stored widened") return convert("stored", stored, lane);
    if (name == "is widened") return ir::bytes_of(stored) < ir::bytes_of(lane) ? "1" : "0";
    if (name == "x86 widening") return x86_widening(stored, lane);
    if (name == "wide as value") return element == bool_ ? "(mask)(wide != 0)" : "wide";
    if (name == "value narrowed") return convert(element == bool_ ? "value & 1" : "value", lane, stored);
    return function(name, element);
}

}  // namespace vgpu::codegen
