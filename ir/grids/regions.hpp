#pragma once

#include "ir/grids/site.hpp"

namespace vgpu::ir {

/// The cells whose site an update writes.
struct WrittenCells {
    Box box;
    /// For a strided update, they are those of the box at which each of these leaves no remainder.
    std::vector<Linear> multiples;
    Site source;  ///< In the value that is written.
};

/// Takes them from `region`. None if they form no box.
std::optional<WrittenCells> written_cells(const Graph& graph, const Value& update, const Site& site,
                                          const Box& region);

}  // namespace vgpu::ir
