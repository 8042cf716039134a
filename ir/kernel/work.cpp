#include "ir/kernel/work.hpp"

#include <algorithm>

#include "ir/schedules/sequence_layout.hpp"

namespace vgpu::ir {
namespace {

/// Counts the elements of a buffer that accesses reach. Where they overlap in part, it may count too many.
std::int64_t elements_accessed(const Kernel& kernel, const Launch& launch, int buffer) {
    std::int64_t sum = 0;
    std::int64_t least = launch.buffer_sizes[buffer];
    std::int64_t greatest = -1;
    for (std::size_t k = 0; k < kernel.accesses.size(); ++k) {
        if (kernel.accesses[k].buffer != buffer) continue;
        std::int64_t distinct = 1;
        for (int d = 0; d < kernel.rank; ++d)
            distinct *= launch.addresses[k].strides[d] == 0 ? 1 : launch.extents[d];
        sum += distinct;
        const auto [low, high] = range_of(launch.addresses[k], launch);
        least = std::min(least, low);
        greatest = std::max(greatest, high);
    }
    return std::clamp<std::int64_t>(greatest - least + 1, 0, sum);
}

std::int64_t elements_moved(const Kernel& kernel, const Launch& launch, int buffer) {
    const std::int64_t size = launch.buffer_sizes[buffer];
    const std::int64_t points = point_count(launch);
    std::int64_t indexed = kernel.is<Scatter>() && buffer >= kernel.input_count ? points : 0;
    for (const Body& body : kernel.bodies) {
        for (const Statement& statement : body.statements)
            indexed += statement.op == Op::gather && statement.buffer == buffer ? points : 0;
    }
    // Totals and sorted keys have no access: they are dense.
    if (indexed == 0 && std::ranges::count(kernel.accesses, buffer, &Access::buffer) == 0) return size;
    return std::min(size, indexed + elements_accessed(kernel, launch, buffer));
}

int flops_per_point(const Body& body) {
    int flops = 0;
    for (const Statement& statement : body.statements) {
        const OpInfo& op = info(statement.op);
        if (is_elementwise(statement.op) && op.rule != TypeRule::special && is_float(statement.type))
            flops += op.cost;
    }
    for (const Store& store : body.stores)
        flops += store.combine != no_combination && is_float(body.statements[store.value].type) ? 1 : 0;
    return flops;
}

double flops_of(const std::vector<Sequence::Part>& parts, const Kernel& kernel, const Launch& launch) {
    const SequenceLayout& layout = *launch.of<Sequence>().layout;
    double flops = 0;
    for (const Sequence::Part& part : parts) {
        flops += part.body >= 0
                     ? static_cast<double>(element_count(layout.domains[part.body].bounds)) *
                           flops_per_point(kernel.bodies[part.body])
                     : static_cast<double>(part.loop == 0 ? launch.steps : layout.steps[part.loop]) *
                           flops_of(part.parts, kernel, launch);
    }
    return flops;
}

}  // namespace

Work work_of(const Kernel& kernel, const Launch& launch) {
    Work work;
    if (kernel.is<Sequence>()) {
        for (int buffer = 0; buffer < kernel.bound_count(); ++buffer)
            work.bytes += launch.buffer_sizes[buffer] * bytes_of(kernel.buffers[buffer]);
        work.flops = flops_of(kernel.as<Sequence>()->parts, kernel, launch);
        return work;
    }
    for (int buffer = 0; buffer < std::ssize(kernel.buffers); ++buffer)
        work.bytes += elements_moved(kernel, launch, buffer) * bytes_of(kernel.buffers[buffer]);
    int flops = std::visit([](const auto& schedule) { return schedule.own_flops; }, kernel.schedule);
    for (const Body& body : bodies_at_a_point(kernel)) flops += flops_per_point(body);
    work.flops = static_cast<double>(point_count(launch)) * static_cast<double>(launch.steps) * flops;
    return work;
}

}  // namespace vgpu::ir
