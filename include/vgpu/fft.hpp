#pragma once

// NumPy's discrete Fourier transforms, of any length. float32 gives complex64, and float64 complex128.
// A length `n`, or a shape, cuts the input or pads it with zeros: `fft(a, 1024)`, `fft(a, {}, 0)`.

#include <optional>

#include "vgpu/array.hpp"

namespace vgpu::fft {

/// Which direction is divided by the length. `ortho` divides both by its root.
enum class Norm : std::uint8_t { backward, ortho, forward };

/// The transform along one axis, and its inverse.
Array fft(const Array& a, std::optional<std::int64_t> n = {}, detail::AnyInteger axis = -1, Norm norm = {});
Array ifft(const Array& a, std::optional<std::int64_t> n = {}, detail::AnyInteger axis = -1, Norm norm = {});
/// The first n / 2 + 1 terms of the transform of real numbers. The others are their conjugates.
Array rfft(const Array& a, std::optional<std::int64_t> n = {}, detail::AnyInteger axis = -1, Norm norm = {});
/// The `n` real numbers that have these first terms. By default there are 2 * (terms - 1).
Array irfft(const Array& a, std::optional<std::int64_t> n = {}, detail::AnyInteger axis = -1, Norm norm = {});
/// The real transform of a signal with that symmetry, from its first half, and its inverse.
Array hfft(const Array& a, std::optional<std::int64_t> n = {}, detail::AnyInteger axis = -1, Norm norm = {});
Array ihfft(const Array& a, std::optional<std::int64_t> n = {}, detail::AnyInteger axis = -1, Norm norm = {});

/// The same along two axes. The real transform is along the second of them.
Array fft2(const Array& a, const Shape& shape = {}, const detail::Axes& axes = {-2, -1}, Norm norm = {});
Array ifft2(const Array& a, const Shape& shape = {}, const detail::Axes& axes = {-2, -1}, Norm norm = {});
Array rfft2(const Array& a, const Shape& shape = {}, const detail::Axes& axes = {-2, -1}, Norm norm = {});
Array irfft2(const Array& a, const Shape& shape = {}, const detail::Axes& axes = {-2, -1}, Norm norm = {});

/// The same along any axes: by default all, or as many of the last as the shape has.
Array fftn(const Array& a, const Shape& shape = {}, const detail::Axes& axes = detail::all_axes(),
           Norm norm = {});
Array ifftn(const Array& a, const Shape& shape = {}, const detail::Axes& axes = detail::all_axes(),
            Norm norm = {});
Array rfftn(const Array& a, const Shape& shape = {}, const detail::Axes& axes = detail::all_axes(),
            Norm norm = {});
Array irfftn(const Array& a, const Shape& shape = {}, const detail::Axes& axes = detail::all_axes(),
             Norm norm = {});

/// The frequency of each term of `fft`, and of `rfft`, for `n` samples that are `d` apart.
Array fftfreq(detail::AnyInteger n, double d = 1, DType type = float32);
Array rfftfreq(detail::AnyInteger n, double d = 1, DType type = float32);

/// Moves the frequency 0 to the middle of the given axes, or of all, and back.
Array fftshift(const Array& a, const detail::Axes& axes = detail::all_axes());
Array ifftshift(const Array& a, const detail::Axes& axes = detail::all_axes());

}  // namespace vgpu::fft
