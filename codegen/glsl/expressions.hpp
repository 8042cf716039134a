#pragma once

#include <map>

#include "codegen/gpu/ir/stmt.hpp"

namespace vgpu::codegen::glsl {

/// Spells expressions, with no more brackets than a reader needs.
class Speller {
public:
    std::string operator()(const gpu::Expr& x);
    /// With a compound operator where there is one.
    std::string assignment(const gpu::Expr& target, const gpu::Expr& value);

    std::map<const void*, std::string> names;   ///< Of variables and functions.
    std::map<std::string, std::string> macros;  ///< For the floats that have no digits.

private:
    std::string operand(const gpu::Expr& x, bool bracketed) {
        return bracketed ? '(' + (*this)(x) + ')' : (*this)(x);
    }
    std::string constant(DType type, ir::Bits bits);
    template <class Float>
    std::string float_constant(Float value);
    std::string construction(const gpu::Expr& x);
};

}  // namespace vgpu::codegen::glsl
