#pragma once

#include "codegen/gpu/ir/writer.hpp"

namespace vgpu::codegen::gpu {

// Each schedule defines its `build` in this folder, which writes `main`.
#define VGPU_DECLARE_BUILD(Name) void build(Writer& w, const ir::Name& schedule);
VGPU_DECLARE_BUILD(Map)
VGPU_SCHEDULES(VGPU_DECLARE_BUILD)
#undef VGPU_DECLARE_BUILD

}  // namespace vgpu::codegen::gpu
