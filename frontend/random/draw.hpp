#pragma once

#include "frontend/array/checks.hpp"

namespace vgpu::frontend {

/// The arrays of random bits behind one call of a generator.
class Draw {
public:
    /// Draws on the device of the arrays among `parameters`, or else on that of the loop being traced.
    Draw(Name name, std::uint64_t seed, std::uint64_t number, const Shape& shape,
         std::initializer_list<Operand> parameters = {});

    Name name() const { return name_; }
    Array filled(const Scalar& number, DType type) const {
        return primitive::constant(number, type, shape_, place_);
    }

    /// uint32 or uint64.
    Array bits(DType type);
    /// Every multiple of the type's precision in [0, 1) is equally likely.
    Array fractions(DType type);
    /// With mean 1, and never 0.
    Array exponentials(DType type);
    Array normals(DType type);

    /// A parameter of the distribution.
    Array parameter(const Operand& operand, DType type) const;

private:
    Array words();

    Name name_;
    std::uint64_t state_;
    Shape shape_;
    ir::Place* place_;
};

}  // namespace vgpu::frontend
