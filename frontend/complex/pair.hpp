#pragma once

// A complex array is a pair of real ones. So the compiler, the loops and the gradients know only real
// numbers.

#include <span>
#include <vector>

#include "frontend/array/access.hpp"

namespace vgpu::frontend {

struct Pair {
    Array re;
    Array im;
};

inline bool is_complex(const Array& a) { return ir::is_complex(type_of(a)); }

/// A real array has zeros for its imaginary part.
Pair pair_of(const Array& a);
/// The parts have one float type, and one shape unless one is 0-d.
Array complex_of(const Array& re, const Array& im);
inline Array complex_of(const Pair& z) { return complex_of(z.re, z.im); }
/// Whether the array was made from real numbers, so that its imaginary part is known to be +0.
bool is_from_reals(const Pair& z);

/// The square of the absolute value.
Array squared_length(const Array& a);

/// Applies a function to a real array, or to each part of a complex one.
template <class Function>
Array in_parts(const Array& a, const Function& function) {
    if (!is_complex(a)) return function(a);
    const auto [re, im] = pair_of(a);
    const Array first = function(re);
    return complex_of(first, function(im));
}

/// The arrays, with each complex one replaced by its two parts.
std::vector<Array> real_parts(std::span<const Array> arrays);
inline std::vector<Array> real_parts(const Array& a) { return real_parts({&a, 1}); }
/// The reverse, for arrays of these types.
std::vector<Array> from_real_parts(std::span<const Array> parts, std::span<const DType> types);
std::vector<DType> types_of(std::span<const Array> arrays);

/// NumPy's layout: a real vector with each element's parts side by side.
Array interleaved(const Array& z);
/// The shape of the real array that lies in memory as one of this shape and type does in NumPy.
inline Shape stored_shape(const Shape& shape, DType type) {
    return ir::is_complex(type) ? Shape{ir::element_count(shape), 2} : shape;
}
Array from_interleaved(const Array& reals, const Shape& shape);

/// What `primitive::record` does for an operation that takes or gives complex numbers.
Array record_complex(const ir::Operation& operation, std::span<ir::Node* const> operands);

}  // namespace vgpu::frontend
