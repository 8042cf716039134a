#pragma once

// The types that calls convert their arguments to. Programs need not name them.

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>
#include <vector>

#include "vgpu/dtype.hpp"
#include "vgpu/shape.hpp"

namespace vgpu::detail {

template <class T>
concept Number = std::is_arithmetic_v<T>;

/// A std::complex, which is told without that type's heavy header.
template <class T>
concept ComplexNumber = std::floating_point<typename T::value_type> && requires(const T& number) {
    number.real();
    number.imag();
};

/// A C++ type that has a `DType` with the same layout.
template <class T>
concept Element = (Number<T> && sizeof(T) <= sizeof(double)) ||
                  (ComplexNumber<T> && sizeof(T) <= 2 * sizeof(double));

template <Element T>
constexpr DType dtype_of() {
    if (std::same_as<T, bool>) return bool_;
    if (ComplexNumber<T>) return sizeof(T) == 8 ? complex64 : complex128;
    if (std::floating_point<T>) return sizeof(T) == 4 ? float32 : float64;
    if (sizeof(T) == 1) return std::is_signed_v<T> ? int8 : uint8;
    if (sizeof(T) == 2) return std::is_signed_v<T> ? int16 : uint16;
    if (sizeof(T) == 4) return std::is_signed_v<T> ? int32 : uint32;
    return std::is_signed_v<T> ? int64 : uint64;
}

/// A C++ number of any type, held exactly. It is weak: it takes the type of the array that it meets.
struct Scalar {
    enum class Kind : std::uint8_t { boolean, integer, real, complex };

    template <Number T>
    constexpr Scalar(T value) : real(static_cast<double>(value)) {
        if constexpr (std::integral<T>) {
            kind = std::same_as<T, bool> ? Kind::boolean : Kind::integer;
            integer = static_cast<std::uint64_t>(value);
        }
    }

    constexpr Scalar(double real_part, double imaginary_part)
        : kind(Kind::complex), real(real_part), imag(imaginary_part) {}

    Kind kind = Kind::real;
    double real;                ///< The nearest double, which also gives an integer's sign.
    std::uint64_t integer = 0;  ///< In two's complement.
    double imag = 0;
};

/// One axis, a list of axes, or all of them. `{}` is the empty list, as `()` is in NumPy.
struct Axes {
    struct All {};

    explicit Axes(All /*unused*/) : all(true) {}
    template <Integer T>
    Axes(T axis) : list{axis} {}
    Axes(std::initializer_list<AnyInteger> axes) : list(axes) {}
    template <Integer T>
    Axes(const std::vector<T>& axes) : list(axes) {}

    Shape list;
    bool all = false;
};

inline Axes all_axes() { return Axes(Axes::All{}); }

enum class KeepDims : bool { no, yes };

/// The axes of a reduction. `keepdims` in their place stands for all of them, kept.
struct Over : Axes {
    using Axes::Axes;
    Over(const Axes& axes) : Axes(axes) {}
    Over(KeepDims kept) : Axes(All{}), keep(kept) {}

    KeepDims keep = KeepDims::no;
};

/// Refers to a callable for the length of one call.
template <class Result, class... Args>
class Callback {
public:
    template <std::invocable<Args...> F>
    Callback(const F& callable)
        : callable_(&callable), call_([](const void* target, Args... args) -> Result {
              return (*static_cast<const F*>(target))(std::forward<Args>(args)...);
          }) {}

    Result operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

private:
    const void* callable_;
    Result (*call_)(const void*, Args...);
};

}  // namespace vgpu::detail
