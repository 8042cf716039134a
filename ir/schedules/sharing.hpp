#pragma once

#include "ir/plan/plan.hpp"

// What several schedules have in common when they share a domain among a GPU's invocations.

namespace vgpu::ir {

/// The most turns of an invocation's loop. Also the longest serial sum, which bounds the rounding error.
inline constexpr std::int64_t most_turns = 64;

std::int64_t power_of_two_from(std::int64_t number);
std::vector<std::int64_t> powers_of_two_but(std::int64_t planned, std::int64_t greatest);

/// Whether an invocation gains from taking several points at once.
bool suits_vectors(const Step& step, const Limits& limits);
/// Whether points need the same elements as distant ones, as the rows of a stencil do.
bool rereads(const Kernel& kernel);
bool writes_whole_buffers(const Step& step);

/// Whether the last of so many `partners` can finish their totals, for each of some `tickets`. The step's
/// teams must be known.
bool fits_workspace(const Step& step, std::int64_t tickets, std::int64_t partners, const Limits& limits);

/// What a schedule can do with lanes that run on into the next row.
enum class Overrun : std::uint8_t { never, by_lane, by_lane_or_row };
/// Takes four lanes if they suit.
void choose_lanes(Step& step, const Limits& limits, Overrun overrun);

/// Gives each row of the last axis to a team, whose members take `points` points each if there are many rows.
/// Returns how many times they must take their lanes.
std::int64_t form_teams(Step& step, const Limits& limits, std::int64_t points);

}  // namespace vgpu::ir
