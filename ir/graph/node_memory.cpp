#include <new>

#include "ir/graph/node.hpp"

#ifndef __has_feature
#define __has_feature(feature) 0  // NOLINT(bugprone-reserved-identifier): only Clang has it.
#endif

namespace vgpu::ir {
namespace {

struct Spare {
    Spare* next;
};

/// It has no destructor, so global arrays may free their nodes after the thread's other objects are gone.
struct Spares {
    Spare* first = nullptr;
    int room = 0;
    bool opened = false;
};
thread_local constinit Spares spares;

/// Lets a thread keep spare nodes for as long as this lives.
struct SpareKeeper {
#if !defined(__SANITIZE_ADDRESS__) && \
    !__has_feature(address_sanitizer)  // Reuse would hide a stale reference.
    SpareKeeper() { spares.room = 16384; }
#endif
    ~SpareKeeper() {
        spares.room = 0;
        while (spares.first != nullptr) ::operator delete(std::exchange(spares.first, spares.first->next));
    }
};

}  // namespace

void* Node::operator new(std::size_t bytes) {
    if (spares.first != nullptr) {
        ++spares.room;
        Spare* const spare = std::exchange(spares.first, spares.first->next);
        // The atomic writes to the next node would otherwise wait for its memory.
        constexpr std::size_t cache_line = 64;
        if (spares.first == nullptr) return spare;
        for (std::size_t offset = 0; offset < sizeof(Node); offset += cache_line)
            __builtin_prefetch(reinterpret_cast<const std::byte*>(spares.first) + offset, 1);
        return spare;
    }
    if (!std::exchange(spares.opened, true)) {
        thread_local const SpareKeeper keeper;
    }
    return ::operator new(bytes);
}

void Node::operator delete(void* memory) noexcept {
    if (spares.room == 0) return ::operator delete(memory);
    --spares.room;
    spares.first = new (memory) Spare{spares.first};
}

}  // namespace vgpu::ir
