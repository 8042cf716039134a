#pragma once

#include <optional>
#include <vector>

#include "ir/base/hash.hpp"
#include "ir/graph/motion.hpp"

// A loop that evaluates as it goes makes graphs that differ only in where their slices lie. One plan can
// serve them all.

namespace vgpu::ir {

/// A graph, taken apart into the placement of each value and a hash of all else.
struct Outline {
    explicit Outline(const Graph& graph);

    Hash structure;
    std::vector<std::int64_t> numbers;
};

/// The numbers of graphs of one structure, as an origin plus whole multiples of a few directions.
class Progression {
public:
    explicit Progression(const Outline& first) : origin_(first.numbers) {}

    int directions() const { return static_cast<int>(directions_.size()); }
    /// The indices at which an outline lies, if it does.
    std::optional<Indices> locate(const Outline& outline) const;
    /// Adds the direction to an outline that it could not locate. Says whether there was an index left for
    /// that.
    bool extend_to(const Outline& outline);
    /// Makes a graph that it located the origin, and sets its values in motion, if that can be planned.
    /// Extents get room to double if they have been growing, or in any case if `may_grow`.
    std::optional<Graph> generalise(Graph graph, const Outline& outline, bool may_grow);

private:
    struct Direction {
        std::vector<std::int64_t> change;
        std::size_t pivot;  ///< A number that later directions leave alone.
    };

    std::vector<std::int64_t> offset_of(const Outline& outline) const;

    std::vector<std::int64_t> origin_;
    std::vector<Direction> directions_;
};

/// The guard of a generalised graph: whether its plan is right at some indices, and wastes little memory.
bool covers(const Graph& graph, const Indices& indices);

}  // namespace vgpu::ir
