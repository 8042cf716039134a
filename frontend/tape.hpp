#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "frontend/access.hpp"

namespace vgpu::frontend {

/// The operations of this thread that depend on some parameters, in order. Unlike the graph, it survives an
/// evaluation. Tapes nest, so that a gradient has a gradient.
class Tape {
public:
    /// Values that no derivative reads are not kept: such an operand is zeros, and such a result is empty.
    struct Entry {
        ir::Operation operation;
        Array result;
        std::vector<Array> operands;
        std::vector<std::optional<std::size_t>> sources;  ///< The entry that made each operand, if any.
    };

    /// Starts recording.
    Tape();
    Tape(const Tape&) = delete;
    Tape& operator=(const Tape&) = delete;
    ~Tape() { stop(); }

    void watch(const Array& parameter) { add(parameter, {}); }
    /// Ends the recording, and gives it away.
    std::vector<Entry> stop();
    /// The entry that made a value, if there is one.
    std::optional<std::size_t> find(const Array& a) const;

    /// Offers an operation to each running tape.
    static void note(const Array& result, std::span<ir::Node* const> operands) {
        if (innermost != nullptr) note_on_all(result, operands);
    }
    static bool any_runs() { return innermost != nullptr; }
    static bool any_has(const Array& a);

private:
    static void note_on_all(const Array& result, std::span<ir::Node* const> operands);
    void add(const Array& result, Entry entry);

    static inline thread_local Tape* innermost = nullptr;

    Tape* outer_;
    std::vector<Entry> entries_;
    std::unordered_map<std::uint64_t, std::size_t> positions_;  ///< By the identity of the result.
};

}  // namespace vgpu::frontend
