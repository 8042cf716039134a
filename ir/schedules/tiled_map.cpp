#include "ir/schedules/tiled_map.hpp"

#include "ir/schedules/sharing.hpp"

namespace vgpu::ir {
namespace {

// For one group.
constexpr std::int64_t usual_tiles = 4;
constexpr std::int64_t most_tiles = 16;

/// The axis along which a source is contiguous, if that is not the last.
std::optional<int> transposed_axis(const Step& step) {
    constexpr std::int64_t wide = TiledMap::least_side;
    const int last = step.kernel.rank - 1;
    for (std::size_t k = 0; k < step.kernel.accesses.size() && step.launch.extents[last] >= wide; ++k) {
        const PerAxis& strides = step.launch.addresses[k].strides;
        if (step.kernel.accesses[k].buffer < 0 || std::abs(strides[last]) < wide) continue;
        for (int d = 0; d < last; ++d) {
            if (std::abs(strides[d]) == 1 && step.launch.extents[d] >= wide) return d;
        }
    }
    return std::nullopt;
}

bool has_whole_vectors(const Step& step, const Statement& load, int axis) {
    const Affine& address = step.launch.addresses[load.access];
    bool is_aligned =
        address.offset % 4 == 0 && address.strides[axis] == 1 && step.launch.extents[axis] % 4 == 0;
    for (int d = 0; d < step.kernel.rank; ++d) is_aligned &= d == axis || address.strides[d] % 4 == 0;
    return is_aligned && step.kernel.lanes.count == 4 && bytes_of(load.type) == 4 && !moves(step.launch) &&
           step.launch.boxes.empty() && step.launch.windows.empty();
}

bool has_ragged_rows(const Step& step) { return step.launch.extents.back() % 4 != 0; }

}  // namespace

// Only lanes that run on into the next row can store narrow types without atomics.
bool TiledMap::takes_over(const Step& step) {
    return step.kernel.is<Map>() && transposed_axis(step) &&
           (!has_ragged_rows(step) || bytes_of(step.kernel.buffers.back()) >= 4);
}

void TiledMap::choose(Step& step, const Limits& limits) {
    if (writes_whole_buffers(step)) choose_lanes(step, limits, Overrun::never);
    axis = *transposed_axis(step);
    constexpr int small_side = 32;
    constexpr int large_side = 64;
    const auto room_for = [](int bytes, int extent) { return bytes * extent * (extent + 1); };
    const std::vector<Statement>& statements = step.kernel.body().statements;
    int bytes = 0;
    for (int k = 0; k < std::ssize(statements); ++k) {
        if (statements[k].op != Op::load) continue;
        const PerAxis& strides = step.launch.addresses[statements[k].access].strides;
        const int more = std::max(4, bytes_of(statements[k].type));
        if (std::abs(strides[axis]) != 1 || std::abs(strides[step.kernel.rank - 1]) < least_side ||
            room_for(bytes + more, small_side) > limits.shared_bytes)
            continue;
        turned.push_back(k);
        step.kernel.accesses[statements[k].access].by_columns = has_whole_vectors(step, statements[k], axis);
        bytes += more;
    }
    const bool is_large = std::min(step.launch.extents[axis], step.launch.extents.back()) >= 4 * large_side &&
                          2 * room_for(bytes, large_side) <= limits.shared_bytes;
    side = is_large ? large_side : small_side;
}

void TiledMap::share_out(const Kernel& /*kernel*/, const Limits& limits, TuningParameter parameter,
                         Launch& launch) const {
    const std::int64_t height = launch.extents[axis];
    const std::int64_t width = launch.extents.back();
    const std::int64_t across = ceil_div(width, side);
    const std::int64_t bands = point_count(launch) / (height * width) * ceil_div(height, side);
    launch.turns = std::min(across, parameter.value_or(std::clamp<std::int64_t>(
                                        bands * across / limits.plenty_of_groups(), 1, usual_tiles)));
    launch.groups = bands * ceil_div(across, launch.turns);
}

std::vector<std::int64_t> TiledMap::tuning_parameters(const Step& step) const {
    return powers_of_two_but(step.launch.turns, most_tiles);
}

}  // namespace vgpu::ir
