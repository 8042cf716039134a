#include "ir/graph/custom.hpp"

#include "backend_cpu/blocks/job.hpp"

namespace vgpu::cpu {

void run(const Job& job, const ir::UserCode& /*schedule*/, Threads& /*threads*/) {
    const ir::Custom& custom = *job.launch.of<ir::UserCode>().custom;
    std::vector<std::span<std::byte>> parameters;
    for (int k = 0; k < custom.arrays(); ++k) {
        const codegen::BlockBuffer& buffer = job.buffers[custom.buffer_of(k)];
        parameters.emplace_back(buffer.data, buffer.size * ir::bytes_of(custom.parameters[k].type));
    }
    std::vector<ir::Bits> scalars(job.scalars.begin(), job.scalars.end());
    for (ir::Bits& scalar : scalars) parameters.emplace_back(std::as_writable_bytes(std::span(&scalar, 1)));
    custom.on_host(job.launch.extents[0], parameters);
}

}  // namespace vgpu::cpu
