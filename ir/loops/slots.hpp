#pragma once

#include <map>
#include <optional>

#include "ir/loops/reshape.hpp"
#include "ir/loops/transplant.hpp"

namespace vgpu::ir {

/// Turns lists of constant positions in a grid inside out: each cell has its slot in the list, or -1. What a
/// loop does at those positions can then be done cell by cell.
class Slots {
public:
    explicit Slots(const LoopSite& site);

    bool is_constant(int id) const { return !changes_[id]; }
    /// A constant of the body, as a value of the outer graph.
    int outside(int id) { return outside_(id); }
    /// A value of the outer graph. Where positions repeat, the last has the cell.
    int of(int positions, const Shape& grid);

    /// Whether a value is a scatter that `as_choice` can take.
    bool can_choose(int id) const;
    /// Adds a scatter to a new body as a choice between its values and its base.
    int as_choice(int id, Transplant& copy, LoopBuilder& builder);

private:
    bool can_spread(int id, const Value& scatter) const;
    int spread(int id, const Value& scatter, Transplant& copy, LoopBuilder& builder);

    const LoopSite& site_;
    const Graph& body_;
    std::vector<bool> changes_;
    Transplant outside_;
    std::map<std::pair<int, std::vector<std::int64_t>>, int> made_;
};

}  // namespace vgpu::ir
