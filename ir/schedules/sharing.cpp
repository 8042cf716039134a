#include "ir/schedules/sharing.hpp"

#include <bit>

namespace vgpu::ir {

std::int64_t power_of_two_from(std::int64_t number) {
    return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(number)));
}

std::vector<std::int64_t> powers_of_two_but(std::int64_t planned, std::int64_t greatest) {
    std::vector<std::int64_t> powers;
    for (std::int64_t power = 1; power <= greatest; power *= 2) {
        if (power != planned) powers.push_back(power);
    }
    return powers;
}

// A dear body gains nothing from vector loads, and four copies of it compile slowly. With many loads, as in
// a wide stencil, the vectors take too many registers.
bool suits_vectors(const Step& step, const Limits& limits) {
    const auto varies = [](const Affine& address) { return address.strides != PerAxis{}; };
    return limits.gpu && 15 * cost_of(step.kernel) <= 2 * limits.family.longest_kernel &&
           16 * std::ranges::count_if(step.launch.addresses, varies) <= 5 * limits.family.registers;
}

bool rereads(const Kernel& kernel) {
    const std::vector<Access>& accesses = kernel.accesses;
    return kernel.rank > 1 && std::ranges::any_of(accesses, [&](const Access& access) {
               return access.buffer >= 0 && std::ranges::count(accesses, access.buffer, &Access::buffer) > 1;
           });
}

bool writes_whole_buffers(const Step& step) {
    const PerAxis dense = dense_strides(Shape(step.launch.extents));
    return std::ranges::all_of(step.kernel.body().stores, [&](const Store& store) {
        return store.is_total() || (step.launch.addresses[store.access].strides == dense &&
                                    step.launch.buffer_sizes[store.buffer] == point_count(step.launch));
    });
}

bool fits_workspace(const Step& step, std::int64_t tickets, std::int64_t partners, const Limits& limits) {
    if (!limits.gpu) return false;
    const std::int64_t teams = ceil_div(limits.group_size(), step.launch.team);
    std::int64_t words_per_team = 0;
    for (const DType type : std::span(step.kernel.buffers).subspan(step.kernel.input_count))
        words_per_team += ceil_div(bytes_of(type), 4);
    return std::ssize(step.buffers) < limits.buffers && tickets <= Workspace::tickets &&
           partners <= most_turns * step.launch.team &&
           Workspace::tickets + tickets * partners * teams * words_per_team <= Workspace::words;
}

// A vector that runs on into the next row must load each lane of an access that is not dense on its own,
// which is too much for a wide stencil, or else be computed for both rows.
void choose_lanes(Step& step, const Limits& limits, Overrun overrun) {
    const Launch& launch = step.launch;
    const bool ragged = step.kernel.rank > 1 && launch.extents.back() % 4 != 0;
    if (!suits_vectors(step, limits) || !launch.moving_extents.empty() ||
        (ragged && overrun == Overrun::never))
        return;
    const PerAxis dense = dense_strides(Shape(launch.extents));
    const auto by_lane = std::ranges::count_if(launch.addresses, [&](const Affine& address) {
        return address.strides != dense && address.strides != PerAxis{};
    });
    const bool row_by_row =
        ragged && by_lane > 2 && overrun == Overrun::by_lane_or_row && launch.extents.back() > 256;
    if (!ragged || row_by_row || by_lane <= 12) step.kernel.lanes = {4, ragged, row_by_row};
}

std::int64_t form_teams(Step& step, const Limits& limits, std::int64_t points) {
    Launch& launch = step.launch;
    int& lanes = step.kernel.lanes.count;
    if (launch.extents.back() % 4 == 0 && suits_vectors(step, limits)) lanes = 4;
    const std::int64_t group = limits.group_size();
    const std::int64_t rows = count_of(launch, 0, step.kernel.rank - 1);
    const std::int64_t pieces = launch.extents.back() / lanes;
    const std::int64_t share = rows * pieces >= group * limits.plenty_of_groups() ? points / lanes : 1;
    launch.team = std::min(group, power_of_two_from(ceil_div(pieces, share)));
    launch.groups = ceil_div(rows * launch.team, group);
    return ceil_div(pieces, launch.team);
}

}  // namespace vgpu::ir
