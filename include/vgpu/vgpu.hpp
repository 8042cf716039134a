#pragma once

// The whole public interface.

#include "vgpu/algebra.hpp"
#include "vgpu/array.hpp"
#include "vgpu/creation.hpp"
#include "vgpu/devices.hpp"
#include "vgpu/dtype.hpp"
#include "vgpu/error.hpp"
#include "vgpu/files.hpp"
#include "vgpu/grad.hpp"
#include "vgpu/inspect.hpp"
#include "vgpu/iterate.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/patterns.hpp"
#include "vgpu/random.hpp"
#include "vgpu/reductions.hpp"
#include "vgpu/shape.hpp"
#include "vgpu/slice.hpp"
