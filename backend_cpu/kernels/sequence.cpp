#include <cstring>
#include <deque>

#include "backend_cpu/blocks/element_types.hpp"
#include "backend_cpu/blocks/evaluator.hpp"
#include "backend_cpu/kernels/combine.hpp"
#include "ir/schedules/sequence_layout.hpp"

namespace vgpu::cpu {
namespace {

using Part = ir::Sequence::Part;

/// Keeps an evaluator for each body through all the steps. They share one launch, which describes the part
/// that is running.
class SequenceRunner {
public:
    SequenceRunner(const Job& job, const ir::Sequence& sequence, Scratch& scratch)
        : job_(job), sequence_(sequence), buffers_(job.buffers.begin(), job.buffers.end()) {
        now_.addresses = layout_.addresses;
        now_.boxes = layout_.boxes;
        for (const std::int64_t words : layout_.sizes)
            slots_.push_back(scratch.bytes(4 * words + codegen::stream_slack));
        for (std::size_t k = buffers_.size(); k < job.kernel.buffers.size(); ++k)
            buffers_.push_back({nullptr, job.launch.buffer_sizes[k]});
        find_buffers();
        part_job_.buffers = buffers_;
        for (std::size_t body = 0; body < job.bodies.size(); ++body)
            evaluators_.emplace_back(part_job_, scratch, body);
    }

    void run(const std::vector<Part>& parts, ir::Indices indices) {
        for (const Part& part : parts) {
            if (part.body >= 0) {
                run_body(part, indices);
                continue;
            }
            const std::int64_t steps = part.loop == 0 ? job_.launch.steps : layout_.steps[part.loop];
            ir::Indices inner = indices;
            for (std::int64_t step = 0; step < steps; ++step) {
                if (part.loop == 0) launch_step_ = step;
                inner[ir::step_index] = step + (part.loop == 0 ? indices[ir::step_index] : 0);
                run(part.parts, inner);
                hand_over(part);
            }
        }
    }

private:
    void find_buffers() {
        const std::size_t first = job_.buffers.size();
        for (std::size_t k = 0; k < sequence_.slot_of.size(); ++k)
            buffers_[first + k].data = slots_[sequence_.slot_of[k]];
    }

    void hand_over(const Part& loop) {
        if (loop.handover.empty()) return;
        old_slots_ = slots_;
        for (const auto& [to, from] : loop.handover) slots_[to] = old_slots_[from];
        find_buffers();
    }

    void move_launch(const Part& part, const ir::Indices& indices) {
        const auto& [bounds, extents] = layout_.domains[part.body];
        now_.extents.assign(bounds.begin(), bounds.end());
        for (std::size_t d = 0; d < extents.size(); ++d) now_.extents[d] = extents[d].at(indices);
        const auto move = [&](int access) {
            if (access < 0) return;
            const ir::Affine& address = layout_.addresses[access];
            now_.addresses[access].offset = address.offset + address.rates.times(indices);
        };
        const codegen::BlockSource& source = job_.bodies[part.body]->source();
        for (const int leaf : source.inputs) move(source.body.statements[leaf].access);
        for (const ir::Store& store : source.body.stores) move(store.access);
    }

    void run_body(const Part& part, const ir::Indices& indices) {
        move_launch(part, indices);
        Evaluator& evaluator = evaluators_[part.body];
        evaluator.start_anew(launch_step_);
        const ir::Body& body = job_.kernel.bodies[part.body];
        const auto terms = static_cast<int>(ir::count_of(now_, part.rank - part.inner_rank, part.rank));
        const Tiling blocks(domain_of(now_), 0, part.rank, block_points);
        for (std::int64_t index = 0, done = 0; index < blocks.size(); ++index) {
            const Block block = blocks[index];
            if (part.inner_rank > 0) {
                combine(body, evaluator.values(block), block.count / terms, terms, done / terms);
            } else if (body.stores.front().position >= 0) {
                scatter(body, evaluator.values(block), block.count);
            } else {
                evaluator.store(block, false);
            }
            done += block.count;
        }
    }

    void combine(const ir::Body& body, std::span<const std::byte* const> values, int rows, int terms,
                 std::int64_t first) const {
        for (std::size_t k = 0; k < values.size(); ++k) {
            const ir::Store& store = body.stores[k];
            const Combiner combiner = combiner_for(store.combine, job_.kernel.buffers[store.buffer]);
            combiner.rows(values[k], rows, terms, buffers_[store.buffer].data + first * combiner.bytes);
        }
    }

    void scatter(const ir::Body& body, std::span<const std::byte* const> values, int count) const {
        const ir::Store& store = body.stores.front();
        const auto [data, size] = buffers_[store.buffer];
        const std::size_t bytes = ir::bytes_of(job_.kernel.buffers[store.buffer]);
        const bool is_wide = body.statements[store.position].type == int64;
        for (int k = 0; k < count; ++k) {
            const std::int64_t position =
                is_wide ? elements<std::int64_t>(values[1])[k] : elements<std::int32_t>(values[1])[k];
            if (position >= 0 && position < size)
                std::memcpy(data + position * bytes, values[0] + k * bytes, bytes);
        }
    }

    const Job& job_;
    const ir::Sequence& sequence_;
    const ir::SequenceLayout& layout_ = *job_.launch.of<ir::Sequence>().layout;
    ir::Launch now_;
    std::vector<codegen::BlockBuffer> buffers_;
    Job part_job_{job_.kernel, job_.bodies, job_.point_cost, now_, {}, job_.scalars, job_.has_slack};
    std::vector<std::byte*> slots_;
    std::vector<std::byte*> old_slots_;
    std::deque<Evaluator> evaluators_;
    std::int64_t launch_step_ = 0;
};

}  // namespace

void run(const Job& job, const ir::Sequence& schedule, Threads& threads) {
    threads.parallel_for(1, 1, [&](std::int64_t /*begin*/, std::int64_t /*end*/, Scratch& scratch) {
        SequenceRunner(job, schedule, scratch).run(schedule.parts, job.launch.of<ir::Sequence>().indices);
    });
}

}  // namespace vgpu::cpu
