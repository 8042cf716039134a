#pragma once

#include <map>
#include <set>

#include "codegen/glsl/accesses.hpp"
#include "codegen/glsl/routines.hpp"

namespace vgpu::codegen::glsl {

/// Writes the code in `main` that runs a kernel's body at `Kernel::lanes` neighbouring points. The first is
/// at position `i` and coordinates `i0`, `i1` and so on, which the caller declares where they are needed.
class Lanes {
public:
    /// For some buffers, a variable that has the element which every lane would load.
    using Known = std::map<int, std::string>;

    explicit Lanes(Source& source) : Lanes(source, source.kernel, "point", {}) {}
    /// `body` is one of the kernel's phases, and `name` is that of its function.
    Lanes(Source& source, const ir::Kernel& body, const std::string& name, Known known);

    bool needs_position() const;
    Point point(int lane) const;
    /// Declares the coordinates from `first_axis` on, given their row-major position, if they are needed.
    void locate(const std::string& position, int first_axis);

    std::string holder_type(DType type) const;

    /// Declares a variable with a value for each lane.
    void declare(DType type, const std::string& name, const std::string& initial = "");
    std::string lane_of(const std::string& variable, int lane) const;

    /// Loads ahead of a loop what is the same all along it. A driver cannot, as a store might change it.
    void load_fixed_leaves();
    /// Declares arrays for the loads of a batch, and says whether it has any. `load_part` then fills element
    /// `part` of each, and `load_leaves` takes them from there.
    bool declare_batch();
    void load_part();
    void load_leaves();
    /// Leaves the body's results in variables that `declare` made, or in those of leaves.
    void compute(const Names& results);
    /// The statement that stores a variable.
    std::string store(const ir::Store& target, const std::string& variable);

private:
    bool needs_coordinates() const;
    bool is_fixed(const ir::Statement& leaf) const;
    bool is_batched(const ir::Statement& leaf) const;
    bool is_same_in_all_lanes(const ir::Statement& leaf) const;
    std::string leaf_value(const ir::Statement& leaf, const Point& at);
    std::string holder_of(const ir::Statement& leaf) const;
    /// `loaded` has the vectors that taps have declared so far.
    std::string all_lanes(const ir::Statement& leaf, std::set<std::string>& loaded);
    std::string vector_value(const ir::Statement& leaf, std::set<std::string>& loaded);

    Source& source_;
    const ir::Kernel& kernel_;
    BodyFunction body_;
    Known known_;
    bool has_fixed_leaves_ = false;
    bool has_batch_ = false;
};

}  // namespace vgpu::codegen::glsl
