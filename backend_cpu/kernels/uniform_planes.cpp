#include "backend_cpu/kernels/uniform_planes.hpp"

#include <algorithm>

#include "backend_cpu/blocks/strided.hpp"

namespace vgpu::cpu {
namespace {

/// One element as a stream.
struct Element {
    std::byte* bytes() { return reinterpret_cast<std::byte*>(words.data()); }

    std::array<ir::Bits, 1 + codegen::stream_slack / sizeof(ir::Bits)> words{};
};

ir::Bits element_at(const Job& job, int access, DType type, std::int64_t step) {
    Element element;
    const int buffer = job.kernel.accesses[access].buffer;
    const ir::Affine address = address_in_step(job, access, step);
    buffer < 0 ? fill_addresses({}, address, ir::bytes_of(type), element.bytes())
               : read_strided({}, address, job.buffers[buffer], ir::bytes_of(type), element.bytes());
    return element.words[0];
}

void run_uniform_stage(const Job& job, const ir::Stage& stage, std::int64_t step,
                       std::span<ir::Bits> arguments) {
    const BlockFunction& function = *job.bodies[stage.body];
    const codegen::BlockSource& source = function.source();
    std::vector<Element> elements(source.inputs.size() + stage.planes.size());
    std::vector<std::byte*> streams;
    for (Element& element : elements) streams.push_back(element.bytes());
    for (std::size_t k = 0; k < source.inputs.size(); ++k) {
        const ir::Statement& leaf = source.body.statements[source.inputs[k]];
        elements[k].words[0] = element_at(job, leaf.access, leaf.type, step);
    }
    Scratch scratch({});
    BlockCaller(function, arguments, job.buffers, scratch)(1, streams.data(),
                                                           streams.data() + source.inputs.size());
    for (std::size_t k = 0; k < stage.planes.size(); ++k)
        arguments[codegen::argument_of_plane(job.kernel, stage.planes[k])] =
            elements[source.inputs.size() + k].words[0];
}

}  // namespace

UniformPlanes::UniformPlanes(const Job& job, const ir::Stencil& stencil)
    : count_(codegen::argument_of_plane(job.kernel, static_cast<int>(stencil.planes.size()))),
      changes_(job.kernel.series.count > 0 || std::ranges::any_of(stencil.planes, &ir::Plane::is_uniform)) {
    const auto [first, series] = job.kernel.series;
    const auto slot = [&](int plane) { return codegen::argument_of_plane(job.kernel, plane); };
    std::vector<ir::Bits> arguments(count_);
    std::ranges::copy(job.scalars.first(first), arguments.begin());
    for (std::int64_t step = 0; step < (changes_ ? job.launch.steps : 1); ++step) {
        std::ranges::copy(job.scalars.subspan(first + step * series, series), arguments.begin() + first);
        for (int plane = 0; plane < stencil.given_planes; ++plane) {
            if (!stencil.planes[plane].is_uniform) continue;
            arguments[slot(plane)] = step == 0 ? element_at(job, plane, stencil.planes[plane].type, 0)
                                               : in_step(step - 1)[slot(stencil.next[plane])];
        }
        if (stencil.uniform_stage.body >= 0) run_uniform_stage(job, stencil.uniform_stage, step, arguments);
        all_.insert(all_.end(), arguments.begin(), arguments.end());
    }
    for (const auto& [plane, access, box] : stencil.outputs) {
        if (!stencil.planes[plane].is_uniform) continue;
        Element element{{arguments[slot(plane)]}};
        write_strided({}, job.launch.addresses[access], job.buffers[job.kernel.accesses[access].buffer],
                      ir::bytes_of(stencil.planes[plane].type), element.bytes());
    }
}

}  // namespace vgpu::cpu
