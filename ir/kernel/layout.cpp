#include "ir/kernel/layout.hpp"

#include <algorithm>
#include <map>

#include "ir/base/errors.hpp"
#include "ir/kernel/geometry.hpp"

namespace vgpu::ir {
namespace {

/// Builds a launch's domain anew, axis by axis.
class Axes {
public:
    explicit Axes(const Launch& old) : old_(old), launch_(old) {
        launch_.extents.clear();
        for (Affine& address : launch_.addresses) address.strides = {};
        std::ranges::fill(launch_.boxes, Box{});
    }

    /// Appends the old axes in a bit set, merged where possible, and returns how many they became.
    int append(unsigned axes, bool at_least_one) {
        const int before = rank();
        for (int d = 0; d < std::ssize(old_.extents); ++d) {
            if ((axes >> d & 1) == 0 || old_.extents[d] == 1) continue;
            if (rank() == before || !continues_last(d)) open_axis();
            merge_into_last(d);
        }
        if (rank() == before && at_least_one) open_axis();
        return rank() - before;
    }

    int rank() const { return static_cast<int>(launch_.extents.size()); }
    Launch take() { return std::move(launch_); }

private:
    void open_axis() {
        ensure(rank() < max_ndim, "a kernel has too many axes");
        for (Box& box : launch_.boxes) box.high[rank()] = 1;
        // Any stride is right along an axis of one point. With this one a single element counts as dense.
        for (Affine& address : launch_.addresses) address.strides[rank()] = 1;
        launch_.extents.push_back(1);
    }

    bool continues_last(int d) const {
        const std::int64_t extent = old_.extents[d];
        for (std::size_t k = 0; k < old_.addresses.size(); ++k) {
            if (launch_.addresses[k].strides[rank() - 1] != old_.addresses[k].strides[d] * extent)
                return false;
        }
        return std::ranges::all_of(old_.boxes,
                                   [&](const Box& box) { return box.low[d] == 0 && box.high[d] == extent; });
    }

    void merge_into_last(int d) {
        const int last = rank() - 1;
        const std::int64_t extent = old_.extents[d];
        launch_.extents[last] *= extent;
        for (std::size_t k = 0; k < old_.addresses.size(); ++k)
            launch_.addresses[k].strides[last] = old_.addresses[k].strides[d];
        for (std::size_t k = 0; k < old_.boxes.size(); ++k) {
            Box& box = launch_.boxes[k];
            box.low[last] = box.low[last] * extent + old_.boxes[k].low[d];
            box.high[last] = (box.high[last] - 1) * extent + old_.boxes[k].high[d];
        }
    }

    const Launch& old_;
    Launch launch_;
};

/// Whether the last axis that has more than one point is a kept one.
bool reduces_across(const Launch& launch, unsigned inner_axes) {
    for (auto d = std::ssize(launch.extents) - 1; d >= 0; --d) {
        if (launch.extents[d] != 1) return (inner_axes >> d & 1) == 0;
    }
    return false;
}

/// Whether neighbouring outputs combine windows that overlap, as in a convolution.
bool slides(const Step& step) {
    const int last_outer = step.kernel.rank - step.kernel.inner_rank - 1;
    return last_outer >= 0 && step.launch.extents[last_outer] >= 32 &&
           std::ranges::any_of(step.launch.addresses, [&](const Affine& address) {
               return address.strides[last_outer] == 1 && address.strides[step.kernel.rank - 1] == 1;
           });
}

void arrange_axes(Step& step, unsigned inner_axes) {
    Kernel& kernel = step.kernel;
    Axes axes(step.launch);
    if (kernel.kind == KernelKind::matmul) {
        const unsigned rows = 1U << (step.launch.extents.size() - 3);
        axes.append(rows - 1, false);
        for (const unsigned axis : {rows, 2 * rows, 4 * rows}) axes.append(axis, true);
    } else if (kernel.kind == KernelKind::reduce || kernel.kind == KernelKind::scan) {
        kernel.across = kernel.kind == KernelKind::reduce && reduces_across(step.launch, inner_axes);
        axes.append(~inner_axes, false);
        kernel.inner_rank = axes.append(inner_axes, true);
    } else {
        axes.append(~0U, true);
    }
    kernel.rank = axes.rank();
    step.launch = axes.take();
    if (kernel.kind == KernelKind::reduce) kernel.across |= slides(step);
    if (kernel.kind == KernelKind::scan)
        kernel.across = step.launch.addresses[kernel.stores.front().access].strides[kernel.rank - 1] != 1;
}

Walk walk_of(const Affine& address, const Step& step) {
    const int rank = step.kernel.rank;
    bool dense = true;
    bool fixed = true;
    for (int d = 0; d < rank; ++d) {
        dense &= address.strides[d] == count_of(step.launch, d + 1, rank);
        fixed &= address.strides[d] == 0;
    }
    if (dense || fixed) return dense ? Walk::dense : Walk::fixed;
    const std::int64_t last = address.strides[rank - 1];
    if (lanes_part_ways(step.kernel) || (last != 0 && last != 1)) return Walk::strided;
    return last == 1 ? Walk::row : Walk::repeated;
}

bool starts_vectors(const Affine& address, Walk walk, const Kernel& kernel) {
    if (walk != Walk::dense && (walk != Walk::row || kernel.ragged)) return false;
    const auto whole = [&](std::int64_t number) { return number % kernel.lanes == 0; };
    return whole(address.offset) &&
           (walk == Walk::dense ||
            std::all_of(address.strides.begin(), address.strides.begin() + kernel.rank - 1, whole));
}

/// The accesses that differ from one in their offset alone, by offset.
using Taps = std::map<std::int64_t, int>;

Taps taps_beside(int access, const Step& step) {
    const std::vector<Access>& accesses = step.kernel.accesses;
    const std::vector<Affine>& addresses = step.launch.addresses;
    Taps taps;
    for (int k = 0; k < std::ssize(accesses); ++k) {
        if (accesses[k].buffer == accesses[access].buffer &&
            addresses[k].strides == addresses[access].strides)
            taps.emplace(addresses[k].offset, k);
    }
    return taps;
}

/// Whether the taps are a stencil over about all of their buffer, and so no window that might move.
bool stand_still(const Taps& taps, const Step& step) {
    const auto& [lowest, first] = *taps.begin();
    const auto [least, greatest] = range_of(step.launch.addresses[first], step.launch);
    const std::int64_t covered = greatest - least + 1 + taps.rbegin()->first - lowest;
    return 8 * covered >= 7 * step.launch.buffer_sizes[step.kernel.accesses[first].buffer] &&
           std::ranges::any_of(taps, [&](const auto& tap) { return taps.contains(tap.first + 1); });
}

/// Lets neighbouring taps share vectors. The kernel is told how a stencil's taps lie in them, if that is the
/// same in each row. Other loads find that out as they run, so that a window which moves needs no new kernel.
void link_taps(Step& step) {
    for (int k = 0; k < std::ssize(step.kernel.accesses); ++k) {
        Access& access = step.kernel.accesses[k];
        if (!is_vector_access(step.kernel, access)) continue;
        const auto& [offset, strides] = step.launch.addresses[k];
        const Taps taps = taps_beside(k, step);
        const bool drifts =
            !starts_vectors({0, strides}, access.walk, step.kernel) || !stand_still(taps, step);
        if (drifts && !taps.contains(offset - 1) && !taps.contains(offset + 1)) continue;
        std::int64_t first = offset;
        while (taps.contains(first - 1)) --first;
        access.first_tap = taps.at(first);
        access.drifts = drifts;
        access.lead = static_cast<int>(offset - (drifts ? first : first & ~std::int64_t{3}));
    }
}

}  // namespace

void classify_accesses(Step& step) {
    Kernel& kernel = step.kernel;
    const bool padded = kernel.lanes > 1 && (kernel.rank == 1 || kernel.ragged);
    for (std::size_t k = 0; k < kernel.accesses.size(); ++k) {
        Access& access = kernel.accesses[k];
        const Affine& address = step.launch.addresses[k];
        access.walk = walk_of(address, step);
        if (access.buffer < 0) continue;
        const auto [least, greatest] = range_of(address, step.launch);
        const std::int64_t size = step.launch.buffer_sizes[access.buffer];
        // A piece of a buffer never counts as aligned, or moving it would make new kernels.
        access.aligned = greatest - least + 1 >= size && starts_vectors(address, access.walk, kernel);
        access.clamped =
            least < 0 || greatest >= size || (padded && !access.aligned && access.walk != Walk::fixed);
    }
}

Step lay_out(Step step, const Limits& limits, unsigned inner_axes) {
    arrange_axes(step, inner_axes);
    if (limits.gpu) share_out(step, limits);
    classify_accesses(step);
    link_taps(step);
    return step;
}

}  // namespace vgpu::ir
