#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ir/kernel/kernel.hpp"

namespace vgpu::codegen {

// On the CPU a kernel's body is a block function: it computes a run of consecutive points from streams, which
// are plain arrays with one element per point. It knows nothing of shapes, strides or threads.

/// What a block function is made from: one body of a kernel, and the statement behind each of its streams. A
/// stream's elements have that statement's type.
struct BlockSource {
    BlockSource(const ir::Kernel& kernel, std::size_t number);

    ir::Body body;
    std::vector<DType> buffers;
    ir::Hash hash;
    std::vector<int> inputs;      ///< Every leaf but the scalars, in order.
    std::vector<int> outputs;     ///< The value of each store, and then a scatter's position.
    std::vector<ir::Walk> walks;  ///< Of each input. One that is no load counts as strided.
};

/// A stencil's uniform planes are further scalar arguments.
inline int argument_of_plane(const ir::Kernel& kernel, int plane) {
    return kernel.series.first + kernel.series.count + plane;
}

/// One of a kernel's buffers.
struct BlockBuffer {
    std::byte* data = nullptr;
    std::int64_t size = 0;  ///< In elements.
};

/// The bytes past the end of an input stream that a block function may read. It never writes past an output.
inline constexpr std::size_t stream_slack = 256;

/// A compiled block function. An output stream may be an input stream as well.
/// With `past_cache` it may write straight to memory. The outputs must then start on cache lines.
/// With `one_row` it reads only the first vector of each input whose walk is `repeated`.
using NativeBlock = void (*)(std::int64_t count, const std::byte* const* inputs, const ir::Bits* scalars,
                             const BlockBuffer* buffers, std::byte* const* outputs, int past_cache,
                             int one_row);

}  // namespace vgpu::codegen
