#include "frontend/autodiff/tape.hpp"

#include <algorithm>

#include "frontend/array/primitives.hpp"
#include "frontend/autodiff/taped_loop.hpp"
#include "frontend/complex/pair.hpp"
#include "runtime/os/mutex.hpp"

namespace vgpu::frontend {
namespace {

/// The lock guards what each of them has recorded too.
struct RunningTapes {
    runtime::Mutex mutex;
    std::vector<Tape*> all;
};

/// Never destroyed, since a global's destructor may use arrays.
RunningTapes& running_tapes() {
    static RunningTapes& tapes = *new RunningTapes;
    return tapes;
}

/// Whether an operation is linear in its float operands, so that its derivative reads none of them.
bool is_linear(const ir::Operation& operation) {
    using enum ir::Op;
    constexpr std::array linear{input, view,  restride, update,   overlay,  materialise, gather,     scatter,
                                cast,  where, add,      subtract, negative, fourier,     segment_sum};
    return operation.combine == add || std::ranges::count(linear, operation.op) > 0;
}

/// A solver's steps are mostly linear, so most of their values need never be stored.
void forget_unread_values(Tape::Entry& entry) {
    const Op op = entry.operation.op;
    const bool linear = is_linear(entry.operation);
    if (!linear && op != Op::multiply && op != Op::matmul && (op != Op::divide || entry.sources[1])) return;
    rebind(entry.result, {});
    for (std::size_t k = 0; k < entry.operands.size(); ++k) {
        Array& operand = entry.operands[k];
        const bool is_read = linear ? !ir::is_float(type_of(operand)) : entry.sources[1 - k].has_value();
        if (!is_read) rebind(operand, primitive::constant_like(operand, 0));
    }
}

}  // namespace

Tape::Tape() {
    const std::scoped_lock lock(running_tapes().mutex);
    running_tapes().all.push_back(this);
}

Tape::~Tape() {
    if (!running_tapes().mutex.abandoned()) stop();
}

Array Tape::watch(const Array& parameter) {
    Array own = primitive::view(parameter, shape_of(parameter), ir::AxisMap::identity(parameter.ndim()));
    const std::scoped_lock lock(running_tapes().mutex);
    add(own, {});
    return own;
}

std::vector<Tape::Entry> Tape::stop() {
    const std::scoped_lock lock(running_tapes().mutex);
    std::erase(running_tapes().all, this);
    return std::move(entries_);
}

std::optional<std::size_t> Tape::find(const Array& a) const {
    const auto found = positions_.find(ir::identity_of(node_of(a)));
    return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

bool Tape::any_has(const Array& a) {
    if (is_complex(a)) return std::ranges::any_of(real_parts(a), any_has);
    if (!node_of(a).taped.load(std::memory_order_relaxed)) return false;
    const std::scoped_lock lock(running_tapes().mutex);
    return std::ranges::any_of(running_tapes().all,
                               [&](const Tape* tape) { return tape->find(a).has_value(); });
}

void Tape::note_on_all(const Array& result, std::span<ir::Node* const> operands) {
    if (!ir::is_float(type_of(result)) || node_of(result).operation.op == Op::bitcast) return;
    const std::scoped_lock lock(running_tapes().mutex);
    for (Tape* tape : running_tapes().all) {
        const auto is_on_tape = [&](ir::Node* node) { return tape->find(array_of(*node)).has_value(); };
        if (std::ranges::none_of(operands, is_on_tape)) continue;
        Entry entry{node_of(result).operation, result};
        for (ir::Node* operand : operands) {
            entry.operands.push_back(array_of(*operand));
            const auto source = entry.sources.emplace_back(tape->find(entry.operands.back()));
            if (source)
                tape->entries_[*source].is_variable |= operand->assigned.load(std::memory_order_relaxed);
        }
        forget_unread_values(entry);
        tape->add(result, std::move(entry));
    }
}

void Tape::note_loop(const std::shared_ptr<const TapedLoop>& loop, std::vector<Array> initial,
                     const std::vector<Array>& results) {
    Entry whole{.operation = {.op = Op::loop}, .operands = std::move(initial), .loop = loop};
    whole.operands.insert(whole.operands.end(), loop->captures.begin(), loop->captures.end());
    const std::scoped_lock lock(running_tapes().mutex);
    for (Tape* tape : running_tapes().all) {
        Entry entry = whole;
        for (const Array& operand : entry.operands) entry.sources.push_back(tape->find(operand));
        const std::vector<bool> active = loop->active_states(entry.sources);
        if (std::ranges::count(active, true) == 0) continue;
        const std::size_t position = tape->entries_.size();
        tape->entries_.push_back(std::move(entry));
        for (std::size_t k = 0; k < results.size(); ++k) {
            if (active[k])
                tape->add(results[k], {.operation = node_of(results[k]).operation, .sources = {position}});
        }
    }
}

void Tape::add(const Array& result, Entry entry) {
    node_of(result).taped.store(true, std::memory_order_relaxed);
    positions_.emplace(ir::identity_of(node_of(result)), entries_.size());
    entries_.push_back(std::move(entry));
}

}  // namespace vgpu::frontend
