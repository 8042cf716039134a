#include "codegen/c/block.hpp"

namespace vgpu::codegen {

BlockSource::BlockSource(const ir::Kernel& kernel, std::size_t number)
    : body(kernel.bodies[number]), buffers(kernel.buffers), hash(ir::hash_of(kernel)) {
    hash.low += number;
    for (int index = 0; index < std::ssize(body.statements); ++index) {
        ir::Statement& statement = body.statements[index];
        if (statement.op == ir::Op::tap) {
            const ir::Stencil& stencil = *kernel.as<ir::Stencil>();
            if (const int plane = stencil.taps[statement.tap].plane; stencil.planes[plane].is_uniform)
                statement = {.op = ir::Op::scalar,
                             .type = statement.type,
                             .argument = argument_of_plane(kernel, plane)};
        }
        if (!statement.is_leaf() || statement.op == ir::Op::scalar) continue;
        inputs.push_back(index);
        walks.push_back(statement.op == ir::Op::load ? kernel.accesses[statement.access].walk
                                                     : ir::Walk::strided);
    }
    for (const ir::Store& store : body.stores) outputs.push_back(store.value);
    if (body.stores.front().position >= 0) outputs.push_back(body.stores.front().position);
}

}  // namespace vgpu::codegen
