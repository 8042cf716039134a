#include "codegen/gpu/parts/slots.hpp"

#include <fmt/core.h>

#include "codegen/gpu/parts/routines.hpp"

namespace vgpu::codegen::gpu {

Expr workspace(Writer& w) {
    return w.global({.name = "workspace",
                     .type = uint32,
                     .storage = StorageClass::buffer,
                     .binding = w.kernel.bound_count()});
}

Expr shared_words(Writer& w) {
    return w.global(
        {"shared_words", uint32, StorageClass::shared, {w.kernel.as<ir::Sequence>()->shared_words}});
}

Expr read_words(Writer& w, const Expr& words, const Expr& first, DType type) {
    return reinterpretation(
        w, Type(type).element,
        words_in(type) == 1 ? words[first] : construct(uint64, {words[first], words[first + 1]}));
}

void write_words(Writer& w, const Expr& words, const Expr& first, DType type, const Expr& value) {
    if (words_in(type) == 1) return w.set(words[first], reinterpretation(w, uint32, value));
    const Expr pair = w.let("words", reinterpretation(w, uint64, value));
    for (const int word : {0, 1}) w.set(words[first + word], word_of(pair, word));
}

Expr layout_number(Writer& w, std::string name, const LayoutNumber& number) {
    if (const auto& fixed = w.kernel.as<ir::Sequence>()->fixed) return number(*fixed, {});
    return w.integer(std::move(name), [number](const ir::Launch& launch) {
        const ir::Sequence::Arguments& arguments = launch.of<ir::Sequence>();
        return number(*arguments.layout, arguments.indices);
    });
}

Expr first_start_of_slot(Writer& w, int slot) {
    return layout_number(
        w, fmt::format("slot{}_first", slot),
        [slot](const ir::SequenceLayout& layout, const ir::Indices&) { return layout.starts[slot]; });
}

Expr start_of_slot(Writer& w, int slot) {
    return w.kernel.as<ir::Sequence>()->slots[slot].changes_places
               ? w.global({fmt::format("slot{}", slot), int32, StorageClass::global})
               : first_start_of_slot(w, slot);
}

LocalBuffer::LocalBuffer(Writer& w, int buffer) {
    const ir::Sequence& sequence = *w.kernel.as<ir::Sequence>();
    const int slot = sequence.slot_of[buffer - w.kernel.bound_count()];
    words = sequence.slots[slot].is_shared ? shared_words(w) : workspace(w);
    start = start_of_slot(w, slot);
}

}  // namespace vgpu::codegen::gpu
