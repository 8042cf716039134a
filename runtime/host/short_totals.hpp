#pragma once

#include <optional>
#include <vector>

#include "runtime/host/host.hpp"

namespace vgpu::runtime {

/// Combines a short formula of slices, such as the terms of a `dot`, as the total is recorded. That is only
/// for arrays that a loop over elements has been seen to work on. The caller has the lock of their device.
class ShortTotals {
public:
    explicit ShortTotals(const Host& host) : host_(host) {}

    std::optional<ir::Bits> operator()(const ir::Operation& reduction, ir::Node& terms);

private:
    /// Null if the host cannot tell them.
    const std::byte* elements_of(ir::Node& node);
    const std::byte* stored_elements_of(ir::Node& node);
    /// Null once the formula has turned out too long.
    std::byte* next_temporary();

    const Host& host_;
    std::vector<std::byte> temporaries_;
    std::size_t used_ = 0;
    bool is_in_a_loop_ = false;
};

}  // namespace vgpu::runtime
