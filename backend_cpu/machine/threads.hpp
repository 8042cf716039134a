#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "backend_cpu/machine/memory.hpp"

namespace vgpu::cpu {

/// Whether this process was forked from one that had made `Threads`. No thread survives a fork.
bool is_forked_child();

/// The threads that run kernels. One caller at a time may use them.
class Threads {
public:
    /// Takes at most `limit` of the machine's threads, or all for 0.
    explicit Threads(int limit);
    ~Threads();

    int count() const;

    /// Calls `body(begin, end, scratch)` on ranges that together cover [0, items), and waits for them.
    /// `cost` is the simple instructions per item: small work stays on this thread. Calls do not nest.
    template <class Body>
    void parallel_for(std::int64_t items, std::int64_t cost, const Body& body) {
        share_out(items, cost, std::cref(body));  // A std::function holds a reference without allocating.
    }

private:
    using RangeBody = std::function<void(std::int64_t, std::int64_t, Scratch&)>;
    void share_out(std::int64_t items, std::int64_t cost, const RangeBody& body);

    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace vgpu::cpu
