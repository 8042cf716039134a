#include "ir/kernel/layout.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

#include "ir/base/errors.hpp"

namespace vgpu::ir {
namespace {

/// Builds a launch's domain anew, axis by axis.
class Axes {
public:
    explicit Axes(const Launch& old) : old_(old), launch_(old) {
        launch_.extents.clear();
        launch_.moving_extents.clear();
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
        if (!old_.moving_extents.empty()) launch_.moving_extents.push_back({1});
    }

    bool continues_last(int d) const {
        if (extent_moves(old_, d)) return false;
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
        if (!old_.moving_extents.empty()) {
            Moving& merged = launch_.moving_extents[last];
            merged = extent_moves(old_, d) ? old_.moving_extents[d] : merged.times(extent);
        }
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

Walk walk_of(const Affine& address, const Step& step) {
    const int rank = step.kernel.rank;
    bool dense = true;
    bool fixed = true;
    for (int d = 0; d < rank; ++d) {
        dense &= address.strides[d] == count_of(step.launch, d + 1, rank) &&
                 (d == 0 || !extent_moves(step.launch, d));
        fixed &= address.strides[d] == 0;
    }
    if (dense || fixed) return dense ? Walk::dense : Walk::fixed;
    const std::int64_t last = address.strides[rank - 1];
    if (step.kernel.lanes.part_ways() || (last != 0 && last != 1)) return Walk::strided;
    return last == 1 ? Walk::row : Walk::repeated;
}

bool starts_vectors(const Affine& address, Walk walk, const Kernel& kernel) {
    if (walk != Walk::dense && (walk != Walk::row || kernel.lanes.ragged)) return false;
    const auto whole = [&](std::int64_t number) { return number % kernel.lanes.count == 0; };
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
            addresses[k].strides == addresses[access].strides &&
            addresses[k].rates == addresses[access].rates)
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
        const auto& [offset, strides, rates] = step.launch.addresses[k];
        const Taps taps = taps_beside(k, step);
        const bool drifts = rates.any() || !starts_vectors({0, strides}, access.walk, step.kernel) ||
                            !stand_still(taps, step);
        if (drifts && !taps.contains(offset - 1) && !taps.contains(offset + 1)) continue;
        std::int64_t first = offset;
        while (taps.contains(first - 1)) --first;
        access.first_tap = taps.at(first);
        access.drifts = drifts;
        access.lead = static_cast<int>(offset - (drifts ? first : first & ~std::int64_t{3}));
    }
}

void choose_schedule(Step& step, const Limits& limits) {
#define VGPU_OFFER(Name) \
    if (limits.gpu && Name::takes_over(step)) step.kernel.schedule.emplace<Name>();
    VGPU_SCHEDULES(VGPU_OFFER)
#undef VGPU_OFFER
    std::visit([&](auto& schedule) { schedule.choose(step, limits); }, step.kernel.schedule);
}

/// Sets the walk, alignment and clamping of each access from the launch's numbers.
void classify_accesses(Step& step) {
    Kernel& kernel = step.kernel;
    const bool padded = kernel.lanes.count > 1 && (kernel.rank == 1 || kernel.lanes.ragged);
    for (std::size_t k = 0; k < kernel.accesses.size(); ++k) {
        Access& access = kernel.accesses[k];
        const Affine& address = step.launch.addresses[k];
        access.walk = walk_of(address, step);
        if (access.buffer < 0) continue;
        const auto [least, greatest] = range_of(address, step.launch);
        const std::int64_t size = step.launch.buffer_sizes[access.buffer];
        const bool moves = address.rates.any() || !step.launch.moving_extents.empty();
        // A piece of a buffer never counts as aligned, or moving it would make new kernels.
        access.aligned =
            !moves && greatest - least + 1 >= size && starts_vectors(address, access.walk, kernel);
        // Only where a box hides it does a slice that moves reach outside its source.
        const bool may_leave = moves ? !step.launch.boxes.empty() : least < 0 || greatest >= size;
        access.clamped = may_leave || (padded && !access.aligned && access.walk != Walk::fixed);
    }
}

}  // namespace

int merge_axes(Step& step, std::initializer_list<unsigned> last_axes) {
    Axes axes(step.launch);
    const int outer_rank =
        axes.append(~std::reduce(last_axes.begin(), last_axes.end(), 0U, std::bit_or()), false);
    for (const unsigned set : last_axes) axes.append(set, true);
    step.kernel.rank = axes.rank();
    step.launch = axes.take();
    return outer_rank;
}

std::int64_t chunks_of(Step step, const Limits& limits) {
    choose_schedule(step, limits);
    return std::visit([&](const auto& schedule) { return schedule.chunks(step, limits); },
                      step.kernel.schedule);
}

void lay_out(Step& step, const Limits& limits) {
    if (step.kernel.is<Stencil>()) return;  // Its layout came with its tiles.
    choose_schedule(step, limits);
    share_out(step.kernel, limits, {}, step.launch);
    classify_accesses(step);
    link_taps(step);
}

void share_out(const Kernel& kernel, const Limits& limits, TuningParameter parameter, Launch& launch) {
    if (!limits.gpu) return;
    std::visit([&](const auto& schedule) { schedule.share_out(kernel, limits, parameter, launch); },
               kernel.schedule);
}

std::vector<std::int64_t> tuning_parameters(const Step& step, const Limits& limits) {
    if (!limits.gpu) return {};
    return std::visit([&](const auto& schedule) { return schedule.tuning_parameters(step); },
                      step.kernel.schedule);
}

}  // namespace vgpu::ir
