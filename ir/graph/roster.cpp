#include "ir/graph/roster.hpp"

#include <algorithm>
#include <mutex>
#include <thread>

namespace vgpu::ir {

/// Its lock spins, since it is held briefly and a mutex would double the cost of recording.
struct alignas(64) Roster {
    void lock() {
        while (locked.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
    }
    void unlock() { locked.store(false, std::memory_order_release); }

    /// A node that is off the list is its own neighbour.
    void remove(Node& node) {
        if (node.older == &node) return;
        (node.newer != nullptr ? node.newer->older : newest) = node.older;
        if (node.older != nullptr) node.older->newer = node.newer;
        node.older = &node;
    }

    std::atomic<bool> locked = false;
    Node* newest = nullptr;
};

namespace {

/// Several, so that threads seldom share one.
constinit std::array<Roster, 16> rosters;
thread_local constinit Roster* own_roster = nullptr;

}  // namespace

void enrol(Node& node) {
    static std::atomic<std::size_t> threads = 0;
    if (own_roster == nullptr) own_roster = &rosters[threads++ % rosters.size()];
    node.roster = own_roster;
    const std::scoped_lock lock(*node.roster);
    node.older = std::exchange(node.roster->newest, &node);
    if (node.older != nullptr) node.older->newer = &node;
}

void Departures::Unlock::operator()(Roster* roster) const { roster->unlock(); }

bool Departures::remove(Node& node) {
    if (locked_.get() != node.roster) {
        unlock();
        node.roster->lock();
        locked_.reset(node.roster);
    }
    if (node.unreference_unless_last()) return false;  // `pending_nodes` has just taken it.
    node.roster->remove(node);
    return true;
}

std::vector<NodeRef> pending_nodes(const Place& place) {
    std::vector<NodeRef> nodes;
    for (Roster& roster : rosters) {
        const std::scoped_lock lock(roster);
        for (Node* next = roster.newest; next != nullptr;) {
            Node& node = *std::exchange(next, next->older);
            if (node.place != &place) continue;
            if (node.storage) {
                roster.remove(node);
            } else {
                nodes.emplace_back(&node);
            }
        }
    }
    std::ranges::stable_sort(nodes, {}, [](const NodeRef& node) { return node->serial; });
    return nodes;
}

void lock_rosters() {
    for (Roster& roster : rosters) roster.lock();
}

void unlock_rosters() {
    for (Roster& roster : rosters) roster.unlock();
}

void bound_backlogs(const Place& place) {
    std::int64_t count = 0;
    for (const NodeRef& node : pending_nodes(place)) {
        node->backlog.total = std::min<std::int64_t>(node->backlog.total, ++count);
        node->backlog.unclaimed = std::min<std::int64_t>(node->backlog.unclaimed, count);
    }
}

}  // namespace vgpu::ir
