#include <algorithm>
#include <vector>

#include "backend_cpu/blocks/evaluator.hpp"
#include "backend_cpu/blocks/strided.hpp"
#include "backend_cpu/kernels/combine.hpp"

namespace vgpu::cpu {
namespace {

/// A long line is scanned in chunks of so many blocks, which stay in the cache until they get their carry.
constexpr std::int64_t chunk_blocks = 16;
constexpr std::int64_t enough_lines = 32;

class Scanner {
public:
    Scanner(const Job& job, bool across) : job_(job), tiling_(job.launch, 1, across) {}

    void run(Threads& threads) const {
        if (goes_by_chunks()) {
            for (std::int64_t line = 0; line < tiling_.outputs.size(); ++line)
                scan_by_chunks(tiling_.outputs[line], threads);
            return;
        }
        threads.parallel_for(tiling_.outputs.size(),
                             tiling_.outputs.full_count() * job_.launch.extents.back() * job_.point_cost,
                             [&](std::int64_t begin, std::int64_t end, Scratch& scratch) {
                                 Workspace workspace(job_, scratch);
                                 for (std::int64_t line = begin; line < end; ++line)
                                     scan(tiling_.outputs[line], 0, tiling_.steps.size(), workspace);
                             });
    }

private:
    /// What one thread works with.
    struct Workspace {
        Workspace(const Job& job, Scratch& scratch)
            : evaluator(job, scratch), state(new_stream(scratch)), results(new_stream(scratch)) {}

        Evaluator evaluator;
        std::byte* state;
        std::byte* results;
    };

    /// A chunk's own product might overflow where the running one does not.
    bool goes_by_chunks() const {
        return store_.combine != ir::Op::multiply && tiling_.outputs.full_count() == 1 && !tiling_.across &&
               tiling_.outputs.size() < enough_lines && tiling_.steps.size() >= 4 * chunk_blocks &&
               address_.strides[ir::rank_of(job_.launch) - 1] == 1;
    }

    /// Scans some blocks of steps, as if none came before them.
    void scan(const Block& outputs, std::int64_t first, std::int64_t end, Workspace& workspace) const {
        for (std::int64_t index = first; index < end; ++index) {
            const Block block = tiling_.block(outputs, tiling_.steps[index]);
            const int columns = tiling_.across ? outputs.count : block.count / outputs.count;
            combiner_.running(workspace.evaluator.values(block).front(), block.count / columns, columns,
                              tiling_.across, index == first, workspace.state, workspace.results);
            write_strided(block, address_, job_.buffers[store_.buffer], combiner_.bytes, workspace.results);
        }
    }

    void scan_by_chunks(const Block& line, Threads& threads) const {
        const std::int64_t length = job_.launch.extents.back();
        const std::int64_t chunk_length = chunk_blocks * tiling_.steps.full_count();
        const std::int64_t chunks = ir::ceil_div(length, chunk_length);
        const std::int64_t start = Footprint(line, address_).first;
        const auto result = [&](std::int64_t k) {
            return job_.buffers[store_.buffer].data + (start + k) * combiner_.bytes;
        };
        const auto length_of = [&](std::int64_t chunk) {
            return static_cast<int>(std::min(chunk_length, length - chunk * chunk_length));
        };
        std::vector<ir::Bits> states(chunks);  // After each chunk.
        const auto state = [&](std::int64_t chunk) {
            return std::as_writable_bytes(std::span(&states[chunk], 1)).data();
        };

        const std::int64_t wave = std::int64_t{2} * threads.count();
        for (std::int64_t first = 0; first < chunks; first += wave) {
            const std::int64_t count = std::min(wave, chunks - first);
            const auto share_chunks = [&](const auto& visit) {
                threads.parallel_for(count, chunk_length * (job_.point_cost + 16),
                                     [&](std::int64_t begin, std::int64_t end, Scratch& scratch) {
                                         visit(first + begin, first + end, scratch);
                                     });
            };
            share_chunks([&](std::int64_t begin, std::int64_t end, Scratch& scratch) {
                Workspace workspace(job_, scratch);
                for (std::int64_t chunk = begin; chunk < end; ++chunk)
                    scan(line, chunk * chunk_blocks,
                         std::min((chunk + 1) * chunk_blocks, tiling_.steps.size()), workspace);
            });
            // The carries come from the chunks' last results, so a sum of positive terms never falls.
            for (std::int64_t chunk = first; chunk < first + count; ++chunk) {
                if (chunk > 0) states[chunk] = states[chunk - 1];
                alignas(ir::Bits) std::array<std::byte, sizeof(ir::Bits)> total{};
                combiner_.running(result(chunk * chunk_length + length_of(chunk) - 1), 1, 1, false,
                                  chunk == 0, state(chunk), total.data());
            }
            share_chunks([&](std::int64_t begin, std::int64_t end, Scratch& /*scratch*/) {
                for (std::int64_t chunk = std::max<std::int64_t>(begin, 1); chunk < end; ++chunk)
                    combiner_.carry(state(chunk - 1), result(chunk * chunk_length), length_of(chunk));
            });
        }
    }

    const Job& job_;
    const CombinedTiling tiling_;
    const ir::Store& store_ = job_.kernel.body().stores.front();
    const ir::Affine& address_ = job_.launch.addresses[store_.access];
    const Combiner combiner_ = combiner_for(store_.combine, job_.kernel.buffers[store_.buffer]);
};

}  // namespace

void run(const Job& job, const ir::Scan& schedule, Threads& threads) {
    Scanner(job, schedule.across).run(threads);
}

}  // namespace vgpu::cpu
