#include "runtime/record/retention.hpp"

#include <algorithm>

#include "ir/graph/roster.hpp"
#include "ir/plan/retention.hpp"
#include "runtime/execute/buffer.hpp"
#include "runtime/inspect/counters.hpp"

namespace vgpu::runtime {
namespace {

/// A look visits every pending node, so it waits for this much growth, in all and for each of them.
constexpr std::int64_t growth_between_looks = 8 << 20;
constexpr std::int64_t growth_per_node = 1 << 10;
constexpr std::int64_t largest_watcher = 64 << 10;  ///< In bytes.

std::span<const std::shared_ptr<ir::Storage>> buffers_of(const ir::Node& node) {
    if (!node.storage) return {};
    if (ir::has_results(node.operation.op)) return static_cast<const ir::LoopStorage&>(*node.storage).states;
    return {&node.storage, 1};
}

bool assigns_a_row(const ir::Node& node) {
    return node.operation.op == ir::Op::update &&
           ir::byte_count(node.operands()[1]->operation) <= largest_watcher;
}

/// Charges each retained array, in equal shares, to the pending values that need it, and on to their
/// consumers.
class Census {
public:
    Census(std::span<const ir::NodeRef> pending, std::span<ir::Node* const> about_to_be_stored) {
        std::size_t most_entries = pending.size();
        for (const ir::NodeRef& node : pending) most_entries += node->operands().size();
        entries_.reserve(most_entries);
        for (const ir::NodeRef& node : pending) add_pending(*node);
        for (const ir::Node* node : about_to_be_stored) {
            if (node->visit < 0) continue;
            entries_[node->visit].is_pending = false;
            entries_[node->visit].follows = true;
        }
        find_live_uses();
        for (Entry& entry : entries_) entry.is_pending ? weigh_pending(entry) : weigh_data(entry);
    }
    Census(const Census&) = delete;
    Census& operator=(const Census&) = delete;
    ~Census() {
        for (const Entry& entry : entries_) entry.node->visit = -1;
    }

    bool exceeds_budget() const { return savings_ > static_cast<double>(ir::retention_budget(largest_)); }

    /// For each value that the program holds, the last values behind it that take less than they retain.
    std::vector<ir::NodeRef> savers() {
        std::vector<ir::NodeRef> found;
        for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
            if (!entry->is_pending || !(entry->is_held || entry->is_reached)) continue;
            if (entry->saves) {
                found.emplace_back(entry->node);
            } else {
                for (const ir::NodeRef& operand : entry->node->operands())
                    entry_of(operand).is_reached = true;
            }
        }
        std::ranges::reverse(found);
        return found;
    }

    /// The small or partly assigned values that the program holds, and that need something which is about to
    /// be stored.
    std::vector<ir::NodeRef> watchers() const {
        std::vector<ir::NodeRef> found;
        for (const Entry& entry : entries_) {
            if (entry.is_pending && entry.is_held && entry.follows && can_be_stored(entry) &&
                !ir::is_view(entry.node->operation.op) &&
                (ir::byte_count(entry.node->operation) <= largest_watcher || assigns_a_row(*entry.node)))
                found.emplace_back(entry.node);
        }
        return found;
    }

private:
    struct Entry {
        ir::Node* node = nullptr;
        bool is_pending = false;  ///< It has operands, and will still have them after this evaluation.
        int known_references = 0;
        int live_uses = 0;     ///< By the work that stays pending.
        bool is_held = false;  ///< By the program.
        bool is_lost = false;  ///< It needs data that a failure took.
        bool saves = false;    ///< It takes less than it retains.
        bool is_reached = false;
        bool follows = false;  ///< It is about to be stored, or needs something that is.
        double charge = 0;     ///< The bytes that it would keep alive, once all that saves was evaluated.
    };

    static bool can_be_stored(const Entry& entry) {
        return !entry.is_lost && !ir::has_results(entry.node->operation.op) && entry.node->open_loop == 0;
    }

    Entry& entry_of(const ir::NodeRef& node) { return entries_[node->visit]; }

    void add(ir::Node& node, bool is_pending) {
        if (node.visit >= 0) return;
        node.visit = static_cast<int>(entries_.size());
        entries_.push_back({.node = &node, .is_pending = is_pending, .known_references = is_pending ? 1 : 0});
    }

    void add_pending(ir::Node& node) {
        for (const ir::NodeRef& operand : node.operands()) {
            add(*operand, false);
            ++entry_of(operand).known_references;
        }
        add(node, true);
    }

    void find_live_uses() {
        for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
            entry->is_held =
                entry->node->references.load(std::memory_order_relaxed) > entry->known_references;
            if (!entry->is_pending || !(entry->is_held || entry->live_uses > 0)) continue;
            for (const ir::NodeRef& operand : entry->node->operands()) ++entry_of(operand).live_uses;
        }
    }

    void weigh_data(Entry& entry) {
        const ir::Node& node = *entry.node;
        std::int64_t bytes = node.operands().empty() ? 0 : ir::bytes_to_store(node);
        for (const auto& storage : buffers_of(node)) {
            const auto& buffer = static_cast<const Buffer&>(*storage);
            entry.is_lost |= buffer.spoiled || buffer.home == nullptr;
            if (!buffer.allocation.is_borrowed()) bytes += buffer.allocation.bytes() / storage.use_count();
        }
        if (entry.is_held || entry.live_uses == 0) return;
        entry.charge = static_cast<double>(bytes);
        largest_ = std::max(largest_, bytes);
    }

    void weigh_pending(Entry& entry) {
        const ir::Node& node = *entry.node;
        if (!entry.is_held && entry.live_uses == 0) return;
        for (const ir::NodeRef& operand : node.operands()) {
            const Entry& source = entry_of(operand);
            entry.is_lost |= source.is_lost;
            entry.follows |= source.follows;
            if (!source.is_held) entry.charge += source.charge / source.live_uses;
        }
        if (!can_be_stored(entry)) return;
        const auto bytes = static_cast<double>(ir::allocation_bytes(ir::byte_count(node.operation)));
        entry.saves = bytes < entry.charge;
        if (entry.saves) savings_ += std::exchange(entry.charge, bytes) - bytes;
    }

    std::vector<Entry> entries_;  ///< Operands first.
    double savings_ = 0;
    std::int64_t largest_ = 0;  ///< Of the retained arrays.
};

}  // namespace

bool RetentionWatch::is_due(std::int64_t new_bytes) {
    const std::int64_t level = counters().bytes_in_use.load(std::memory_order_relaxed) + new_bytes;
    const bool has_grown =
        level - lowest_level_ > std::max(growth_between_looks, growth_per_node * nodes_seen_);
    lowest_level_ = has_grown ? level : std::min(lowest_level_, level);
    return has_grown;
}

std::vector<ir::NodeRef> RetentionWatch::find_relief(const ir::Place& place,
                                                     std::span<ir::Node* const> about_to_be_stored) {
    const std::vector<ir::NodeRef> pending = ir::pending_nodes(place);
    nodes_seen_ = std::ssize(pending);
    Census census(pending, about_to_be_stored);
    return census.exceeds_budget() ? census.savers() : std::vector<ir::NodeRef>();
}

std::vector<ir::NodeRef> find_watchers(const ir::Place& place,
                                       std::span<ir::Node* const> about_to_be_stored) {
    const std::vector<ir::NodeRef> pending = ir::pending_nodes(place);
    return Census(pending, about_to_be_stored).watchers();
}

}  // namespace vgpu::runtime
