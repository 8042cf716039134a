#include "ir/graph/graph.hpp"

#include "ir/base/hash.hpp"
#include "ir/graph/motion.hpp"

namespace vgpu::ir {

void forget_rule(Value& value) {
    if (value.op != Op::with_rule) return;
    value.op = Op::bitcast;
    value.custom = nullptr;
    value.operands.resize(1);
}

std::vector<int> count_uses(const Graph& graph) {
    std::vector<int> uses(graph.values.size());
    for (const Output& output : graph.outputs) uses[output.value] += output.required ? 1 : 0;
    for (const Value& value : graph.values) {
        for (const int operand : value.operands) ++uses[operand];
    }
    return uses;
}

std::uint64_t fingerprint(const Value& value) {
    std::array<std::int64_t, 1 + 3 * max_ndim> words{};
    words[0] = static_cast<int>(value.op) | static_cast<int>(value.type) << 8 | value.axes << 16;
    for (int k = 0; k < max_ndim; ++k) {
        words[1 + 3 * k] = k < rank_of(value.shape) ? value.shape[k] : -1;
        words[2 + 3 * k] = value.map.start[k];
        words[3 + 3 * k] = value.map.step[k];
    }
    return hash_words(words).low;
}

bool same_operation(const Value& a, const Value& b) {
    return a.shape == b.shape && same_but_for_placement(a, b) && placement_of(a) == placement_of(b);
}

}  // namespace vgpu::ir
