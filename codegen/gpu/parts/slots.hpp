#pragma once

#include "codegen/gpu/ir/writer.hpp"
#include "ir/schedules/sequence_layout.hpp"

// The words in which a sequence keeps its local buffers, and through which groups pass their totals.

namespace vgpu::codegen::gpu {

Expr workspace(Writer& w);
Expr shared_words(Writer& w);

/// A value of 32 or 64 bits in an array of words.
Expr read_words(Writer& w, const Expr& words, const Expr& first, DType type);
void write_words(Writer& w, const Expr& words, const Expr& first, DType type, const Expr& value);
constexpr int words_in(DType type) { return ir::bytes_of(type) == 8 ? 2 : 1; }

/// A number of a sequence's layout at the launch's first step: a constant if the layout is fixed, or else a
/// uniform.
using LayoutNumber = std::function<std::int64_t(const ir::SequenceLayout&, const ir::Indices&)>;
Expr layout_number(Writer& w, std::string name, const LayoutNumber& number);

/// Where a slot starts now, and where it does at first.
Expr start_of_slot(Writer& w, int slot);
Expr first_start_of_slot(Writer& w, int slot);

/// Where a local buffer lies.
struct LocalBuffer {
    LocalBuffer(Writer& w, int buffer);

    Expr words;
    Expr start;
};

}  // namespace vgpu::codegen::gpu
