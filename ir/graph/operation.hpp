#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "ir/base/types.hpp"
#include "ir/graph/ops.hpp"

namespace vgpu::ir {

struct Custom;

/// Maps the coordinates `i` of a view to those of its source: source[k] = start[k] + step[k] * i[axis[k]].
/// A source axis with step 0 stays at its start. An axis of the view that none follows is broadcast.
struct AxisMap {
    std::array<std::int8_t, max_ndim> axis{};
    PerAxis start{};
    PerAxis step{};

    static AxisMap identity(int rank) {
        AxisMap map;
        for (int k = 0; k < rank; ++k) {
            map.axis[k] = static_cast<std::int8_t>(k);
            map.step[k] = 1;
        }
        return map;
    }

    friend bool operator==(const AxisMap&, const AxisMap&) = default;
};

/// The `combine` of whatever only writes its values.
inline constexpr Op no_combination = Op::input;

/// What a node computes, apart from its operands.
///
///   elementwise  (of `shape`, or 0-d)       see the op table
///   input                                   data that is already stored
///   scalar                                  every element is `bits`, which kernels take as an argument
///   iota                                    each element's row-major position; int32 or int64
///   view         (source)                   the source through `map`
///   restride     (source)                   row-major element map.start[0] + sum of map.step[d] * i[d]
///   update       (base, value)              base, with value[i] at `map`(i); no two i share a target
///   overlay      (base, value)              an update with steps of 0 or 1 that should fuse, as padding does
///   materialise  (source)                   the source, computed once so that all readers see the same bits
///   gather       (source, positions)        source.flat[positions], clamped; positions are int32 or int64
///   scatter      (base, positions, values)  base.flat[positions] = values, or combined with them. Both have
///                                           one shape, which is 1-d unless it combines. Positions outside
///                                           base are skipped; the last write wins
///   reduce       (source)                   `combine` over the axes in `axes`, which `shape` omits
///   segment_sum  (layout, terms)            the sums of `runs` segments: see `Segments`
///   scan         (source)                   the running `combine` along the one axis in `axes`
///   sort         (source)                   in stable order along the last axis, with NaN last
///   argsort      (source)                   the int32 positions that `sort` takes its elements from
///   matmul       (..., m, k), (..., k, n)   float32 or float64, with equal batch axes
///   fourier      (re) or (re, im)           the first `runs` terms of the forward transform along the one
///                                           axis in `axes`, whose length has no prime factor above 13. A
///                                           new first axis has the real part, and perhaps the imaginary one
///   lapack       (see `LapackCall`)         what routine number `runs` gives for each matrix of a batch
///   with_rule    (value, arguments...)      the value, whose gradient is given by the rule in `custom`
///   pair         (re, im)                   a complex array
///   state                                   a loop body's view of a state, or of the int32 step number
///   loop         (see `LoopOperands`)       `runs` steps of a body; has no value of its own
///   custom       (see `Custom`)             `runs` invocations of `custom`; has no value of its own
///   invoke       (see `Custom`)             the graph of `custom`; has no value of its own
///   result       (loop, custom or invoke)   the final value of state or output number `result`
///
/// A view may reach outside its source where an overlay hides those elements.
/// Reduce, scan and the sorts take the 32- and 64-bit types; the first two bool too, for maximum and minimum.
/// If an argsort has `runs`, its keys are integers that fit so many bytes, and none is negative.
/// A scan's `shape` may differ from its source's: it then keeps as many of the first elements as it holds.
struct Operation {
    Op op = Op::input;
    DType type = float32;
    Op combine = no_combination;  ///< Or add, multiply, maximum or minimum.
    std::uint8_t axes = 0;        ///< Bit k stands for axis k of the operand.
    bool unique =
        false;  ///< A scatter's positions do not repeat, or those of a gather that matter are in range.
    int result = 0;
    std::int64_t runs = 0;
    Bits bits = 0;
    Shape shape;
    AxisMap map;
    std::shared_ptr<const Custom> custom;
};

/// Where each operand of a loop with n states stands: n initial values, n `state` nodes, the n values that
/// the body gives them, and the `state` node of the step number.
struct LoopOperands {
    explicit LoopOperands(std::size_t operand_count) : states(static_cast<int>(operand_count / 3)) {}

    static int initial(int k) { return k; }
    int state(int k) const { return states + k; }
    int next(int k) const { return 2 * states + k; }
    int step() const { return 3 * states; }

    int states;
};

/// Whether an op gives its values through `result` nodes. Each starts as the operand of the same number.
constexpr bool has_results(Op op) { return op == Op::loop || op == Op::custom || op == Op::invoke; }

constexpr bool is_sort(Op op) { return op == Op::sort || op == Op::argsort; }
constexpr bool has_own_kernel(Op op) {
    using enum Op;
    return op == reduce || op == segment_sum || op == scan || op == scatter || is_sort(op) || op == matmul ||
           op == fourier || op == lapack || op == result || has_results(op);
}
constexpr bool is_view(Op op) { return op == Op::view || op == Op::restride; }
constexpr bool is_update(Op op) { return op == Op::update || op == Op::overlay; }
constexpr bool has_map(Op op) { return is_view(op) || is_update(op); }

inline Operation input_of(const Shape& shape, DType type) {
    return {.op = Op::input, .type = type, .shape = shape};
}

/// Result `k` of a loop or a custom kernel, which is like the operand that it starts as.
inline Operation result_of(const Operation& start, int k) {
    return {.op = Op::result, .type = start.type, .result = k, .shape = start.shape};
}

inline std::int64_t byte_count(const Operation& operation) {
    return element_count(operation.shape) * bytes_of(operation.type);
}

}  // namespace vgpu::ir
