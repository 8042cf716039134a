#pragma once

#include "ir/schedules/basic.hpp"

namespace vgpu::ir {

/// A part of a GPU's stable sort by one byte of the keys. It has no body, and the domain is (rows, n).
/// One launch counts the keys of each tile by bucket, into a table of (rows, buckets, tiles). Another takes
/// the table's running sums along the tiles, then the keys and perhaps their order, and moves those. If it
/// has an order to write and none to read, that is the keys' own.
struct Radix : BasicSchedule {
    static constexpr std::string_view name = "radix sort";
    static constexpr bool runs_on_cpu = false;
    static constexpr int buckets = 256;
    /// The neighbouring invocations that count their keys together.
    static constexpr int band = 32;
    struct Arguments {
        int digit = 0;  ///< From the least significant.
    };

    static int keys_per_invocation(DType type, const Limits& limits);

    void share_out(const Kernel& kernel, const Limits& limits, TuningParameter parameter,
                   Launch& launch) const;
    void add_to(Key& key) const { key.add(moves); }

    /// The buffer of the keys that it reads.
    int keys() const { return moves ? 1 : 0; }

    bool moves = false;
};

}  // namespace vgpu::ir
