#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

// Offsets and extents that change from one run of a plan to the next, in proportion to the plan's indices.

namespace vgpu::ir {

/// The first index is the step of the innermost loop. The others tell apart evaluations that share a plan.
inline constexpr int step_index = 0;
inline constexpr int index_count = 3;
using Indices = std::array<std::int64_t, index_count>;

/// How much a number grows with each index.
struct Rates : Indices {
    Rates() : Indices{} {}

    bool any() const {
        return std::ranges::any_of(*this, [](std::int64_t rate) { return rate != 0; });
    }
    std::int64_t times(const Indices& indices) const {
        std::int64_t sum = 0;
        for (int k = 0; k < index_count; ++k) sum += (*this)[k] * indices[k];
        return sum;
    }
    void add(const Rates& other, std::int64_t factor = 1) {
        for (int k = 0; k < index_count; ++k) (*this)[k] += factor * other[k];
    }
};

/// A number that is `base` while all indices are 0.
struct Moving {
    std::int64_t at(const Indices& indices) const { return base + rates.times(indices); }
    Moving times(std::int64_t factor) const {
        Moving product;
        product.add(*this, factor);
        return product;
    }
    void add(const Moving& other, std::int64_t factor = 1) {
        base += factor * other.base;
        rates.add(other.rates, factor);
    }

    friend bool operator==(const Moving&, const Moving&) = default;

    std::int64_t base = 0;
    Rates rates;
};

}  // namespace vgpu::ir
