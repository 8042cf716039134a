#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

#include "vgpu/error.hpp"

namespace vgpu {

/// Reports the user's mistake or a failed device, as "operation: what is wrong".
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
    throw Error(fmt::format(message, std::forward<Args>(args)...));
}

/// Reports a fault in vgpu itself.
[[noreturn]] inline void internal_error(std::string_view what) {
    fail("internal error in vgpu, please report it: {}", what);
}

/// Checks an invariant, in every build type.
inline void ensure(bool holds, std::string_view what) {
    if (!holds) internal_error(what);
}

}  // namespace vgpu
