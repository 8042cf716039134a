#pragma once

#include "codegen/glsl/source.hpp"

// How elements lie in storage blocks. Addresses count elements.

namespace vgpu::codegen::glsl {

std::string declare_buffers(const Source& source);

/// The uniform with a buffer's last address.
std::string last_address(Source& source, int buffer);
std::string clamped_address(Source& source, int buffer, const std::string& address);

// Expressions.
std::string load(Source& source, int buffer, const std::string& address);
std::string load_vector(Source& source, const ir::Access& access, const std::string& address);
/// The aligned vector in which an element lies, or any if there is no such element.
std::string load_whole_vector(Source& source, int buffer, const std::string& address);
/// The four elements from an address on, given the vector that it is in and the next.
std::string shifted(Source& source, DType type, const std::string& low, const std::string& high,
                    const std::string& address);

// Statements.
std::string store(Source& source, int buffer, const std::string& address, const std::string& value);
/// Stores four elements at a multiple of four.
std::string store_vector(Source& source, int buffer, const std::string& address, const std::string& values);
std::string add_atomically(const Source& source, int buffer, const std::string& address,
                           const std::string& value);

}  // namespace vgpu::codegen::glsl
