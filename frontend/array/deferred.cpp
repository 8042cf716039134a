// Arrays that are built only when their shape or their elements are first needed.

#include <deque>
#include <exception>

#include "frontend/array/access.hpp"
#include "frontend/array/primitives.hpp"
#include "frontend/devices/device_list.hpp"
#include "runtime/os/mutex.hpp"

namespace vgpu {

using namespace frontend;

namespace {

/// The storage of a node without a place.
struct Deferred : ir::Storage {
    const Array& build() {
        const std::scoped_lock lock(mutex);
        if (make) rebind(value, make());
        make = nullptr;
        masked = nullptr;
        return value;
    }

    runtime::Mutex mutex;
    std::function<Array()> make;
    Array value;
    std::shared_ptr<const Masked> masked;
};

Deferred& storage_of(const Array& a) { return static_cast<Deferred&>(*Access::held(a)->storage); }

/// An uncounted selection holds its whole array, and the runtime cannot see that. So one that outlives a few
/// statements is counted after all.
void count_old_selections(std::weak_ptr<Deferred> newest) {
    constexpr std::size_t most_uncounted = 12;
    thread_local std::deque<std::weak_ptr<Deferred>> recent;
    recent.push_back(std::move(newest));
    if (recent.size() <= most_uncounted) return;
    const std::shared_ptr<Deferred> oldest = recent.front().lock();
    recent.pop_front();
    try {
        if (oldest) oldest->build();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): its first use throws it again.
    }
}

}  // namespace

Array frontend::deferred(DType type, std::function<Array()> make, std::optional<Masked> masked) {
    auto storage = std::make_shared<Deferred>();
    storage->make = std::move(make);
    if (masked) {
        if (masked->can_be_counted()) count_old_selections(storage);
        storage->masked = std::make_shared<const Masked>(std::move(*masked));
    }
    ir::NodeRef node = ir::make_leaf({.type = type}, nullptr);
    node->storage = std::move(storage);
    return Access::wrap(std::move(node));
}

std::shared_ptr<const Masked> frontend::masked_of_deferred(const Array& a) {
    const std::scoped_lock lock(storage_of(a).mutex);
    return storage_of(a).masked;
}

ir::Node& detail::Access::resolve(const Array& a) {
    return a.node_ == nullptr ? empty_node() : node(storage_of(a).build());
}

}  // namespace vgpu
