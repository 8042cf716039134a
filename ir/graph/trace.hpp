#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/base/hash.hpp"
#include "ir/graph/graph.hpp"
#include "ir/graph/node.hpp"

namespace vgpu::ir {

/// The pending nodes behind some roots, flattened. This is all the graph work that a hot evaluation does, so
/// a trace reuses its memory. The caller holds the lock of the nodes' place, and keeps the roots alive.
class Trace {
public:
    void flatten(std::span<Node* const> roots, Occasion occasion);

    /// Covers all that `graph` contains.
    const Hash& key() const { return key_; }
    /// Output targets are positions in this trace, in rising order. A loop is that of all its states.
    Graph graph() const;
    /// The position of each of the graph's first values.
    std::vector<int> order() const;

    int size() const { return static_cast<int>(entries_.size()); }
    Node& node(int position) const { return *entries_[position].node; }
    std::span<const int> operands(int position) const { return operands(entries_[position]); }
    bool is_required(int position) const { return entries_[position].required; }
    bool is_input(int position) const { return entries_[position].is_input; }
    /// Whether an input may be overwritten.
    bool is_donated(int position) const { return entries_[position].is_donated; }
    /// Whether any value is a view, an update or a gather.
    bool has_parts() const { return has_parts_; }
    /// Whether a value needs no array, and is so cheap that it is made again wherever it is used.
    bool is_cheap_formula(int position) const;
    bool has_float64() const;
    bool has_lapack() const { return has_lapack_; }
    std::span<Node* const> inputs() const { return inputs_; }
    std::span<const Bits> scalars() const { return scalars_; }
    /// The nodes that must be stored, and their bytes.
    std::span<Node* const> required() const { return required_; }
    std::int64_t required_bytes() const { return required_bytes_; }
    /// The positions of the nodes that have a name.
    std::span<const int> named() const { return named_; }

    /// Notes on the nodes that stay pending that they have been computed once.
    void mark_computed() const;

private:
    struct Entry {
        Node* node = nullptr;
        int first_operand = 0;  ///< In `operands_`.
        int operand_count = 0;
        int uses = 0;           ///< From within the trace.
        int slot = -1;          ///< In `inputs_` or `scalars_`.
        int fault = -1;         ///< The position of the node's fault, if that comes earlier in the trace.
        int formula_cost = 0;   ///< Of making the value from no array at all; huge if that is not possible.
        bool held = false;      ///< Something outside this evaluation refers to it.
        bool alive = false;     ///< It is held, or a node that stays pending needs it.
        bool required = false;  ///< It must be stored.
        bool is_input = false;
        bool is_donated = false;
    };
    struct Visit {
        Node* node = nullptr;
        std::size_t next_operand = 0;
    };

    void collect(Node* root);
    void append(Node* node);
    void decide_what_to_keep(Occasion occasion);
    bool worth_storing(const Entry& entry, Occasion occasion) const;
    void compute_key();
    std::span<const int> operands(const Entry& entry) const;

    std::vector<Entry> entries_;
    std::vector<int> operands_;
    std::vector<Node*> inputs_;
    std::vector<Node*> required_;
    std::int64_t required_bytes_ = 0;
    std::vector<Bits> scalars_;
    std::vector<int> named_;
    std::vector<Visit> stack_;
    std::vector<std::int64_t> words_;
    std::int64_t largest_update_ = 0;
    bool has_parts_ = false;
    bool has_lapack_ = false;
    Hash key_;
};

}  // namespace vgpu::ir
