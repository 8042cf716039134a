#pragma once

#include "program.hpp"

/// Pairs of overloads, for what the reference and the library spell differently.
namespace property {

template <class... Functions>
struct Overloaded : Functions... {
    using Functions::operator()...;
};
template <class... Functions>
Overloaded(Functions...) -> Overloaded<Functions...>;

Array upload(const Tensor& data);
Tensor download(const Array& a);
inline Tensor download(const Tensor& a) { return a; }

/// `function(a, scalar)`, with a scalar that leaves the type as it is.
template <class Function>
Array with_scalar(const Array& a, double scalar, Function function) {
    return function(a,
                    eager::is_float(a.dtype()) ? vgpu::Operand(scalar) : static_cast<std::int64_t>(scalar));
}
template <class Function>
Tensor with_scalar(const Tensor& a, double scalar, Function function) {
    return function(a, scalar_like(a, scalar));
}

Array padded(const Array& a, int width, Border border, int value);
inline Array joined(const Array& a, const Array& b, int axis) { return vgpu::concatenate({a, b}, axis); }

std::vector<vgpu::Subscript> subscripts(const Selection& selection);
inline Array subscripts(const Array& index) { return index; }

/// `Index` is a `Selection`, or a mask or positions.
template <class Index>
Array select(const Array& a, const Index& index) {
    return a(subscripts(index));
}
template <class Index>
void assign(Array& a, const Index& index, const vgpu::Operand& value) {
    a(subscripts(index)) = value;
}
template <class Index>
void assign(Tensor& a, const Index& index, const Tensor& value) {
    put(a, select(eager::iota(a.shape), index), value);
}
inline void assign(Tensor& a, const Selection& target, int value) {
    assign(a, target, scalar_like(a, value));
}

inline void add_into(Array& a, const Selection& target, const Array& value) {
    a(subscripts(target)) += value;
}
inline void add_into(Tensor& a, const Selection& target, const Tensor& value) {
    assign(a, target, select(a, target) + value);
}

std::vector<Array> values_of(const Scope<Array>& scope, const std::vector<std::string>& names);
/// Runs `body` through `vg::iterate`.
void trace(Scope<Array>& scope, int steps, const Program& body, const std::vector<std::string>& state,
           bool numbered);

}  // namespace property
