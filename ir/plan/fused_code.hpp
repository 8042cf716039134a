#pragma once

#include <unordered_map>
#include <utility>
#include <vector>

#include "ir/base/intern.hpp"
#include "ir/graph/index.hpp"
#include "ir/plan/cuts.hpp"
#include "ir/plan/plan.hpp"

namespace vgpu::ir {

/// A load from a stored value, or an iota if `value` is -1.
struct Read {
    int value = -1;
    Index index;
    Affine address;
};

/// How much of a kernel's capacity some code takes.
struct Bulk {
    int code = 0;
    int arguments = 0;  ///< In words.

    /// What compilers digest quickly, and well under the uniforms that every GPU has.
    static Bulk limit(const Limits& limits) { return {limits.family.longest_kernel, 200}; }
    /// The same for a kernel with several outputs.
    static Bulk shared_limit(const Limits& limits) { return {limits.family.longest_kernel * 3 / 2, 280}; }
    /// What one value adds, in a domain of `rank` axes.
    static Bulk of(Op op, int rank);
    static Bulk of(const Kernel& kernel);

    bool within(const Bulk& other) const { return code <= other.code && arguments <= other.arguments; }
    Bulk operator+(const Bulk& other) const { return {code + other.code, arguments + other.arguments}; }
};

/// A body over one domain, still in terms of a graph's values: its accesses are `reads`, and its buffers
/// `sources`.
struct FusedCode {
    Shape domain;
    std::vector<Statement> statements;
    std::vector<Read> reads;
    std::vector<Box> boxes;
    std::vector<ScalarSource> scalars;
    std::vector<int> sources;  ///< The stored values that it loads or gathers from, each once.
    Bulk bulk;
};

/// Fuses values into a body, pushing views down to the loads. It recurses no deeper than a kernel is long.
class BodyBuilder {
public:
    BodyBuilder(const Graph& graph, const Cuts& cuts, const Shape& domain);

    /// The statement for a value at an index: a load if the value is stored.
    int use(int id, const Index& index);
    /// The statement that computes a value, stored or not. Later uses at this index share it.
    int compute(int id, const Index& index);

    const FusedCode& code() const { return code_; }

    /// How much has been built.
    struct Mark {
        std::size_t statements, reads, boxes, scalars, sources, known;
        Bulk bulk;
    };
    Mark mark() const;
    void undo_to(const Mark& mark);

private:
    struct Known {
        int value = 0;
        Index index;
        int statement = 0;
        int earlier = -1;  ///< The entry before this for the same value.
    };

    int expand(int id, const Index& index);
    int expand_update(const Value& update, const Index& index);
    int read(Op op, int id, const Index& index);
    int operand(const Value& value, int k, const Index& index);
    int emit(const Statement& statement);

    const Graph* graph_;
    const Cuts* cuts_;
    FusedCode code_;
    std::vector<Known> known_;
    std::unordered_map<int, int> latest_known_;  ///< By value.
};

}  // namespace vgpu::ir
