#pragma once

#include <string_view>
#include <vector>

#include <vgpu/array.hpp>

struct Call {
    std::string_view text;
    /// It may use fewer than three operands.
    vgpu::Array (*compute)(vgpu::Array a, const vgpu::Array& b, const vgpu::Array& c);
};

#define ROW(text, ...)                                                    \
    {                                                                     \
        text,                                                             \
            []([[maybe_unused]] Array a, [[maybe_unused]] const Array& b, \
               [[maybe_unused]] const Array& c) -> Array { __VA_ARGS__ }  \
    }
/// An expression, and a statement that changes `a`.
#define CALL(...) ROW(#__VA_ARGS__, return __VA_ARGS__;)
#define CHANGE(...) ROW(#__VA_ARGS__, __VA_ARGS__; return a;)

// A call that several tables check is in the first of these lists that has it.
std::vector<Call> basic_calls();
std::vector<Call> complex_calls();
std::vector<Call> science_calls();
