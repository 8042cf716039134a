#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "backend_cpu/blocks/tiling.hpp"
#include "codegen/c/block.hpp"

namespace vgpu::cpu {

/// The addresses that an access takes over a block.
struct Footprint {
    std::int64_t first = 0;  ///< At the block's origin.
    std::int64_t least = 0;
    std::int64_t greatest = 0;
    bool contiguous = true;  ///< The address grows by 1 from each point to the next.

    Footprint(const Block& block, const ir::Affine& address) : first(address.offset) {
        for (int axis = 0; axis < max_ndim; ++axis) first += address.strides[axis] * block.origin[axis];
        least = greatest = first;
        std::int64_t dense_stride = 1;
        for (int k = block.rank - 1; k >= 0; --k) {
            const auto [axis, extent] = block.spans[k];
            const std::int64_t stride = address.strides[axis];
            (stride < 0 ? least : greatest) += stride * (extent - 1);
            contiguous = contiguous && stride == dense_stride;
            dense_stride *= extent;
        }
    }

    bool within(const codegen::BlockBuffer& buffer) const { return least >= 0 && greatest < buffer.size; }
};

// These move a block's elements, of `bytes` each, between a stream and the addresses of an access.

/// Addresses outside the buffer give zeros.
void read_strided(const Block& block, const ir::Affine& address, const codegen::BlockBuffer& buffer,
                  int bytes, std::byte* stream);
void write_strided(const Block& block, const ir::Affine& address, const codegen::BlockBuffer& buffer,
                   int bytes, const std::byte* stream);

/// Fills a stream with the addresses themselves.
void fill_addresses(const Block& block, const ir::Affine& address, int bytes, std::byte* stream);

/// Fills a stream of bools with whether each point lies in a box, which is a part of the block that is not
/// empty, in coordinates from the block's origin.
void fill_inside(const Block& block, const ir::Box& box, std::byte* stream);

}  // namespace vgpu::cpu
