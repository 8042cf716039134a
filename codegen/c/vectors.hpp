#pragma once

#include <set>
#include <string>
#include <string_view>

#include "codegen/routine/routine.hpp"

namespace vgpu::codegen {

/// The C type of one element in memory. float16 travels as its bits.
std::string_view c_element_type(DType type);

/// A C literal of a number, or an empty string for a NaN or an infinity.
std::string c_literal(DType type, ir::Bits bits);

/// The vector types and small functions that generated C is written in. Each is defined when first named.
class CVectors {
public:
    /// The widest lanes have `lane_bytes`, and so have those of the masks that stand for bools.
    CVectors(int vector_bytes, int lane_bytes, const MathTarget& target);

    /// The name of the vector of `type`.
    std::string type(DType type);

    /// The name of a function on a register type: all, abs, sqrt, floor, fma, min, max, select, divide,
    /// multiply_high or any. Or on a type in memory: load, store, store_first or look_up; and store_far for
    /// the types of 32 and 64 bits.
    std::string function(std::string_view name, DType type);

    /// An expression that converts each lane as C does.
    std::string convert(const std::string& value, DType from, DType to);

    /// The signed integer type that a mask is made of.
    DType mask_type() const { return mask_type_; }

    std::string definitions() const { return types_ + functions_; }

private:
    std::string expand(std::string_view pattern, DType type);
    std::string field(std::string_view name, DType element);

    MathTarget target_;
    DType mask_type_;
    std::set<std::string> defined_;
    std::string types_;
    std::string functions_;
};

}  // namespace vgpu::codegen
