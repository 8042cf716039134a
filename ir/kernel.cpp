#include "ir/kernel.hpp"

namespace vgpu::ir {

Hash hash_of(const Kernel& kernel) {
    std::vector<std::int64_t> words;
    const auto put = [&](auto... fields) { (words.push_back(static_cast<std::int64_t>(fields)), ...); };
    put(kernel.kind, kernel.rank, kernel.inner_rank, kernel.across, kernel.lanes, kernel.input_count);
    put(kernel.buffers.size(), kernel.accesses.size(), kernel.body.size(), kernel.stores.size());
    for (const DType type : kernel.buffers) put(type);
    for (const Access& access : kernel.accesses)
        put(access.buffer, access.walk, access.aligned, access.clamped);
    for (const auto& [op, type, operands, ref] : kernel.body)
        put(op, type, operands[0], operands[1], operands[2], ref);
    for (const Store& store : kernel.stores)
        put(store.value, store.buffer, store.access, store.position, store.combine);
    return hash_words(words);
}

int cost_of(const Kernel& kernel) {
    int cost = 2 * static_cast<int>(kernel.stores.size()) + 2;
    for (const Statement& statement : kernel.body) {
        cost += info(statement.op).cost * (bytes_of(statement.type) == 8 ? 4 : 1);
    }
    return cost;
}

}  // namespace vgpu::ir
