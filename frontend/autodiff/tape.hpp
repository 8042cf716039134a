#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "frontend/array/access.hpp"

namespace vgpu::frontend {

struct TapedLoop;

/// The operations that depend on some parameters, on any thread, in order. Unlike the graph, it survives an
/// evaluation. Tapes nest, so that a gradient has a gradient.
class Tape {
public:
    /// Values that no derivative reads are not kept: such an operand is zeros, and such a result is empty.
    struct Entry {
        ir::Operation operation;
        Array result;
        std::vector<Array> operands;
        std::vector<std::optional<std::size_t>> sources;  ///< The entry that made each operand, if any.
        bool is_variable = false;                         ///< The program assigned the result to one.
        std::shared_ptr<const TapedLoop> loop;  ///< If set, an entry for each of its results follows.
    };

    /// Starts recording.
    Tape();
    Tape(const Tape&) = delete;
    Tape& operator=(const Tape&) = delete;
    ~Tape();

    /// Gives the parameter a node of its own, to tell it from other uses of the same array.
    Array watch(const Array& parameter);
    /// Ends the recording, and gives it away.
    std::vector<Entry> stop();
    /// The entry that made a value, if there is one. The recording must have ended.
    std::optional<std::size_t> find(const Array& a) const;

    /// Offers an operation to each running tape.
    static void note(const Array& result, std::span<ir::Node* const> operands) {
        for (const ir::Node* operand : operands) {
            if (operand->taped.load(std::memory_order_relaxed)) return note_on_all(result, operands);
        }
    }
    static void note_loop(const std::shared_ptr<const TapedLoop>& loop, std::vector<Array> initial,
                          const std::vector<Array>& results);
    static bool any_has(const Array& a);

private:
    static void note_on_all(const Array& result, std::span<ir::Node* const> operands);
    void add(const Array& result, Entry entry);

    std::vector<Entry> entries_;
    std::unordered_map<std::uint64_t, std::size_t> positions_;  ///< By the identity of the result.
};

}  // namespace vgpu::frontend
