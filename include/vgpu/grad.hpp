#pragma once

#include <type_traits>
#include <utility>

#include "vgpu/array.hpp"

namespace vgpu {
namespace detail {

using Objective = Callback<Array, const std::vector<Array>&>;

std::pair<Array, std::vector<Array>> differentiate(Objective f, const Operands& parameters);

}  // namespace detail

/// `f(parameters)`, which must be one float, and its gradient with respect to each parameter.
/// For a complex parameter x + iy that is df/dx - i df/dy, as in JAX.
template <class F>
std::pair<Array, std::vector<Array>> value_and_grad(F&& f, const detail::Operands& parameters) {
    const auto objective = [&](const std::vector<Array>& p) -> Array {
        constexpr bool returns = !std::is_void_v<decltype(f(p))>;
        static_assert(returns, "value_and_grad: the function has no return, but must return one float");
        if constexpr (returns) return f(p);
        return {};
    };
    return detail::differentiate(objective, parameters);
}

/// `f(x)`, which must be one float, and its gradient with respect to `x`.
template <class F, detail::ArrayLike X>
std::pair<Array, Array> value_and_grad(F&& f, const X& x) {
    auto [value, grads] =
        vgpu::value_and_grad([&](const std::vector<Array>& p) { return f(p[0]); }, std::vector<Array>{x});
    return {std::move(value), std::move(grads[0])};
}

/// The same value, as a constant through which no gradient passes.
Array stop_gradient(const Array& a);

}  // namespace vgpu
