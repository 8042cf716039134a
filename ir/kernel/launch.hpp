#pragma once

#include <utility>
#include <vector>

#include "ir/base/moving.hpp"
#include "ir/graph/box.hpp"
#include "ir/schedules/list.hpp"

namespace vgpu::ir {

/// offset + the sum of strides[d] * i[d], in elements.
struct Affine {
    std::int64_t offset = 0;
    PerAxis strides{};
    Rates rates;  ///< Of the offset.

    friend bool operator==(const Affine&, const Affine&) = default;
};

/// Each point's own row-major position.
inline Affine dense_address(const Shape& domain) { return {0, dense_strides(domain)}; }

/// The part of an array that one of a kernel's buffers is, where a storage block cannot hold it all.
/// It counts in elements, and addresses count from its `start`.
struct BufferWindow {
    std::int64_t start = 0;
    std::int64_t array_size = 0;  ///< 0 for a buffer that is its whole array.
    Moving least;                 ///< Of the addresses in the array.
    std::int64_t span = 0;        ///< From there to past the greatest.
};

/// The integers that one run of a kernel takes. The domain is never empty, but a reduced axis may be.
struct Launch {
    std::vector<std::int64_t> extents;
    std::vector<Affine> addresses;
    std::vector<Box> boxes;
    std::vector<std::int64_t> buffer_sizes;  ///< In elements.
    std::vector<BufferWindow> windows;   ///< For each buffer, if this is a piece of a kernel on huge arrays.
    std::vector<Moving> moving_extents;  ///< If the domain changes. `extents` then has their bounds.
    std::int64_t steps = 1;              ///< Of a loop, for a schedule that runs several.
    ScheduleArguments own;

    // How a GPU shares out the work. The CPU back end makes its own arrangements.
    std::int64_t groups = 1;
    std::int64_t turns = 1;   ///< Of each invocation's loop.
    std::int64_t team = 1;    ///< The invocations that work together on one row.
    std::int64_t chunks = 1;  ///< The partial results per output, which a later kernel combines.

    /// What only the schedule `S` takes.
    template <class S>
    const typename S::Arguments& of() const {
        return std::get<typename S::Arguments>(own);
    }
};

/// The product of the extents from axis `first` up to axis `last`.
std::int64_t count_of(const Launch& launch, int first, int last);

inline int rank_of(const Launch& launch) { return static_cast<int>(launch.extents.size()); }
inline std::int64_t point_count(const Launch& launch) { return count_of(launch, 0, rank_of(launch)); }

/// How far into its array a buffer reaches.
inline std::int64_t end_of_buffer(const Launch& launch, std::size_t buffer) {
    return (launch.windows.empty() ? 0 : launch.windows[buffer].start) + launch.buffer_sizes[buffer];
}

/// The least and the greatest value of an address over the domain.
std::pair<std::int64_t, std::int64_t> range_of(const Affine& address, const Launch& launch);

inline bool extent_moves(const Launch& launch, int axis) {
    return !launch.moving_extents.empty() && launch.moving_extents[axis].rates.any();
}
/// Leaves a launch only a part of one axis.
void narrow(Launch& launch, int axis, std::int64_t first, std::int64_t extent);
/// Whether any of its numbers depends on the plan's indices.
bool moves(const Launch& launch);
/// Gives a launch the offsets and extents that it has at some indices.
void move_to(const Indices& indices, Launch& launch);

}  // namespace vgpu::ir
