#pragma once

#include <string>
#include <vgpu/array.hpp>

namespace example {

/// Pictures of 28 x 28 pixels in ten classes.
struct Dataset {
    static constexpr int side = 28;
    static constexpr int pixels = side * side;
    static constexpr int classes = 10;

    vgpu::Array images;  ///< uint8, of shape (count, pixels).
    vgpu::Array labels;  ///< Integers, of shape (count).
};

/// Reads the IDX files of the part "train" or "t10k" from a folder, whether they are gzipped or not.
Dataset load_mnist(const std::string& folder, const std::string& part);

}  // namespace example
