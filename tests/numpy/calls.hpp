#pragma once

#include <string_view>
#include <vector>

#include <vgpu/array.hpp>

struct Call {
    std::string_view text;
    /// It may use fewer than three operands.
    vgpu::Array (*compute)(vgpu::Array a, const vgpu::Array& b, const vgpu::Array& c);
};

std::vector<Call> all_calls();
