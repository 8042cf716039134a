#pragma once

#include "ir/schedules/basic.hpp"

namespace vgpu::ir {

/// One pass of Stockham's FFT along an axis of the domain. Of the n points on that axis, line j has the
/// points j + r * n / `length`. With k = j % `done`, point r is turned by r * k / (`done` * `length`) of a
/// circle, the line is transformed, and its term r goes to (j - k) * `length` + k + r * `done`.
///
/// On a GPU the first body gives each point's parts, and the second takes each term. The CPU has no bodies:
/// its accesses are the parts that it reads, and then those that it writes.
struct Fourier : BasicSchedule {
    static constexpr std::string_view name = "Fourier transform";
    static constexpr int largest_prime = 13;
    struct Arguments {
        std::int64_t done = 1;  ///< The product of the earlier passes' lengths.
        std::int64_t kept = 0;  ///< The terms that are stored.
    };

    /// The lengths of the passes along an axis of `domain`.
    static std::vector<int> passes(const Shape& domain, int along, DType type, const Limits& limits);
    /// The points that a GPU's invocation holds, and so the copies of each body in its code.
    static int points_per_invocation(DType type, const Limits& limits);

    void choose(Step& step, const Limits& limits);
    void share_out(const Kernel& kernel, const Limits& limits, TuningParameter parameter,
                   Launch& launch) const;
    void add_to(Key& key) const {
        key.add(type, axis, length, is_first, is_last, drops_terms, lines, members, loads_across,
                stores_across, parts_at_once, radices.size());
    }

    /// Where a point of a line lies in shared memory. A gap after each butterfly of the first stage, and the
    /// distance between lines, spread a stage's writes over the banks.
    int gap_after() const { return radices.front() % 2 == 0 ? radices.front() : length; }
    int line_pitch() const;

    DType type = float32;
    int axis = 0;
    int length = 1;
    bool is_first = true;
    bool is_last = true;
    bool drops_terms = false;
    int own_flops = 0;

    // A group takes some lines through several stages, and passes them through shared memory in between.
    std::vector<int> radices;
    int lines = 1;
    int members = 1;  ///< The invocations on each line.
    // Whether neighbouring invocations take neighbouring lines, and not neighbouring points of one.
    bool loads_across = false;
    bool stores_across = false;
    int parts_at_once = 1;  ///< In shared memory. One part of each point leaves room for more groups.
};

/// A number's prime factors, from the least.
std::vector<std::int64_t> prime_factors(std::int64_t number);

}  // namespace vgpu::ir
