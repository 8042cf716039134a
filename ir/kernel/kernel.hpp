#pragma once

#include <span>
#include <vector>

#include "ir/base/hash.hpp"
#include "ir/kernel/body.hpp"
#include "ir/schedules/list.hpp"

namespace vgpu::ir {

/// How an address changes over the domain. This is all that a kernel's code knows about strides.
enum class Walk : std::uint8_t {
    fixed,     ///< Not at all.
    dense,     ///< As the domain's own row-major position.
    row,       ///< By 1 along the last axis.
    repeated,  ///< Not along the last axis.
    strided,   ///< In any way.
};

/// A pattern of addresses in one buffer. Its numbers are at the same index in `Launch::addresses`.
struct Access {
    int buffer = -1;  ///< -1 for an iota, whose value is the address itself.
    Walk walk = Walk::strided;
    /// It spans the buffer, and the first of an invocation's lanes is at a multiple of their number.
    bool aligned = false;
    /// The address may leave the buffer. There a load gives anything, and a store does nothing.
    bool clamped = false;
    bool steps = false;  ///< It moves on with each step of one launch.
    /// For a tap of a stencil: the first of the accesses at consecutive addresses, which share whole vectors.
    /// This one starts `lead` elements into the vector in which that one starts.
    int first_tap = -1;
    int lead = 0;
    bool drifts = false;      ///< That is known only at run time, so `lead` counts from the first tap itself.
    bool by_columns = false;  ///< A tiled map loads it in aligned vectors down its columns.
};

/// The neighbouring points along the last axis that a GPU's invocation takes at once.
struct Lanes {
    int count = 1;
    bool ragged = false;  ///< They may run on into the next row.
    /// Ragged lanes are computed once for each row that they are in, as if that row had them all.
    bool row_by_row = false;

    /// Whether each lane has coordinates of its own.
    bool part_ways() const { return ragged && !row_by_row; }
};

/// The scalar arguments that have a value for each step of a launch. In step s, scalar k of these is argument
/// k + s * count.
struct SeriesArguments {
    int first = 0;
    int count = 0;

    /// The most words of 32 bits that they may take in one launch.
    static constexpr int capacity = 192;
};

/// Words of a GPU's memory through which a launch's groups hand their totals to the last of them. It starts
/// with the tickets, which count the groups that have ended, and which each launch leaves at zero.
struct Workspace {
    static constexpr int tickets = 1 << 12;
    static constexpr int words = 1 << 19;
};

/// The structure of a kernel: everything that its code depends on, and no size, offset or scalar.
struct Kernel {
    Schedule schedule;
    std::vector<Body> bodies;  ///< One, unless the schedule says otherwise.
    int rank = 1;
    Lanes lanes;
    std::vector<DType> buffers;           ///< The inputs, then the outputs, then a sequence's local ones.
    std::vector<std::string_view> names;  ///< Of the first buffers, as in `Value`. No hash covers them.
    int input_count = 0;
    std::vector<Access> accesses;
    SeriesArguments series;
    bool uses_workspace = false;  ///< It is bound after the buffers.

    /// The buffers that a launch is given.
    int bound_count() const {
        return static_cast<int>(buffers.size() - (is<Sequence>() ? as<Sequence>()->slot_of.size() : 0));
    }
    int bindings() const { return bound_count() + int{uses_workspace}; }
    const Body& body() const { return bodies.front(); }
    Body& body() { return bodies.front(); }

    /// The schedule if it is an `S`, or else null.
    template <class S>
    const S* as() const {
        return std::get_if<S>(&schedule);
    }
    template <class S>
    bool is() const {
        return std::holds_alternative<S>(schedule);
    }
};

std::string_view name_of(const Schedule& schedule);
/// How many of the domain's last axes a kernel combines its values over.
int inner_rank_of(const Kernel& kernel);

/// Leaves out the bodies that run in place of others, and a reduction's epilogues.
std::span<const Body> bodies_at_a_point(const Kernel& kernel);
/// Whether an access takes its lanes as one vector.
bool is_vector_access(const Kernel& kernel, const Access& access);

Hash hash_of(const Kernel& kernel);

/// The simple instructions that one point of the domain costs, in one step.
int cost_of(const Kernel& kernel);

}  // namespace vgpu::ir
