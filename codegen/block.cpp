#include "codegen/block.hpp"

namespace vgpu::codegen {

Streams streams_of(const ir::Kernel& kernel) {
    Streams streams;
    for (int index = 0; index < std::ssize(kernel.body); ++index) {
        const ir::Op op = kernel.body[index].op;
        if (op == ir::Op::load || op == ir::Op::iota || op == ir::Op::inside || op == ir::Op::term)
            streams.inputs.push_back(index);
    }
    for (const ir::Store& store : kernel.stores) streams.outputs.push_back(store.value);
    if (kernel.kind == ir::KernelKind::scatter) streams.outputs.push_back(kernel.stores.front().position);
    return streams;
}

}  // namespace vgpu::codegen
