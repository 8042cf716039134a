#include "runtime/host/unplanned.hpp"

#include <cstring>

namespace vgpu::runtime {
namespace {

constexpr std::size_t temporary_alignment = 64;

}  // namespace

void UnplannedEvaluator::run(const ir::Trace& trace) {
    slots_.resize(trace.size());
    const auto clear = [](UnplannedEvaluator* self) {
        for (Slot& slot : self->slots_) self->release(slot);
        self->slots_.clear();
    };
    const std::unique_ptr<UnplannedEvaluator, decltype(clear)> cleaner(this, clear);
    for (int position = 0; position < trace.size(); ++position) {
        for (const int operand : trace.operands(position)) ++slots_[operand].uses_left;
        if (trace.node(position).storage) take_input(trace, position);
        if (!trace.is_required(position)) continue;
        ++slots_[position].uses_left;
        slots_[position].may_overwrite = false;
    }
    for (const int position : trace.order()) {
        const bool is_leaf = trace.operands(position).empty();
        if (!is_leaf || (trace.is_required(position) && !trace.node(position).storage))
            compute(trace, position);
    }

    trace.mark_computed();
    for (int position = 0; position < trace.size(); ++position) {
        const std::shared_ptr<Buffer>& buffer = slots_[position].buffer;
        if (!trace.is_required(position) || trace.is_input(position)) continue;
        buffer->spoiled = false;
        buffer->is_in_tiny_work = true;
        buffer->origin = {};
        ir::set_storage(trace.node(position), buffer);
    }
}

void UnplannedEvaluator::take_input(const ir::Trace& trace, int position) {
    const ir::Node& node = trace.node(position);
    Slot& slot = slots_[position];
    slot.buffer = std::static_pointer_cast<Buffer>(node.storage);
    if (slot.buffer->home != &host_.executor) host_.executor.move_here(*slot.buffer);
    slot.buffer->is_in_tiny_work = true;
    slot.data = host_.data_of(*slot.buffer);
    slot.may_overwrite = trace.is_donated(position) && !slot.buffer->allocation.is_borrowed();
}

void UnplannedEvaluator::compute(const ir::Trace& trace, int position) {
    const ir::Operation& operation = trace.node(position).operation;
    const auto sources = trace.operands(position);
    const bool reads_in_chunks = ir::is_elementwise(operation.op) || operation.op == ir::Op::reduce;
    std::array<Calculator::Operand, 3> operands;
    for (std::size_t k = 0; k < sources.size(); ++k) {
        Slot& source = slots_[sources[k]];
        const ir::Operation& made = trace.node(sources[k]).operation;
        if (source.data == nullptr && !ir::is_view(operation.op)) {
            allocate(source, made, operation.op == ir::Op::update && k == 0);
            host_.calculator->compute(made, {}, source.data);
        } else if (reads_in_chunks && source.buffer && source.buffer->allocation.is_borrowed()) {
            const std::byte* const without_slack = source.data;
            allocate(source, made, false);
            std::memcpy(source.data, without_slack, ir::byte_count(made));
        }
        operands[k] = {&made, source.data};
    }
    Slot& slot = slots_[position];
    if (operation.op == ir::Op::update) {
        start_from_base(slot, slots_[sources[0]], operation);
    } else {
        allocate(slot, operation, trace.is_required(position));
    }
    host_.calculator->compute(operation, std::span(operands).first(sources.size()), slot.data);
    for (const int source : sources) {
        if (--slots_[source].uses_left == 0) release(slots_[source]);
    }
}

void UnplannedEvaluator::allocate(Slot& slot, const ir::Operation& operation, bool in_buffer) {
    const std::int64_t bytes = ir::byte_count(operation);
    slot.buffer = in_buffer ? host_.executor.allocate(bytes) : nullptr;
    if (in_buffer) {
        slot.data = host_.data_of(*slot.buffer);
        return;
    }
    slot.data =
        static_cast<std::byte*>(temporaries_.allocate(bytes + Calculator::slack, temporary_alignment));
    slot.temporary_bytes = bytes + Calculator::slack;
}

void UnplannedEvaluator::start_from_base(Slot& slot, Slot& base, const ir::Operation& update) {
    if (base.buffer && base.may_overwrite && base.uses_left == 1) {
        slot.buffer = std::move(base.buffer);
        slot.data = base.data;
        slot.buffer->spoiled = true;  // Until the evaluation ends.
        return;
    }
    allocate(slot, update, true);
    std::memcpy(slot.data, base.data, ir::byte_count(update));
}

void UnplannedEvaluator::release(Slot& slot) {
    if (slot.temporary_bytes > 0)
        temporaries_.deallocate(slot.data, std::exchange(slot.temporary_bytes, 0), temporary_alignment);
    slot.buffer = nullptr;
}

}  // namespace vgpu::runtime
