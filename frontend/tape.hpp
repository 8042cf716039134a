#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "frontend/access.hpp"

namespace vgpu::frontend {

/// The operations of this thread that depend on some parameters, in order. Unlike the graph, it keeps their
/// operands after an evaluation. Tapes nest, so that a gradient has a gradient.
class Tape {
public:
    struct Entry {
        Array result;
        std::vector<Array> operands;
    };

    /// Starts recording.
    Tape();
    Tape(const Tape&) = delete;
    Tape& operator=(const Tape&) = delete;
    ~Tape() { stop(); }

    void watch(const Array& parameter) { add({parameter, {}}); }
    /// Ends the recording, and gives it away.
    std::vector<Entry> stop();
    /// The entry that made a value, if there is one.
    std::optional<std::size_t> find(const Array& a) const;

    /// Offers an operation to each running tape.
    static void note(const Array& result, std::span<const Array* const> operands) {
        if (innermost != nullptr) note_on_all(result, operands);
    }
    static bool any_runs() { return innermost != nullptr; }
    static bool any_has(const Array& a);

private:
    static void note_on_all(const Array& result, std::span<const Array* const> operands);
    void add(Entry entry);

    static inline thread_local Tape* innermost = nullptr;

    Tape* outer_;
    std::vector<Entry> entries_;
    std::unordered_map<const ir::Node*, std::size_t> positions_;
};

}  // namespace vgpu::frontend
