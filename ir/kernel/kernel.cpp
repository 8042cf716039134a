#include "ir/kernel/kernel.hpp"

#include "ir/graph/custom.hpp"
#include "ir/kernel/stencil.hpp"

namespace vgpu::ir {
namespace {

class Words {
public:
    void put(auto... fields) { (words_.push_back(static_cast<std::int64_t>(fields)), ...); }

    void put_code(const Kernel& kernel) {
        put(kernel.kind, kernel.body.size(), kernel.stores.size());
        for (const auto& [op, type, operands, ref, name] : kernel.body)
            put(op, type, operands[0], operands[1], operands[2], ref);
        for (const Store& store : kernel.stores)
            put(store.value, store.buffer, store.access, store.position, store.combine, store.feeds);
    }

    void put_stencil(const Stencil& stencil) {
        put(stencil.planes.size(), stencil.stages.size());
        for (const DType type : stencil.planes) put(type);
        for (int d = 0; d < max_grid_rank; ++d)
            put(stencil.wraps[d], stencil.reach[d], stencil.invocations[d], stencil.cells[d]);
        for (const Stage& stage : stencil.stages) {
            put_code(stage.body);
            put(stage.box, stage.base, stage.thin, stage.taps.size());
            for (const auto& [plane, shift] : stage.taps) put(plane, shift[0], shift[1], shift[2]);
        }
    }

    Hash hash() const { return hash_words(words_); }

private:
    std::vector<std::int64_t> words_;
};

int cost_of_code(const Kernel& kernel) {
    int cost = 2 * static_cast<int>(kernel.stores.size());
    for (const Statement& statement : kernel.body) {
        cost += info(statement.op).cost * (bytes_of(statement.type) == 8 ? 4 : 1);
    }
    return cost;
}

}  // namespace

std::string_view name_of(KernelKind kind) {
    constexpr std::array names{"map",     "repeated map",   "stencil", "reduction", "row kernel",   "scan",
                               "scatter", "matrix product", "sort",    "merge",     "custom kernel"};
    return names.at(static_cast<std::size_t>(kind));
}

void renumber_operands(Statement& statement, const std::vector<int>& numbers) {
    for (int& operand : statement.operands) {
        if (operand >= 0) operand = numbers[operand];
    }
}

void drop_dead_statements(Kernel& kernel) {
    std::vector<bool> live(kernel.body.size());
    for (const Store& store : kernel.stores) live[store.value] = true;
    for (auto k = std::ssize(kernel.body) - 1; k >= 0; --k) {
        for (const int operand : kernel.body[k].operands) {
            if (live[k] && operand >= 0) live[operand] = true;
        }
    }
    std::vector<int> numbers;
    for (Statement statement : std::exchange(kernel.body, {})) {
        renumber_operands(statement, numbers);
        if (live[numbers.size()]) kernel.body.push_back(statement);
        numbers.push_back(static_cast<int>(kernel.body.size()) - 1);
    }
    for (Store& store : kernel.stores) store.value = numbers[store.value];
}

Hash hash_of(const Kernel& kernel) {
    Words words;
    words.put(kernel.kind, kernel.rank, kernel.inner_rank, kernel.across, kernel.lanes, kernel.ragged,
              kernel.row_by_row);
    words.put(kernel.input_count, kernel.first_series, kernel.series, kernel.buffers.size(),
              kernel.accesses.size());
    for (const DType type : kernel.buffers) words.put(type);
    for (const Access& access : kernel.accesses)
        words.put(access.buffer, access.walk, access.aligned, access.clamped, access.first_tap, access.lead,
                  access.drifts);
    words.put(kernel.tiled_axis, kernel.blocks, kernel.narrow, kernel.batch, kernel.gives_order);
    words.put_code(kernel);
    for (const Kernel& phase : kernel.phases) words.put_code(phase);
    if (kernel.stencil) words.put_stencil(*kernel.stencil);
    if (kernel.custom) words.put(kernel.custom->hash.low, kernel.custom->hash.high);
    return words.hash();
}

std::vector<const Kernel*> bodies_of(const Kernel& kernel) {
    std::vector<const Kernel*> bodies;
    if (!kernel.body.empty()) bodies.push_back(&kernel);
    for (const Kernel& phase : kernel.phases) bodies.push_back(&phase);
    if (kernel.stencil) {
        for (const Stage& stage : kernel.stencil->stages) bodies.push_back(&stage.body);
    }
    return bodies;
}

bool is_vector_access(const Kernel& kernel, const Access& access) {
    if (kernel.lanes != 4 || access.buffer < 0 || bytes_of(kernel.buffers[access.buffer]) != 4) return false;
    if (kernel.kind == KernelKind::stencil) return access.aligned && !kernel.ragged;
    return access.walk == Walk::dense || access.walk == Walk::row;
}

int cost_of(const Kernel& kernel) {
    int cost = 2 + cost_of_code(kernel);
    for (const Kernel& phase : kernel.phases) cost += cost_of_code(phase);
    if (kernel.stencil) {
        for (const Stage& stage : kernel.stencil->stages) cost += cost_of_code(stage.body);
    }
    return cost;
}

std::int64_t count_of(const Launch& launch, int first, int last) {
    std::int64_t count = 1;
    for (int d = first; d < last; ++d) count *= launch.extents[d];
    return count;
}

std::pair<std::int64_t, std::int64_t> range_of(const Affine& address, const Launch& launch) {
    std::pair range{address.offset, address.offset};
    for (std::size_t d = 0; d < launch.extents.size(); ++d) {
        const std::int64_t span = address.strides[d] * (launch.extents[d] - 1);
        (span < 0 ? range.first : range.second) += span;
    }
    return range;
}

}  // namespace vgpu::ir
