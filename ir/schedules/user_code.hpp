#pragma once

#include <memory>

#include "ir/graph/custom.hpp"
#include "ir/schedules/basic.hpp"

namespace vgpu::ir {

/// Has no body. The domain is the invocations of the user's kernel, which reads its outputs too.
struct UserCode : BasicSchedule {
    static constexpr std::string_view name = "custom kernel";
    struct Arguments {
        std::shared_ptr<const Custom>
            custom;  ///< Kernels that differ only in their CPU function share a program.
    };

    void add_to(Key& key) const { key.add(custom->hash.low, custom->hash.high); }

    std::shared_ptr<const Custom> custom;
};

}  // namespace vgpu::ir
