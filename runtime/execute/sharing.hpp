#pragma once

// Memory that vgpu and the application both see.

#include <functional>

#include "runtime/execute/device.hpp"

namespace vgpu::runtime {

/// Makes an evaluated node of the application's memory. The caller holds the node until `end_borrow`, which
/// keeps any evaluation from writing to it.
ir::NodeRef borrow(Device& device, const Shape& shape, DType type, Foreign memory);
/// Lets go of the application's memory, and copies the elements first if another array still needs them.
void end_borrow(ir::NodeRef node);

/// Where the application can read a node's elements, for as long as it holds the loan.
template <class Handle>
struct Lent {
    Handle handle{};
    std::shared_ptr<Loan> loan;
};

/// The address is null if the host does not share the device's memory.
Lent<const std::byte*> lend_to_host(const ir::NodeRef& node);
/// There is no name unless the device is the application's own context.
Lent<std::optional<unsigned>> lend_to_gl(const ir::NodeRef& node);

/// Makes an evaluated node whose elements `write` puts in place: straight into the device's memory, if the
/// host shares it.
ir::NodeRef write_in_place(Device& device, const Shape& shape, DType type,
                           const std::function<void(std::byte*)>& write);

}  // namespace vgpu::runtime
