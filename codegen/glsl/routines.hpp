#pragma once

#include "codegen/glsl/source.hpp"

namespace vgpu::codegen::glsl {

/// The GLSL function that computes a body at one point. Scalars are global, and the other leaves are
/// parameters.
struct BodyFunction {
    /// The statement that calls it and leaves its results in `results`.
    std::string call(const Names& arguments, const Names& results) const;

    std::string name;
    std::vector<ir::Statement> leaves;
};

using LeafNamer = std::function<std::string(const ir::Statement&)>;

/// A function with one result returns it.
BodyFunction define_body(Source& source, const ir::Kernel& body, const std::string& name,
                         const LeafNamer& name_leaf);

/// Defines the function of two values that a reduction, scan or scatter combines with.
std::string define_combiner(Source& source, ir::Op combine, DType type);

}  // namespace vgpu::codegen::glsl
