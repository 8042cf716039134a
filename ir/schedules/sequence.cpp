#include "ir/schedules/sequence.hpp"

#include "ir/schedules/sequence_layout.hpp"

namespace vgpu::ir {
namespace {

void add_parts(Key& key, const std::vector<Sequence::Part>& parts) {
    key.add(parts.size());
    for (const auto& [body, rank, inner_rank, team, shrinks, loop, inner, handover] : parts) {
        key.add(body, rank, inner_rank, team, shrinks, loop, handover.size());
        for (const auto& [to, from] : handover) key.add(to, from);
        add_parts(key, inner);
    }
}

void add_layout(Key& key, const SequenceLayout& layout) {
    const auto add_all = [&](const auto& numbers) {
        for (const std::int64_t number : numbers) key.add(number);
    };
    for (const SequenceLayout::Domain& domain : layout.domains) add_all(domain.bounds);
    for (const Affine& address : layout.addresses) add_all(address.strides);
    for (const Box& box : layout.boxes) {
        add_all(box.low);
        add_all(box.high);
    }
    for (const Affine& address : layout.addresses) key.add(address.offset);
    add_all(layout.starts);
}

}  // namespace

void Sequence::add_to(Key& key) const {
    key.add(invocations, shared_words, partial_words, slots.size(), slot_of.size());
    add_parts(key, parts);
    for (const auto& [is_shared, changes_places] : slots) key.add(is_shared, changes_places);
    for (const int slot : slot_of) key.add(slot);
    if (fixed) add_layout(key, *fixed);
}

}  // namespace vgpu::ir
