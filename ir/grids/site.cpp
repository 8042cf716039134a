#include "ir/grids/site.hpp"

#include <algorithm>
#include <numeric>

#include "ir/graph/index.hpp"

namespace vgpu::ir {
namespace {

void scale(Linear& linear, std::int64_t factor, std::int64_t divisor) {
    linear.offset = linear.offset * factor / divisor;
    for (std::int64_t& stride : linear.strides) stride = stride * factor / divisor;
    for (std::int64_t& rate : linear.rates) rate = rate * factor / divisor;
    linear.divisor = linear.divisor * factor / divisor;
}

void cancel(Linear& linear) {
    if (linear.divisor == 1) return;
    if (linear.is_fixed()) linear.offset -= linear.offset % linear.divisor;
    std::int64_t common = std::gcd(linear.divisor, linear.offset);
    for (const std::int64_t stride : linear.strides) common = std::gcd(common, stride);
    for (const std::int64_t rate : linear.rates) common = std::gcd(common, rate);
    scale(linear, 1, linear.divisor < 0 ? -common : common);
}

void settle(Linear& linear, const Box& region, int rank) {
    for (int d = 0; d < rank; ++d) {
        if (region.high[d] - region.low[d] == 1)
            linear.offset += std::exchange(linear.strides[d], 0) * region.low[d];
    }
    cancel(linear);
}

/// The coordinates of a position, if none of them carries into another within the region.
std::optional<std::vector<Linear>> coordinates_of(const Linear& position, const Shape& shape,
                                                  const Box& region, int rank) {
    std::int64_t corner = position.offset;
    for (int d = 0; d < rank; ++d) corner += position.strides[d] * region.low[d];
    if (position.divisor != 1 || position.rates.any() || corner < 0 || corner >= element_count(shape))
        return std::nullopt;

    const PerAxis dense = dense_strides(shape);
    std::array rest = position.strides;
    std::vector<Linear> coordinates;
    for (int k = 0; k < rank_of(shape); ++k) {
        Linear& coordinate = coordinates.emplace_back(Linear{corner / dense[k] % shape[k]});
        std::int64_t least = coordinate.offset;
        std::int64_t greatest = least;
        for (int d = 0; d < rank; ++d) {
            if (shape[k] == 1 || rest[d] % dense[k] != 0) continue;
            const std::int64_t stride = coordinate.strides[d] = std::exchange(rest[d], 0) / dense[k];
            coordinate.offset -= stride * region.low[d];
            (stride < 0 ? least : greatest) += stride * (region.high[d] - 1 - region.low[d]);
        }
        if (least < 0 || greatest >= shape[k]) return std::nullopt;
    }
    return rest == Linear{}.strides ? std::optional(coordinates) : std::nullopt;
}

Linear start_of(const Value& view, int k) {
    return {.offset = view.map.start[k],
            .rates = view.motion.starts.empty() ? Rates() : view.motion.starts[k]};
}

}  // namespace

std::optional<int> Linear::only_axis() const {
    const auto counts = [](std::int64_t stride) { return stride != 0; };
    if (rates.any() || divisor != 1 || std::ranges::count_if(strides, counts) != 1) return std::nullopt;
    return static_cast<int>(std::ranges::find_if(strides, counts) - strides.begin());
}

void Linear::add(const Linear& other, std::int64_t factor) {
    scale(*this, std::lcm(divisor, other.divisor) / divisor, 1);
    factor *= divisor / other.divisor;
    offset += factor * other.offset;
    for (int d = 0; d < max_grid_rank; ++d) strides[d] += factor * other.strides[d];
    rates.add(other.rates, factor);
    cancel(*this);
}

Linear Linear::divided(std::int64_t by) const {
    Linear quotient = *this;
    quotient.divisor *= by;
    cancel(quotient);
    return quotient;
}

Affine Linear::affine() const {
    Affine numerator{.offset = offset, .rates = rates};
    std::ranges::copy(strides, numerator.strides.begin());
    return numerator;
}

Linear position_of(const Site& site, const Shape& shape) {
    Linear position = site.position.value_or(Linear{});
    const PerAxis dense = dense_strides(shape);
    for (std::size_t k = 0; k < site.coordinates.size(); ++k) position.add(site.coordinates[k], dense[k]);
    return position;
}

Site settled(Site site, const Shape& shape, const Box& region, int rank) {
    if (shape.empty()) return {};
    for (Linear& coordinate : site.coordinates) settle(coordinate, region, rank);
    if (!site.position) return site;
    settle(*site.position, region, rank);
    auto coordinates = coordinates_of(*site.position, shape, region, rank);
    return coordinates ? Site{std::move(*coordinates)} : site;
}

std::optional<Site> site_behind(const Graph& graph, const Value& view, const Site& site) {
    if (site.position) {
        const auto start = contiguous_start(graph, view);
        if (!start) return std::nullopt;
        Linear position{*start};
        position.add(*site.position, 1);
        return Site{.position = position};
    }
    if (view.op == Op::restride) {
        Linear position = start_of(view, 0);
        for (int k = 0; k < rank_of(view.shape); ++k) position.add(site.coordinates[k], view.map.step[k]);
        return Site{.position = position};
    }
    Site behind;
    for (int k = 0; k < rank_of(graph[view.operands[0]].shape); ++k) {
        Linear& coordinate = behind.coordinates.emplace_back(start_of(view, k));
        if (view.map.step[k] != 0) coordinate.add(site.coordinates[view.map.axis[k]], view.map.step[k]);
    }
    return behind;
}

}  // namespace vgpu::ir
