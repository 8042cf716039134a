#pragma once

#include <span>
#include <vector>

#include "backend_cpu/blocks/job.hpp"

namespace vgpu::cpu {

/// The scalar arguments of a stencil's bodies in each step of a launch, with its uniform planes among them.
class UniformPlanes {
public:
    /// Runs the uniform stage through all the steps, and stores the uniform outputs.
    UniformPlanes(const Job& job, const ir::Stencil& stencil);

    std::span<const ir::Bits> in_step(std::int64_t step) const {
        return std::span(all_).subspan(changes_ ? step * count_ : 0, count_);
    }
    /// Whether the steps differ.
    bool changes() const { return changes_; }

private:
    std::size_t count_;
    bool changes_;
    std::vector<ir::Bits> all_;
};

}  // namespace vgpu::cpu
