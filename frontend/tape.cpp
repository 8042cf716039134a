#include "frontend/tape.hpp"

#include <algorithm>

namespace vgpu::frontend {

Tape::Tape() : outer_(std::exchange(innermost, this)) {}

std::vector<Tape::Entry> Tape::stop() {
    if (innermost == this) innermost = outer_;
    return std::move(entries_);
}

std::optional<std::size_t> Tape::find(const Array& a) const {
    const auto found = positions_.find(&node_of(a));
    return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

bool Tape::any_has(const Array& a) {
    for (const Tape* tape = innermost; tape != nullptr; tape = tape->outer_) {
        if (tape->find(a)) return true;
    }
    return false;
}

void Tape::note_on_all(const Array& result, std::span<const Array* const> operands) {
    if (!ir::is_float(type_of(result)) || node_of(result).operation.op == Op::bitcast) return;
    for (Tape* tape = innermost; tape != nullptr; tape = tape->outer_) {
        if (std::ranges::none_of(operands, [&](const Array* a) { return tape->find(*a).has_value(); }))
            continue;
        Entry entry{result, {}};
        for (const Array* operand : operands) entry.operands.push_back(*operand);
        tape->add(std::move(entry));
    }
}

void Tape::add(Entry entry) {
    positions_.emplace(&node_of(entry.result), entries_.size());
    entries_.push_back(std::move(entry));
}

}  // namespace vgpu::frontend
