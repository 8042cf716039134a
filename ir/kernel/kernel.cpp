#include "ir/kernel/kernel.hpp"

namespace vgpu::ir {
namespace {

void add_body(Key& key, const Body& body) {
    key.add(body.statements.size(), body.stores.size());
    for (const auto& [op, type, operands, access, buffer, argument, box, tap, name] : body.statements)
        key.add(op, type, operands[0], operands[1], operands[2], access, buffer, argument, box, tap);
    for (const auto& [value, buffer, access, position, combine] : body.stores)
        key.add(value, buffer, access, position, combine);
}

}  // namespace

std::string_view name_of(const Schedule& schedule) {
    return std::visit([](const auto& each) { return each.name; }, schedule);
}

int inner_rank_of(const Kernel& kernel) {
    return std::visit([](const auto& schedule) { return schedule.inner_rank; }, kernel.schedule);
}

std::span<const Body> bodies_at_a_point(const Kernel& kernel) {
    if (kernel.is<Reduce>()) return std::span(kernel.bodies).first(1);
    const Stencil* const stencil = kernel.as<Stencil>();
    return std::span(kernel.bodies).first(stencil != nullptr ? stencil->edge_bodies : kernel.bodies.size());
}

bool is_vector_access(const Kernel& kernel, const Access& access) {
    if (kernel.lanes.count == 1 || access.buffer < 0 || bytes_of(kernel.buffers[access.buffer]) != 4)
        return false;
    if (kernel.is<Stencil>()) return access.aligned;
    return access.walk == Walk::dense || access.walk == Walk::row;
}

Hash hash_of(const Kernel& kernel) {
    Key key;
    key.add(hash_text(name_of(kernel.schedule)).low, kernel.rank, kernel.lanes.count, kernel.lanes.ragged,
            kernel.lanes.row_by_row, kernel.input_count, kernel.series.first, kernel.series.count,
            kernel.buffers.size(), kernel.accesses.size(), kernel.bodies.size(), kernel.uses_workspace);
    for (const DType type : kernel.buffers) key.add(type);
    for (const auto& [buffer, walk, aligned, clamped, steps, first_tap, lead, drifts, by_columns] :
         kernel.accesses)
        key.add(buffer, walk, aligned, clamped, steps, first_tap, lead, drifts, by_columns);
    for (const Body& body : kernel.bodies) add_body(key, body);
    std::visit([&](const auto& schedule) { schedule.add_to(key); }, kernel.schedule);
    return key.hash();
}

int cost_of(const Kernel& kernel) {
    int cost = 2;
    for (const Body& body : bodies_at_a_point(kernel)) cost += cost_of(body);
    return cost;
}

}  // namespace vgpu::ir
