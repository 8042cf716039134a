#include "backend_cpu/kernels/combine.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "backend_cpu/blocks/element_types.hpp"
#include "backend_cpu/machine/isa.hpp"

namespace vgpu::cpu {
namespace {

template <class T>
struct Add {
    using Element = T;
    using Running = RunningSum<T>;
    static constexpr T identity = 0;
    static auto combine(auto a, auto b) { return a + b; }
};

template <class T>
struct Multiply {
    using Element = T;
    using Running = T;
    static constexpr T identity = 1;
    static T combine(T a, T b) { return a * b; }
};

template <class T>
constexpr T greatest = std::is_integral_v<T> ? std::numeric_limits<T>::max()
                                             : std::numeric_limits<T>::infinity();

template <class T>
struct Maximum {
    using Element = T;
    using Running = T;
    static constexpr T identity =
        static_cast<T>(std::is_integral_v<T> ? std::numeric_limits<T>::min() : -greatest<T>);
    static T combine(T a, T b) { return b != b ? b : (b > a ? b : a); }
};

template <class T>
struct Minimum {
    using Element = T;
    using Running = T;
    static constexpr T identity = greatest<T>;
    static T combine(T a, T b) { return b != b ? b : (b < a ? b : a); }
};

template <class Op>
struct Loops {
    using T = typename Op::Element;
    using Running = typename Op::Running;

    /// The independent partial results in a row, on any CPU. A long row has more, which fills the vector
    /// units and keeps each running sum short.
    static constexpr int lanes = 32;
    static constexpr int long_row_lanes = 4 * lanes;

    static void identity(std::byte* result, int count) {
        std::fill_n(elements<T>(result), count, Op::identity);
    }

    [[gnu::always_inline]] static void combine(const T* a, const T* b, T* result, int count) {
#pragma omp simd
        for (int k = 0; k < count; ++k) result[k] = Op::combine(a[k], b[k]);
    }

    [[gnu::always_inline]] static void pairs(const std::byte* a, const std::byte* b, std::byte* result,
                                             int count) {
        combine(elements<T>(a), elements<T>(b), elements<T>(result), count);
    }

    /// Combines `count` elements, a power of two, as a tree.
    template <int count>
    [[gnu::always_inline]] static T tree(const T* values) {
        if constexpr (count == 1) {
            return values[0];
        } else {
            std::array<T, count / 2> halves;
            combine(values, values + count / 2, halves.data(), count / 2);
            return tree<count / 2>(halves.data());
        }
    }

    /// Combines the groups of `width` elements, of which `count` elements make a whole number.
    template <int width>
    [[gnu::always_inline]] static std::array<T, width> fold(const T* row, int count) {
        std::array<T, width> partial;
        std::copy_n(row, width, partial.begin());
        for (int first = width; first < count; first += width) {
#pragma GCC unroll 4
            for (int k = 0; k < width; k += lanes) combine(&partial[k], row + first + k, &partial[k], lanes);
        }
        return partial;
    }

    [[gnu::always_inline]] static T whole_groups(const T* row, int count) {
        if (count < 4 * long_row_lanes) return tree<lanes>(fold<lanes>(row, count).data());
        const int rest = count % long_row_lanes;
        const T most = tree<long_row_lanes>(fold<long_row_lanes>(row, count - rest).data());
        return rest == 0 ? most
                         : Op::combine(most, tree<lanes>(fold<lanes>(row + count - rest, rest).data()));
    }

    [[gnu::always_inline]] static void rows(const std::byte* bytes, int row_count, int columns,
                                            std::byte* result_bytes) {
        const T* const values = elements<T>(bytes);
        T* const results = elements<T>(result_bytes);
        const int grouped = columns / lanes * lanes;
        for (std::int64_t row = 0; row < row_count; ++row) {
            results[row] =
                grouped > 0 ? whole_groups(values + row * columns, grouped) : values[row * columns];
        }
        for (int column = std::max(grouped, 1); column < columns; ++column) {
            for (std::int64_t row = 0; row < row_count; ++row) {
                results[row] = Op::combine(results[row], values[row * columns + column]);
            }
        }
    }

    static void running(const std::byte* bytes, int row_count, int columns, bool across, bool first,
                        std::byte* state_bytes, std::byte* result_bytes) {
        Running* const state = elements<Running>(state_bytes);
        if (first) std::fill_n(state, across ? columns : row_count, Op::identity);
        for (std::int64_t row = 0; row < row_count; ++row) {
            const T* const values = elements<T>(bytes) + row * columns;
            T* const results = elements<T>(result_bytes) + row * columns;
            const auto advance = [&](Running& total, int k) {
                total = Op::combine(total, Running{values[k]});
                results[k] = static_cast<T>(total);
            };
            if (across) {
#pragma omp simd
                for (int k = 0; k < columns; ++k) advance(state[k], k);
            } else {
                Running total = state[row];
                for (int k = 0; k < columns; ++k) advance(total, k);
                state[row] = total;
            }
        }
    }

    [[gnu::always_inline]] static void carry(const std::byte* state, std::byte* result_bytes, int count) {
        const Running before = *elements<Running>(state);
        T* const results = elements<T>(result_bytes);
#pragma omp simd
        for (int k = 0; k < count; ++k) results[k] = static_cast<T>(Op::combine(before, Running{results[k]}));
    }

    static Combiner combiner() {
        return {sizeof(T),           identity, vectorised<&pairs>(),
                vectorised<&rows>(), running,  vectorised<&carry>()};
    }
};

/// The minimum of no bools is true, which is 1 and not the greatest byte.
struct All : Minimum<std::uint8_t> {
    static constexpr std::uint8_t identity = 1;
};

}  // namespace

Combiner combiner_for(ir::Op op, DType type) {
    if (type == bool_) {
        const bool any = op == ir::Op::maximum || op == ir::Op::add;
        return any ? Loops<Maximum<std::uint8_t>>::combiner() : Loops<All>::combiner();
    }
    return with_number_type(type, [op]<class T>(T) {
        switch (op) {
            case ir::Op::add: return Loops<Add<Wrapping<T>>>::combiner();
            case ir::Op::multiply: return Loops<Multiply<Wrapping<T>>>::combiner();
            case ir::Op::maximum: return Loops<Maximum<T>>::combiner();
            case ir::Op::minimum: return Loops<Minimum<T>>::combiner();
            default: internal_error("an op that cannot combine");
        }
    });
}

}  // namespace vgpu::cpu
