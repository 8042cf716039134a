#pragma once

#include <functional>
#include <memory>
#include <string>

#include "runtime/execute/backend.hpp"

namespace vgpu::frontend {

struct Verdict {
    bool gpu_wins = false;
    std::string reason;  ///< For people to read.
};

/// Says whether a GPU is faster than the CPU. The first time, that takes a short measurement on another back
/// end from `open_again`, which the disk cache then remembers. Without a cache, the GPU's family decides.
/// It opens no device, and leaves `stats()` as it was. Throws if the GPU fails.
Verdict weigh_against_cpu(const runtime::Backend& gpu,
                          const std::function<std::unique_ptr<runtime::Backend>()>& open_again);

}  // namespace vgpu::frontend
