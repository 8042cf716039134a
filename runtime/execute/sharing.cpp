#include "runtime/execute/sharing.hpp"

#include "runtime/execute/executor.hpp"

namespace vgpu::runtime {
namespace {

/// Replaces borrowed memory with a copy.
void make_own(Buffer& buffer) {
    if (!buffer.allocation.is_borrowed()) return;
    buffer.holder().with_backend([&](Backend& backend, Pool& pool) {
        Allocation own(pool, ir::allocation_bytes(buffer.allocation.bytes()));
        backend.copy(buffer.allocation.memory(), own.memory(), buffer.allocation.bytes());
        buffer.allocation = std::move(own);
    });
}

enum class Where : bool { wherever_it_is, on_its_device };

template <class Handle, class Find>
Lent<Handle> lend(const ir::NodeRef& node, Where where, const Find& find) {
    Device& device = device_of(*node);
    device.read(node, {});  // Evaluates it, and throws if an index behind it was out of range.
    Lent<Handle> lent;
    device.with_executor([&](Executor& executor) {
        Buffer& buffer = buffer_of(*node);
        if (where == Where::on_its_device && buffer.home != &executor) executor.move_here(buffer);
        make_own(buffer);  // The loan may outlast the borrow.
        lent.handle = buffer.holder().with_backend(
            [&](Backend& backend, Pool& /*pool*/) { return find(backend, buffer.allocation.memory()); });
        lent.loan = buffer.loan.lock();
        if (!lent.loan) buffer.loan = lent.loan = std::make_shared<Loan>(Loan{node});
    });
    return lent;
}

}  // namespace

ir::NodeRef borrow(Device& device, const Shape& shape, DType type, Foreign memory) {
    const ir::Operation operation = ir::input_of(shape, type);
    const std::int64_t bytes = ir::byte_count(operation);
    if (bytes == 0) return device.upload(shape, type, {});
    std::shared_ptr<Buffer> buffer;
    device.with_executor([&](Executor& executor) {
        executor.with_backend([&](Backend& backend, Pool& /*pool*/) {
            buffer = std::make_shared<Buffer>(executor, Allocation(backend.borrow(memory, bytes), bytes));
        });
    });
    return ir::make_stored(operation, &device, std::move(buffer));
}

void end_borrow(ir::NodeRef node) {  // NOLINT(performance-unnecessary-value-param): it must be the last.
    device_of(*node).with_executor([&](Executor& /*executor*/) {
        if (node->references == 1 && node->storage.use_count() == 1) return;
        try {
            make_own(buffer_of(*node));
        } catch (...) {
            buffer_of(*node).home = nullptr;
            throw;
        }
    });
}

Lent<const std::byte*> lend_to_host(const ir::NodeRef& node) {
    return lend<const std::byte*>(node, Where::wherever_it_is, std::mem_fn(&Backend::map));
}

Lent<std::optional<unsigned>> lend_to_gl(const ir::NodeRef& node) {
    return lend<std::optional<unsigned>>(node, Where::on_its_device, std::mem_fn(&Backend::gl_name));
}

ir::NodeRef write_in_place(Device& device, const Shape& shape, DType type,
                           const std::function<void(std::byte*)>& write) {
    const ir::Operation operation = ir::input_of(shape, type);
    const std::int64_t bytes = ir::byte_count(operation);
    std::shared_ptr<Buffer> buffer;
    std::byte* address = nullptr;
    device.make_room(bytes);
    device.with_executor([&](Executor& executor) {
        executor.with_backend([&](Backend& backend, Pool& pool) {
            if (bytes > backend.limits().array_bytes()) return;
            buffer = std::make_shared<Buffer>(executor, Allocation(pool, ir::allocation_bytes(bytes)));
            address = backend.map(buffer->allocation.memory());
        });
    });
    if (address != nullptr) {
        write(address);
        return ir::make_stored(operation, &device, std::move(buffer));
    }
    buffer.reset();
    std::vector<std::byte> data(bytes);
    write(data.data());
    return device.upload(shape, type, data);
}

}  // namespace vgpu::runtime
