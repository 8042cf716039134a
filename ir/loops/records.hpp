#pragma once

#include <optional>

#include "ir/loops/nest.hpp"

// States that only record something of each step, in the two forms that a stencil can write from its tiles.

namespace vgpu::ir {

/// A total, or else the elements of a grid at their positions.
struct Record {
    int value = 0;
    int positions = -1;
};

/// What a state records, if it has one of the forms and nothing else reads it.
std::optional<Record> record_in(const Graph& body, int state, std::int64_t steps);
/// Whether a step writes its own part of a state, in whatever form.
bool is_written_by_step(const Graph& body, int state);

/// The elements that a record of totals has.
std::int64_t room_for_totals(std::int64_t steps);
// These add the next value of a record to a body.
int record_total(LoopBuilder& builder, int record, int total);
/// `slots` has the grid's shape, and says which of a step's `count` samples each cell is, or -1.
int record_samples(LoopBuilder& builder, int record, int grid, int slots, std::int64_t count);

/// A view of what a record has for the present step, which is of this shape.
Value entry_of(const Operation& record, int id, const Shape& shape);

}  // namespace vgpu::ir
