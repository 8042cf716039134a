#pragma once

#include <vector>

#include "ir/plan/fused_code.hpp"
#include "ir/plan/plan.hpp"

namespace vgpu::ir {

/// An array in memory that has no buffer yet.
struct Stored {
    DType type = float32;
    std::int64_t size = 0;
    std::string_view name;

    std::int64_t bytes() const { return allocation_bytes(size * bytes_of(type)); }
};

/// Says that a step changes array `to`, which must start with the elements of `from`.
struct Edit {
    int from = 0;
    int to = 0;
    bool safe_to_read = false;  ///< The step's own reads of `from` allow the two to be one buffer.
};

/// A step whose `buffers` are still arrays.
struct Task {
    Step step;
    std::vector<Edit> edits;
    std::vector<int> expendable;  ///< Inputs that the last output may overwrite. Any other is a total.
    std::vector<int> values;      ///< Those of the graph that it stores, if it is their only task.
    int loop = -1;                ///< The graph's value, for a loop that is yet to be planned. Until then,
                                  ///< its step's buffers are its operands.
};

/// A plan before its buffers are assigned: each array is written once. The first arrays are the inputs.
struct TaskList {
    /// Starts with the graph's inputs.
    explicit TaskList(const Graph& graph);

    int add_array(DType type, std::int64_t size, std::string_view name = {});
    int add_array(const Value& like) { return add_array(like.type, element_count(like.shape), like.name); }

    /// For each array, the last task that reads or writes it, or -1.
    std::vector<int> last_uses() const;

    std::vector<Stored> arrays;
    std::vector<int> array_of;  ///< For each stored value of the graph.
    std::vector<Task> tasks;
    std::vector<Result> results;
};

/// Puts a kernel together: first what it reads, then what it writes.
class Draft {
public:
    Draft(Schedule schedule, const Shape& domain, const std::vector<Stored>& arrays);
    /// A kernel that starts with a body and all that it reads.
    Draft(Schedule schedule, const FusedCode& code, const TaskList& list);

    // These return the kernel's own number for the buffer, access or statement.
    int read(int array);
    int write(int array);
    int access(int buffer, const Affine& address);
    int shared_access(int buffer, const Affine& address);  ///< Adds none if there is one like it.
    int load(int array, const Affine& address);

    /// Stores a statement to an array, at an address.
    void store(int value, int array, const Affine& address);
    /// Combines a statement's values into an array of totals.
    void combine(int value, int array, Op combination);

    /// Adds another step's body after the draft's own. Its arrays must be the draft's already.
    void add_body_of(const Step& part, std::size_t number = 0);

    Step step;

private:
    Body& body();

    const std::vector<Stored>* arrays_;
};

}  // namespace vgpu::ir
