#include "ir/kernel/windows.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

namespace vgpu::ir {
namespace {

/// No driver needs a coarser start for a binding of any type. A window also ends at such a multiple, so that
/// a kernel which writes all of one writes whole vectors.
constexpr std::int64_t granule = 256;

std::int64_t longest_span(const Step& step, int buffer, const Limits& limits) {
    return limits.buffer_bytes / bytes_of(step.kernel.buffers[buffer]) - 2 * granule;
}

/// What an access needs of its array. Unless it moves, that leaves out the addresses outside the array.
BufferWindow window_for(const Affine& address, const Launch& launch, std::int64_t size) {
    auto [least, greatest] = range_of(address, launch);
    if (!address.rates.any()) {
        least = std::clamp<std::int64_t>(least, 0, size - 1);
        greatest = std::clamp<std::int64_t>(greatest, least, size - 1);
    }
    return {.array_size = size, .least = {least, address.rates}, .span = greatest - least + 1};
}

/// Adds a copy of an input to a kernel's buffers, just after it.
void repeat_buffer(Step& step, int buffer) {
    const auto repeat = [&](auto& list) {
        const auto copy = list[buffer];
        list.insert(list.begin() + buffer, copy);
    };
    Kernel& kernel = step.kernel;
    repeat(step.buffers);
    repeat(step.launch.buffer_sizes);
    repeat(step.launch.windows);
    repeat(kernel.buffers);
    if (buffer < std::ssize(kernel.names)) repeat(kernel.names);
    ++kernel.input_count;
    const auto renumber = [&](auto& users) {
        for (auto& user : users) user.buffer += int{user.buffer > buffer};
    };
    renumber(kernel.accesses);
    renumber(kernel.body().statements);
    renumber(kernel.body().stores);
}

/// An output has one access, so only an input may need several windows.
void open_windows_on(int buffer, Step& step, const Limits& limits) {
    std::multimap<std::pair<Indices, std::int64_t>, std::pair<int, BufferWindow>> needs;
    for (int k = 0; k < std::ssize(step.kernel.accesses); ++k) {
        if (step.kernel.accesses[k].buffer != buffer) continue;
        const BufferWindow need =
            window_for(step.launch.addresses[k], step.launch, step.launch.buffer_sizes[buffer]);
        needs.insert({{need.least.rates, need.least.base}, {k, need}});
    }
    for (const auto& [order, entry] : needs) {
        const auto& [access, need] = entry;
        BufferWindow& window = step.launch.windows[buffer];
        const std::int64_t span = std::max(window.span, need.least.base + need.span - window.least.base);
        if (window.array_size == 0) {
            window = need;
        } else if (window.least.rates == need.least.rates && span <= longest_span(step, buffer, limits)) {
            window.span = span;
        } else {
            repeat_buffer(step, buffer);
            step.launch.windows[++buffer] = need;
        }
        step.kernel.accesses[access].buffer = buffer;
    }
}

}  // namespace

bool is_huge(const Step& step, int buffer, const Limits& limits) {
    return step.launch.buffer_sizes[buffer] > limits.buffer_bytes / bytes_of(step.kernel.buffers[buffer]);
}

bool has_huge_buffer(const Step& step, const Limits& limits) {
    for (int buffer = 0; buffer < std::ssize(step.kernel.buffers); ++buffer) {
        if (is_huge(step, buffer, limits)) return true;
    }
    return false;
}

std::optional<int> axis_to_split(const Step& step, int buffer, const Affine& address, const Limits& limits) {
    if (buffer < 0 || !is_huge(step, buffer, limits)) return std::nullopt;
    PerAxis reach{};
    std::int64_t span = 1;
    for (int d = 0; d < step.kernel.rank; ++d)
        span += reach[d] =
            std::abs(address.strides[d]) * std::max<std::int64_t>(step.launch.extents[d] - 1, 0);
    // The rest of a window is for the neighbouring taps of a stencil.
    if (span <= longest_span(step, buffer, limits) / 4 * 3) return std::nullopt;
    return static_cast<int>(std::ranges::max_element(reach) - reach.begin());
}

void open_windows(Step& step, const Limits& limits) {
    step.launch.windows.resize(step.buffers.size());
    for (int buffer = static_cast<int>(step.buffers.size()) - 1; buffer >= 0; --buffer) {
        if (is_huge(step, buffer, limits)) open_windows_on(buffer, step, limits);
    }
    place_windows(step.kernel, {}, step.launch);
}

void place_windows(const Kernel& kernel, const Indices& indices, Launch& launch) {
    for (int buffer = 0; buffer < std::ssize(launch.windows); ++buffer) {
        BufferWindow& window = launch.windows[buffer];
        if (window.array_size == 0) continue;
        const std::int64_t least =
            std::clamp<std::int64_t>(window.least.at(indices), 0, window.array_size - 1);
        const std::int64_t start = least - least % granule;
        for (std::size_t k = 0; k < kernel.accesses.size(); ++k) {
            if (kernel.accesses[k].buffer == buffer) launch.addresses[k].offset += window.start - start;
        }
        window.start = start;
        launch.buffer_sizes[buffer] =
            std::min(round_up(least + window.span, granule), window.array_size) - start;
    }
}

}  // namespace vgpu::ir
