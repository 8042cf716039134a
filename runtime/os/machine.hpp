#pragma once

// What the system says of the machine, and its memory.

#include <cstddef>
#include <cstdint>
#include <string>

namespace vgpu::os {

/// Such as "x86_64".
std::string architecture();
/// The system's name and release, and the architecture.
std::string system_description();

// No other thread may use the environment meanwhile.
void set_variable(const char* name, const char* value);
void unset_variable(const char* name);

std::int64_t memory_bytes();
/// Not positive if it is unknown.
std::int64_t last_level_cache_bytes();

/// Null if there is no room. `std::free` takes it back.
void* allocate_aligned(std::size_t bytes, std::size_t alignment);
/// Only advice: it halves the cost of the first touch.
void prefer_huge_pages(void* memory, std::size_t bytes);

}  // namespace vgpu::os
