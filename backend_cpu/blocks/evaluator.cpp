#include "backend_cpu/blocks/evaluator.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "backend_cpu/blocks/strided.hpp"

namespace vgpu::cpu {
namespace {

using Bools = std::array<std::byte, block_points + codegen::stream_slack>;

constexpr Bools all_bools(bool value) {
    Bools bools{};
    bools.fill(static_cast<std::byte>(value));
    return bools;
}

/// A row of this many points repays a call of its own, if that spares spreading an element over the row.
constexpr int least_lone_row = 256;
/// The copies of such an element that its row then needs, which fill the widest vector.
constexpr int copies_per_row = 16;

alignas(cache_line) constexpr Bools all_false = all_bools(false);
alignas(cache_line) constexpr Bools all_true = all_bools(true);

}  // namespace

Evaluator::Evaluator(const Job& job, Scratch& scratch, std::size_t body)
    : job_(job),
      scratch_(scratch),
      source_(job.bodies[body]->source()),
      scalars_(job, scratch),
      call_(*job.bodies[body], scalars_.values(), job.buffers, scratch),
      stages_(scratch.array<Stage>(source_.inputs.size())),
      inputs_(scratch.array<const std::byte*>(stages_.size())),
      staged_outputs_(scratch.array<std::byte*>(source_.outputs.size())),
      outputs_(scratch.array<std::byte*>(staged_outputs_.size())) {
    for (std::byte*& stream : staged_outputs_) stream = new_stream(scratch);
}

std::span<const std::byte* const> Evaluator::values(const Block& block) {
    if (source_.outputs == source_.inputs) {  // As in the sum of an array that is stored.
        find_inputs(block, block);
        return inputs_;
    }
    std::ranges::copy(staged_outputs_, outputs_.begin());
    compute(block);
    return {staged_outputs_.data(), staged_outputs_.size()};
}

void Evaluator::store(const Block& block, bool past_cache) {
    const auto& [kernel, bodies, cost, launch, buffers, scalars, has_slack] = job_;
    for (std::size_t k = 0; k < outputs_.size(); ++k) {
        const ir::Store& store = source_.body.stores[k];
        const Footprint footprint(block, launch.addresses[store.access]);
        const int bytes = ir::bytes_of(kernel.buffers[store.buffer]);
        outputs_[k] =
            footprint.contiguous ? buffers[store.buffer].data + footprint.first * bytes : staged_outputs_[k];
        past_cache = past_cache && footprint.contiguous;
    }
    if (past_cache) return compute_past_cache(block);
    compute(block);
    for (std::size_t k = 0; k < outputs_.size(); ++k) {
        if (outputs_[k] != staged_outputs_[k]) continue;
        const ir::Store& store = source_.body.stores[k];
        write_strided(block, launch.addresses[store.access], buffers[store.buffer],
                      ir::bytes_of(kernel.buffers[store.buffer]), outputs_[k]);
    }
}

void Evaluator::compute(const Block& block) {
    if (goes_by_rows(block)) return compute_by_rows(block);
    find_inputs(block, block);
    run_early_steps(block);
    call_(block.count, inputs_.data(), outputs_.data());
}

void Evaluator::compute_past_cache(const Block& block) {
    find_inputs(block, block);
    run_early_steps(block);
    const auto gap = [](const std::byte* data) {
        return -reinterpret_cast<std::uintptr_t>(data) % cache_line;
    };
    // The points before the first whole cache line go through the cache.
    const auto lead = std::min<std::int64_t>(block.count, gap(outputs_[0]) / bytes_of(source_.outputs[0]));
    if (lead > 0) {
        call_(lead, inputs_.data(), outputs_.data());
        advance(lead, lead);
    }
    const bool aligned = std::ranges::all_of(outputs_, [&](const std::byte* data) { return gap(data) == 0; });
    call_(block.count - lead, inputs_.data(), outputs_.data(), aligned);
}

bool Evaluator::goes_by_rows(const Block& block) const {
    if (block.rank == 0 || repeat_ != nullptr || !call_.is_native()) return false;
    const auto [axis, length] = block.spans[block.rank - 1];
    return length >= least_lone_row && axis == ir::rank_of(job_.launch) - 1 &&
           std::ranges::find(source_.walks, ir::Walk::repeated) != source_.walks.end();
}

void Evaluator::compute_by_rows(const Block& block) {
    Block narrow = block;
    const int length = std::exchange(narrow.spans[block.rank - 1].extent, copies_per_row);
    const int rows = block.count / length;
    narrow.count = rows * copies_per_row;
    find_inputs(block, narrow);
    for (int row = 0; row < rows; ++row) {
        call_.one_row(length, inputs_.data(), outputs_.data());
        advance(length, copies_per_row);
    }
    advance(-block.count, -narrow.count);  // The caller reads the outputs from their start.
}

void Evaluator::advance(std::int64_t points, std::int64_t repeated_points) {
    for (std::size_t k = 0; k < inputs_.size(); ++k)
        inputs_[k] += (repeats(k) ? repeated_points : points) * bytes_of(source_.inputs[k]);
    for (std::size_t k = 0; k < outputs_.size(); ++k) outputs_[k] += points * bytes_of(source_.outputs[k]);
}

void Evaluator::run_early_steps(const Block& block) {
    if (repeat_ == nullptr) return;
    scalars_.select(0, {&call_, 1});
    for (std::int64_t step = 1; step < job_.launch.steps; ++step) {
        call_(block.count, inputs_.data(), staged_outputs_.data());
        go_to_step(block, step, repeat_->feeds);
    }
}

void Evaluator::sweep(const Block& block, const ir::Sweep& schedule) {
    find_inputs(block, block);
    scalars_.select(0, {&call_, 1});
    for (std::int64_t step = 0; step < job_.launch.steps; ++step) {
        if (step > 0) go_to_step(block, step, schedule.feeds);
        call_(block.count, inputs_.data(), staged_outputs_.data());
        for (std::size_t k = 0; k < staged_outputs_.size(); ++k) {
            const ir::Store& store = source_.body.stores[k];
            if (job_.kernel.accesses[store.access].steps || step + 1 == job_.launch.steps)
                write_strided(block, address_in_step(job_, store.access, step), job_.buffers[store.buffer],
                              bytes_of(store.value), staged_outputs_[k]);
        }
    }
}

void Evaluator::go_to_step(const Block& block, std::int64_t step, const std::vector<int>& feeds) {
    scalars_.select(step, {&call_, 1});
    for (std::size_t k = 0; k < inputs_.size(); ++k) {
        const ir::Statement& input = source_.body.statements[source_.inputs[k]];
        if (const auto fed = std::ranges::find(feeds, source_.inputs[k]); fed != feeds.end()) {
            inputs_[k] = staged_outputs_[fed - feeds.begin()];
        } else if (input.access >= 0 && job_.kernel.accesses[input.access].steps) {
            inputs_[k] = addressed(block, input, stages_[k], step);
        }
    }
}

void Evaluator::start_anew(std::int64_t step) {
    scalars_.select(step, {&call_, 1});
    call_.reread_scalars();
    for (Stage& stage : stages_) stage.first_address = std::numeric_limits<std::int64_t>::min();
}

void Evaluator::find_inputs(const Block& block, const Block& repeated) {
    for (std::size_t k = 0; k < inputs_.size(); ++k) {
        const ir::Statement& statement = source_.body.statements[source_.inputs[k]];
        switch (statement.op) {
            case ir::Op::inside:
                inputs_[k] = inside(block, job_.launch.boxes[statement.box], stages_[k]);
                break;
            case ir::Op::term: inputs_[k] = terms_[statement.buffer]; break;
            default: inputs_[k] = addressed(repeats(k) ? repeated : block, statement, stages_[k]);
        }
    }
}

const std::byte* Evaluator::addressed(const Block& block, const ir::Statement& statement, Stage& stage,
                                      std::int64_t step) {
    ir::Affine address = job_.launch.addresses[statement.access];
    address.offset += step * address.rates[ir::step_index];
    const Footprint footprint(block, address);
    const int bytes = ir::bytes_of(statement.type);
    const codegen::BlockBuffer* buffer =
        statement.op == ir::Op::load ? &job_.buffers[job_.kernel.accesses[statement.access].buffer] : nullptr;
    const std::int64_t margin = job_.has_slack ? 0 : std::int64_t{codegen::stream_slack} / bytes;
    if (buffer != nullptr && footprint.contiguous &&
        footprint.within({buffer->data, buffer->size - margin})) {
        return buffer->data + footprint.first * bytes;
    }
    if (reuse(stage, block) && stage.first_address == footprint.first) return stage.data;
    stage.first_address = footprint.first;
    if (buffer != nullptr) {
        read_strided(block, address, *buffer, bytes, stage.data);
    } else {
        fill_addresses(block, address, bytes, stage.data);
    }
    return stage.data;
}

const std::byte* Evaluator::inside(const Block& block, const ir::Box& box, Stage& stage) {
    ir::PerAxis extents;
    extents.fill(1);
    for (int k = 0; k < block.rank; ++k) extents[block.spans[k].axis] = block.spans[k].extent;
    ir::Box part;
    std::int64_t count = 1;
    for (std::size_t axis = 0; axis < job_.launch.extents.size(); ++axis) {
        part.low[axis] = std::max<std::int64_t>(box.low[axis] - block.origin[axis], 0);
        part.high[axis] = std::min(box.high[axis] - block.origin[axis], extents[axis]);
        if (part.low[axis] >= part.high[axis]) return all_false.data();
        count *= part.high[axis] - part.low[axis];
    }
    if (count == block.count) return all_true.data();
    if (reuse(stage, block) && stage.box == part) return stage.data;
    stage.box = part;
    fill_inside(block, part, stage.data);
    return stage.data;
}

bool Evaluator::reuse(Stage& stage, const Block& block) {
    const bool filled = stage.data != nullptr;
    if (!filled) stage.data = new_stream(scratch_);
    return std::exchange(stage.spans, block.spans) == block.spans && filled;
}

}  // namespace vgpu::cpu
