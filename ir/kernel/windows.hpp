#pragma once

#include <optional>

#include "ir/plan/plan.hpp"

// Binds the parts of huge arrays that a launch needs. An array is huge if a storage block cannot hold it.

namespace vgpu::ir {

bool is_huge(const Step& step, int buffer, const Limits& limits);
bool has_huge_buffer(const Step& step, const Limits& limits);

/// The axis along which an address goes farthest, if it covers too much of a huge array for one window.
std::optional<int> axis_to_split(const Step& step, int buffer, const Affine& address, const Limits& limits);

/// Puts windows in the place of the huge arrays of a step that needs no splitting. Accesses that lie far
/// apart, such as those to two planes, get a buffer each.
void open_windows(Step& step, const Limits& limits);

/// Puts the windows where a launch's accesses are at some indices.
void place_windows(const Kernel& kernel, const Indices& indices, Launch& launch);

}  // namespace vgpu::ir
