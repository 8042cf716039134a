#include "vgpu/vgpu.hpp"
