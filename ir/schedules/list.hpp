#pragma once

#include <variant>

#include "ir/schedules/fourier.hpp"
#include "ir/schedules/lapack.hpp"
#include "ir/schedules/map.hpp"
#include "ir/schedules/matmul.hpp"
#include "ir/schedules/radix.hpp"
#include "ir/schedules/reduce.hpp"
#include "ir/schedules/rows.hpp"
#include "ir/schedules/scan.hpp"
#include "ir/schedules/scatter.hpp"
#include "ir/schedules/segments.hpp"
#include "ir/schedules/sequence.hpp"
#include "ir/schedules/sort.hpp"
#include "ir/schedules/stencil.hpp"
#include "ir/schedules/sweep.hpp"
#include "ir/schedules/tiled_map.hpp"
#include "ir/schedules/user_code.hpp"

// The one list of schedules, beside the plain `Map`. It also declares each one's `gpu::build` and `cpu::run`.
// clang-format off
#define VGPU_SCHEDULES(SCHEDULE) \
    SCHEDULE(TiledMap) \
    SCHEDULE(Repeat) \
    SCHEDULE(Sweep) \
    SCHEDULE(Scatter) \
    SCHEDULE(Reduce) \
    SCHEDULE(Rows) \
    SCHEDULE(Scan) \
    SCHEDULE(Segments) \
    SCHEDULE(Matmul) \
    SCHEDULE(Sort) \
    SCHEDULE(Radix) \
    SCHEDULE(Fourier) \
    SCHEDULE(Lapack) \
    SCHEDULE(Stencil) \
    SCHEDULE(Sequence) \
    SCHEDULE(UserCode)
// clang-format on

namespace vgpu::ir {

#define VGPU_AND_ITSELF(Name) , Name
#define VGPU_AND_ARGUMENTS(Name) , Name::Arguments
using Schedule = std::variant<Map VGPU_SCHEDULES(VGPU_AND_ITSELF)>;
using ScheduleArguments = std::variant<Map::Arguments VGPU_SCHEDULES(VGPU_AND_ARGUMENTS)>;
#undef VGPU_AND_ITSELF
#undef VGPU_AND_ARGUMENTS

}  // namespace vgpu::ir
