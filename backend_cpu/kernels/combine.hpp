#pragma once

#include <cstddef>
#include <type_traits>

#include "ir/base/types.hpp"
#include "ir/graph/ops.hpp"

namespace vgpu::cpu {

/// A running float32 sum would drift, and stop growing at 2^24 times its terms.
template <class T>
using RunningSum = std::conditional_t<std::is_same_v<T, float>, double, T>;

/// The loops that add or multiply elements of one type, or take their maximum or minimum with NaN winning.
/// Both tiers share them, and the order in which they combine depends on the counts alone.
struct Combiner {
    int bytes;  ///< Per element.

    /// Fills `result` with the value that changes nothing.
    void (*identity)(std::byte* result, int count);
    /// Combines two arrays element by element. `result` may be either of them.
    void (*pairs)(const std::byte* a, const std::byte* b, std::byte* result, int count);
    /// Combines each row of a dense matrix into one element.
    void (*rows)(const std::byte* values, int rows, int columns, std::byte* result);

    /// Continues running combinations: one along each row of a dense matrix, or down each column if `across`.
    /// `state` has 8 bytes for each of them, and is ignored if `first`.
    void (*running)(const std::byte* values, int rows, int columns, bool across, bool first, std::byte* state,
                    std::byte* result);
    /// Combines one such state with each of some results, in place.
    void (*carry)(const std::byte* state, std::byte* results, int count);
};

Combiner combiner_for(ir::Op op, DType type);

}  // namespace vgpu::cpu
