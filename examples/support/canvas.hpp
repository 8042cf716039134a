#pragma once

#include <vgpu/vgpu.hpp>

namespace example {

/// Adds each point's light to the pixel that it falls in. The canvas, of shape (rows, columns, channels),
/// shows x from 0 at the left to 1 at the right, and y from 0 at the bottom to 1 at the top.
inline vgpu::Array add_points(const vgpu::Array& canvas, const vgpu::Array& x, const vgpu::Array& y,
                              const vgpu::Array& light) {
    using namespace vgpu;
    const Shape shape = canvas.shape();
    const Array row = floor((1 - y) * shape[0]).astype(int32), column = floor(x * shape[1]).astype(int32);
    const Array visible = (row >= 0) & (row < shape[0]) & (column >= 0) & (column < shape[1]);
    const Array pixel = where(visible, row * shape[1] + column, 0);
    return reshape(scatter_add(reshape(canvas, {-1, shape[2]}), pixel, light * visible(slice(), newaxis)),
                   shape);
}

}  // namespace example
