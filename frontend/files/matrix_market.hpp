#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "vgpu/shape.hpp"

namespace vgpu::files {

/// The entries of a sparse matrix, counted from 0.
struct Triplets {
    Shape shape;
    std::vector<std::int32_t> rows;
    std::vector<std::int32_t> columns;
    std::vector<double> real;
    std::vector<double> imaginary;  ///< Empty unless it `is_complex`.
    bool is_complex = false;
};

/// Gives both triangles of a symmetric matrix. No finite value may be beyond `greatest`.
Triplets read_matrix_market(std::string bytes, double greatest);
/// With so many significant digits.
std::string write_matrix_market(const Triplets& matrix, int digits);

}  // namespace vgpu::files
