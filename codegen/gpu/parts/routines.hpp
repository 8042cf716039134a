#pragma once

#include "codegen/gpu/ir/writer.hpp"
#include "codegen/routine/lower.hpp"

namespace vgpu::codegen::gpu {

/// The values of a body's leaves, by statement. Its scalars need none.
using Leaves = std::map<int, Expr>;

std::string leaf_name(const Writer& w, const ir::Statement& leaf);

/// The function that computes a body at one point. A body that only passes values on needs none.
class BodyFunction {
public:
    using Namer = std::function<std::string(const ir::Statement&)>;

    BodyFunction(Writer& w, const ir::Body& body, std::string name, Namer name_leaf = {});
    /// The value of each store and then a scatter's position, in as many lanes as the leaves have.
    Exprs operator()(const Leaves& leaves) const;

private:
    /// It returns one computed result, or sets a parameter for each of several.
    Expr define(const Exprs& parameters, const std::vector<std::size_t>& computed) const;

    Writer& w_;
    const ir::Body& body_;
    std::string name_;
    Namer name_leaf_;
    LoweredBody lowered_;
};

/// The same bits in a type of the same size.
Expr reinterpretation(Writer& w, DType to, const Expr& x);
/// What a reduction, scan or scatter makes of two values, in each lane.
Expr combine(Writer& w, ir::Op combination, DType type, const Expr& a, const Expr& b);
/// a * b + c, rounded once or twice.
Expr multiply_add(const Writer& w, const Expr& a, const Expr& b, const Expr& c);
/// The value that changes nothing when combined with another.
Expr identity_of(ir::Op combination, DType type);
/// The same, but for a sum of floats it is -0, the one value that leaves both zeros as they are.
Expr neutral_of(ir::Op combination, DType type);
/// A position of 32 or 64 bits as an int32, which is outside every buffer if it does not fit.
Expr narrow_position(Writer& w, const Expr& position);

}  // namespace vgpu::codegen::gpu
