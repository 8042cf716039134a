#include "codegen/c/block.hpp"

namespace vgpu::codegen {

Streams streams_of(const ir::Kernel& kernel) {
    Streams streams;
    for (int index = 0; index < std::ssize(kernel.body); ++index) {
        const ir::Statement& statement = kernel.body[index];
        const ir::Op op = statement.op;
        if (op != ir::Op::load && op != ir::Op::iota && op != ir::Op::inside && op != ir::Op::term) continue;
        streams.inputs.push_back(index);
        // A stencil's stage has no accesses.
        const bool has_access = op == ir::Op::load && !kernel.accesses.empty();
        streams.walks.push_back(has_access ? kernel.accesses[statement.ref].walk : ir::Walk::strided);
    }
    for (const ir::Store& store : kernel.stores) streams.outputs.push_back(store.value);
    if (kernel.kind == ir::KernelKind::scatter) streams.outputs.push_back(kernel.stores.front().position);
    return streams;
}

}  // namespace vgpu::codegen
