#include "ir/graph/trace.hpp"

#include <algorithm>

namespace vgpu::ir {
namespace {

/// Values as cheap as `linspace` are made again wherever they are used.
constexpr int cheap_formula = 24;
constexpr int no_formula = 1 << 20;

/// A result whose loop ran for the sake of another result only has to pick up its data.
void adopt_loop_result(Node& node) {
    const std::shared_ptr<Storage>& storage = node.operands().front()->storage;
    if (storage) set_storage(node, static_cast<LoopStorage&>(*storage).states[node.operation.result]);
}

bool is_always_kept(Op op) { return has_own_kernel(op) || op == Op::update || op == Op::materialise; }

/// Whether a value is far larger than all that it comes from, as the distances between points are.
bool is_table(const Operation& operation, std::span<Node* const> inputs) {
    constexpr std::int64_t smallest_table = 1 << 16;
    const std::int64_t size = element_count(operation.shape);
    return (operation.op == Op::reduce || operation.op == Op::matmul) && size >= smallest_table &&
           std::ranges::all_of(
               inputs, [&](const Node* input) { return 2 * element_count(input->operation.shape) <= size; });
}

}  // namespace

void Trace::flatten(std::span<Node* const> roots, Occasion occasion) {
    entries_.clear();
    operands_.clear();
    inputs_.clear();
    required_.clear();
    required_bytes_ = 0;
    scalars_.clear();
    named_.clear();
    largest_update_ = 0;
    has_parts_ = false;
    has_lapack_ = false;
    try {
        for (Node* root : roots) collect(root);
    } catch (...) {
        // A mark that outlived a lack of memory would miswire the next trace.
        for (const Entry& entry : entries_) entry.node->visit = -1;
        stack_.clear();
        throw;
    }
    for (const Node* root : roots) entries_[root->visit].required = true;
    decide_what_to_keep(occasion);
    compute_key();
    for (const Entry& entry : entries_) {
        if (!entry.required || entry.node->storage) continue;
        required_.push_back(entry.node);
        required_bytes_ += bytes_to_store(*entry.node);
    }
}

void Trace::collect(Node* root) {
    const auto enter = [&](Node* node) {
        if (node->visit >= 0) return;
        if (node->operation.op == Op::result && !node->storage) adopt_loop_result(*node);
        stack_.emplace_back().node = node;
    };
    enter(root);
    while (!stack_.empty()) {
        Visit& visit = stack_.back();
        const auto sources = visit.node->operands();
        if (visit.next_operand < sources.size()) {
            enter(sources[visit.next_operand++].get());
        } else {
            append(visit.node);
            stack_.pop_back();
        }
    }
}

void Trace::append(Node* node) {
    const Operation& operation = node->operation;
    Entry& entry = entries_.emplace_back();
    node->visit = static_cast<int>(entries_.size()) - 1;
    entry.node = node;
    if (node->name) named_.push_back(node->visit);
    entry.first_operand = static_cast<int>(operands_.size());
    entry.formula_cost = node->storage || is_always_kept(operation.op) ? no_formula : info(operation.op).cost;
    for (const NodeRef& operand : node->operands()) {
        Entry& source = entries_[operand->visit];
        ++source.uses;
        ++entry.operand_count;
        entry.formula_cost = std::min(no_formula, entry.formula_cost + source.formula_cost);
        operands_.push_back(operand->visit);
    }
    if (node->fault && node->fault->visit >= 0) {
        entry.fault = node->fault->visit;
        ++entries_[entry.fault].uses;
    }
    entry.is_input = node->storage != nullptr;
    has_parts_ |= !entry.is_input && (has_map(operation.op) || operation.op == Op::gather);
    has_lapack_ |= !entry.is_input && operation.op == Op::lapack;
    if (entry.is_input) {
        entry.slot = static_cast<int>(inputs_.size());
        inputs_.push_back(node);
    } else if (operation.op == Op::scalar || operation.op == Op::state) {
        entry.slot = static_cast<int>(scalars_.size());
        scalars_.push_back(operation.bits);
    } else if (operation.op == Op::update) {
        largest_update_ = std::max(largest_update_, element_count(operation.shape));
    }
}

void Trace::decide_what_to_keep(Occasion occasion) {
    for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
        Node& node = *entry->node;
        node.visit = -1;
        entry->held = node.references.load(std::memory_order_acquire) > entry->uses;
        entry->alive |= entry->held;
        entry->is_donated = !entry->alive && node.storage.use_count() == 1;
        if (entry->alive && entry->fault >= 0) entries_[entry->fault].alive = true;
        if (!entry->alive || entry->required || node.storage) continue;
        entry->required = worth_storing(*entry, occasion);
        if (entry->required) continue;
        for (const int operand : operands(*entry)) entries_[operand].alive = true;
    }
}

bool Trace::worth_storing(const Entry& entry, Occasion occasion) const {
    const Node& node = *entry.node;
    const Op op = node.operation.op;
    if (node.open_loop != 0 || entry.operand_count == 0) return false;
    if (is_always_kept(op) && !is_table(node.operation, inputs_)) return true;
    if (entry.formula_cost <= cheap_formula && !node.assigned.load(std::memory_order_relaxed)) return false;
    // A small piece of an array would otherwise keep the whole from being updated in place.
    if (4 * element_count(node.operation.shape) < largest_update_) return true;
    if (is_view(op)) return false;
    // While a variable is pending, so are the index checks of every step behind it, and each would be stored.
    if (entry.fault >= 0 && node.assigned.load(std::memory_order_relaxed)) return true;
    return node.computed_before || occasion == Occasion::overflow;
}

void Trace::compute_key() {
    constexpr std::size_t most_words_per_node = 1 + 4 * max_ndim;
    const std::size_t capacity = entries_.size() * most_words_per_node + operands_.size();
    if (words_.size() < capacity) words_.resize(capacity);
    std::int64_t* word = words_.data();
    for (const Entry& entry : entries_) {
        const Operation& operation = entry.node->operation;
        const bool stored = entry.node->storage != nullptr;
        const Op op = stored ? Op::input : operation.op;
        const int role = stored ? int{entry.is_donated} : int{entry.held} + 2 * int{entry.required};
        std::int64_t header = entry.operand_count;
        for (const int field :
             {static_cast<int>(op), static_cast<int>(operation.type), role + 4 * rank_of(operation.shape)}) {
            header = header << 8 | field;
        }
        *word++ = header;
        for (const int operand : operands(entry)) *word++ = operand;
        if (is_elementwise(op)) continue;  // Its operands give its shape.
        for (const std::int64_t extent : operation.shape) *word++ = extent;
        if (has_map(op)) {
            const Operation& mapped = op == Op::view ? node(operands(entry)[0]).operation : operation;
            for (int k = 0; k < std::max(1, rank_of(mapped.shape)); ++k) {
                *word++ = operation.map.start[k];
                *word++ = operation.map.step[k];
                *word++ = operation.map.axis[k];
            }
        } else if (entry.operand_count > 0) {
            *word++ = static_cast<int>(operation.combine) | operation.axes << 8 | int{operation.unique} << 16;
            *word++ = op == Op::result ? operation.result : operation.runs;
            // A cached plan keeps its kernels alive, so no other can take the address.
            if (operation.custom && op != Op::with_rule)
                *word++ = reinterpret_cast<std::intptr_t>(operation.custom.get());
        }
    }
    key_ = hash_words({words_.data(), word});
}

bool Trace::is_cheap_formula(int position) const { return entries_[position].formula_cost <= cheap_formula; }

bool Trace::has_float64() const {
    return std::ranges::any_of(entries_,
                               [](const Entry& entry) { return entry.node->operation.type == float64; });
}

std::vector<int> Trace::order() const {
    // In the order of their making, the steps of a loop follow one another, which `roll_loops` relies on.
    std::vector<int> order;
    std::vector<std::pair<std::uint64_t, int>> by_serial;
    order.reserve(entries_.size());
    by_serial.reserve(entries_.size());
    for (int k = 0; k < size(); ++k)
        entries_[k].operand_count > 0 ? void(by_serial.emplace_back(node(k).serial, k)) : order.push_back(k);
    std::ranges::sort(by_serial);
    for (const auto& [serial, position] : by_serial) order.push_back(position);
    return order;
}

Graph Trace::graph() const {
    Graph graph;
    graph.values.reserve(entries_.size());
    std::vector<int> ids(entries_.size());
    for (const int position : order()) {
        const Entry& entry = entries_[position];
        Value value = entry.node->storage ? input(entry.node->operation, entry.slot) : entry.node->operation;
        value.slot = entry.slot;
        value.bits = 0;
        value.operands.reserve(entry.operand_count);
        for (const int operand : operands(entry)) value.operands.push_back(ids[operand]);
        forget_rule(value);
        ids[position] = graph.add(std::move(value));
    }
    for (int position = 0; position < size(); ++position) {
        const Entry& entry = entries_[position];
        if (entry.node->storage) {
            graph.donated.push_back(entry.is_donated);
        } else if (has_results(entry.node->operation.op)) {
            for (int k = 0; entry.required && k < result_count(*entry.node); ++k) {
                const Operation result = result_of(node(operands(entry)[k]).operation, k);
                graph.outputs.push_back({graph.add({result, {ids[position]}}), position});
            }
        } else if (entry.required || (entry.held && entry.operand_count > 0 && entry.node->open_loop == 0)) {
            graph.outputs.push_back({ids[position], position, entry.required});
        }
    }
    return graph;
}

void Trace::mark_computed() const {
    for (const Entry& entry : entries_) {
        if (entry.alive) entry.node->computed_before = true;
    }
}

std::span<const int> Trace::operands(const Entry& entry) const {
    return std::span(operands_).subspan(entry.first_operand, entry.operand_count);
}

}  // namespace vgpu::ir
