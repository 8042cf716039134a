#pragma once

#include <algorithm>

#include "program.hpp"
#include "runtime/inspect/counters.hpp"

namespace property {

/// The most device memory that was taken since this was made. It restarts the peak of the process.
class PeakMeter {
public:
    PeakMeter() { vgpu::runtime::counters().peak_bytes = start_; }
    std::int64_t bytes() const { return vgpu::stats().peak_bytes - start_; }

private:
    std::int64_t start_ = vgpu::stats().bytes_in_use;
};

/// What a program may take beyond the arrays that it holds, if none is above a few MiB.
inline constexpr std::int64_t working_bytes = 56 << 20;

/// The bound for a program that ends with these variables.
inline std::int64_t memory_bound(const Scope<Tensor>& scope) {
    std::int64_t held = 0;
    for (const auto& [name, value] : scope.variables) held += value.size() * vgpu::itemsize(value.type);
    return held + working_bytes;
}

}  // namespace property
