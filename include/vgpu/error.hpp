#pragma once

#include <stdexcept>

namespace vgpu {

/// What every call throws for a mistake or a failed device. The message starts with the operation's name.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace vgpu
