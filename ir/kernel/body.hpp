#pragma once

#include <unordered_map>
#include <utility>
#include <vector>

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
    static constexpr Bulk limit() { return {3000, 200}; }
    /// The same for a kernel with several outputs.
    static constexpr Bulk shared_limit() { return {4500, 280}; }
    /// What one value adds, in a domain of `rank` axes.
    static Bulk of(Op op, int rank);

    bool within(const Bulk& other) const { return code <= other.code && arguments <= other.arguments; }
    Bulk operator+(const Bulk& other) const { return {code + other.code, arguments + other.arguments}; }
};

/// Fused code over one domain, still in terms of a graph's values.
/// The `ref` of a load or iota is in `reads`, and that of a gather is a value.
struct Body {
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

    const Body& body() const { return body_; }

private:
    int expand(int id, const Index& index);
    int expand_update(const Value& update, const Index& index);
    int read(Op op, int id, const Index& index);
    int operand(const Value& value, int k, const Index& index);
    int emit(const Statement& statement);

    const Graph* graph_;
    const Cuts* cuts_;
    Body body_;
    std::unordered_map<int, std::vector<std::pair<Index, int>>> known_;
};

/// The position of an item in a list, to which it is added if it is new.
template <class T>
int intern(std::vector<T>& list, const T& item) {
    for (std::size_t k = 0; k < list.size(); ++k) {
        if (list[k] == item) return static_cast<int>(k);
    }
    list.push_back(item);
    return static_cast<int>(list.size()) - 1;
}

}  // namespace vgpu::ir
