#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "ir/graph/node.hpp"
#include "runtime/execute/buffer.hpp"
#include "runtime/os/guarded_mutex.hpp"

namespace vgpu::runtime {

struct Profile;

/// Evaluates graphs on one back end. Any thread may call it. A device must outlive its nodes.
class Device : public ir::Place {
public:
    /// Work that `backend` cannot do goes to `fallback`, which is null for the CPU itself.
    Device(std::string name, std::unique_ptr<Backend> backend, Device* fallback);
    ~Device();

    const std::string& name() const;
    std::string description() const;
    const ir::Limits& limits() const;

    /// For the CPU: from now on, `gpu` runs each evaluation with a custom kernel that has no CPU function.
    void leave_glsl_to(Device& gpu);

    /// Makes an evaluated node from dense row-major data. `range` is remembered for `known_range`.
    ir::NodeRef upload(const Shape& shape, DType type, std::span<const std::byte> data,
                       std::optional<ValueRange> range = {});
    /// The range that a node was uploaded with, which spares an index array its check on the device.
    std::optional<ValueRange> known_range(const ir::NodeRef& node);

    // For record/folding.hpp. They give nothing while another thread evaluates, since recording should not
    // wait.
    std::optional<ir::Bits> known_element(ir::Node& array, std::int64_t position);
    std::optional<ir::Bits> calculate(ir::Op op, DType from, DType to,
                                      const std::array<ir::Bits, 3>& operands);
    std::optional<ir::Bits> short_total(const ir::Operation& reduction, ir::Node& terms);
    ir::NodeRef overwrite(ir::Node& array, std::int64_t position, ir::Bits bits);

    /// Plans the nodes together and submits them. None may have open loops.
    void evaluate(std::span<const ir::NodeRef> roots, ir::Occasion occasion = ir::Occasion::request);
    /// For a node behind which too much is pending. If that is a plain loop, only its whole steps are
    /// evaluated.
    void evaluate_whole_steps(const ir::NodeRef& node);
    /// Evaluates a node and copies its elements. Throws if its fault is set.
    void read(const ir::NodeRef& node, std::span<std::byte> data);
    void synchronize();
    /// Frees what pending work retains beyond its budget, before `new_bytes` are allocated for new data.
    void make_room(std::int64_t new_bytes);
    /// Keeps evaluations from changing the operands and storage of this device's nodes.
    std::unique_lock<GuardedMutex> lock_graph();
    /// Calls `use` while no evaluation runs, so that it may change the storage of this device's nodes.
    void with_executor(const std::function<void(Executor&)>& use);

    /// Gives a node the name that the calls below show for it. An empty one takes its name away.
    void set_name(const ir::NodeRef& node, std::string_view name);
    /// The kernels that evaluating some nodes would run, or that produced the first. These evaluate nothing.
    std::string glsl(std::span<const ir::NodeRef> nodes);
    std::string c_source(std::span<const ir::NodeRef> nodes);
    std::string explain(std::span<const ir::NodeRef> nodes);
    std::string graphviz(std::span<const ir::NodeRef> nodes);
    /// What ran here, and what went to the fallback and why.
    std::string report();
    /// Waits for the launches that were timed here, and gives their times.
    Profile profile();

private:
    struct State;
    std::unique_ptr<State> state_;
};

inline Device& device_of(const ir::Node& node) { return static_cast<Device&>(*node.place); }

}  // namespace vgpu::runtime
