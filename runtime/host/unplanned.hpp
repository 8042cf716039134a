#pragma once

#include <memory_resource>

#include "ir/graph/trace.hpp"
#include "runtime/host/host.hpp"

namespace vgpu::runtime {

/// Evaluates traces on the host, node by node and in the order of the program.
class UnplannedEvaluator {
public:
    explicit UnplannedEvaluator(const Host& host) : host_(host) {}

    /// For a trace that `survey` accepts and finds no sources in.
    void run(const ir::Trace& trace);

private:
    /// The elements of one node. What may outlive the evaluation is in a buffer.
    struct Slot {
        std::byte* data = nullptr;
        std::shared_ptr<Buffer> buffer;
        std::size_t temporary_bytes = 0;
        int uses_left = 0;
        bool may_overwrite = true;
    };

    void take_input(const ir::Trace& trace, int position);
    void compute(const ir::Trace& trace, int position);
    /// Gives a slot memory for an operation's result.
    void allocate(Slot& slot, const ir::Operation& operation, bool in_buffer);
    void start_from_base(Slot& slot, Slot& base, const ir::Operation& update);
    void release(Slot& slot);

    const Host& host_;
    std::vector<Slot> slots_;
    std::pmr::unsynchronized_pool_resource temporaries_{{.largest_required_pool_block = 1 << 18}};
};

}  // namespace vgpu::runtime
