#pragma once

#include <span>
#include <string>

#include "runtime/inspect/profiler.hpp"

namespace vgpu::runtime {

struct DeviceProfile {
    std::string device;
    Profile profile;
};

/// The launches in the JSON of the Trace Event Format, with a track for each device that has any.
std::string chrome_trace(std::span<const DeviceProfile> profiles);

}  // namespace vgpu::runtime
