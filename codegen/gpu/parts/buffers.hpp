#pragma once

#include "codegen/gpu/ir/writer.hpp"

// How elements lie in storage blocks. Addresses count elements.

namespace vgpu::codegen::gpu {

/// The array in a buffer's block: of vectors if any access takes those, and of words if its type is narrower.
Expr data_of(Writer& w, int buffer);
Expr last_address(Writer& w, int buffer);
Expr clamped_address(Writer& w, int buffer, const Expr& address);

Expr load(Writer& w, int buffer, const Expr& address);
/// The kernel's lanes, at a multiple of their number. Only for a buffer that holds vectors.
Expr load_aligned(Writer& w, int buffer, const Expr& address);
/// For a type of 8 or 16 bits: the word in which an element lies, and the element out of that word.
Expr load_word(Writer& w, int buffer, const Expr& address);
Expr element_in(DType type, const Expr& word, const Expr& address);

Expr load_vector(Writer& w, const ir::Access& access, const Expr& address);
/// The aligned vector in which an element lies, or any if there is no such element.
Expr load_whole_vector(Writer& w, int buffer, const Expr& address);
/// The four elements from an address on, given the vector that it is in and the next.
Expr shifted(Writer& w, const Expr& low, const Expr& high, const Expr& address);

/// Stores one element, or several at a multiple of their number that fill whole words.
void store(Writer& w, int buffer, const Expr& address, const Expr& value);

}  // namespace vgpu::codegen::gpu
