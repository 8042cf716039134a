#include "vgpu/array.hpp"

#include <exception>

#include "frontend/array/access.hpp"
#include "frontend/array/primitives.hpp"
#include "frontend/devices/device_list.hpp"
#include "frontend/indexing/masked.hpp"
#include "runtime/log.hpp"
#include "runtime/os/mutex.hpp"
#include "runtime/record/record.hpp"

namespace vgpu {

using namespace frontend;

namespace {

/// The storage of a node without a place, which stands for an array that has not been built yet.
struct Deferred : ir::Storage {
    runtime::Mutex mutex;
    std::function<Array()> make;
    Array value;
    std::optional<Masked> masked;
};

void warn_of_lost_write() {
    static std::atomic<bool> has_warned = false;
    if (std::uncaught_exceptions() > 0 || has_warned.exchange(true)) return;
    runtime::log_warning(
        "a write is lost: it went to a copy of an array, which ended before anything read it. To write to a "
        "function's argument, or to a part of it that the function returns, take it by reference");
}

}  // namespace

Array frontend::deferred(DType type, std::function<Array()> make, std::optional<Masked> masked) {
    auto storage = std::make_shared<Deferred>();
    storage->make = std::move(make);
    storage->masked = std::move(masked);
    ir::NodeRef node = ir::make_leaf({.type = type}, nullptr);
    node->storage = std::move(storage);
    return Access::wrap(std::move(node));
}

const Masked* frontend::masked_of_deferred(const Array& a) {
    const std::optional<Masked>& masked = static_cast<const Deferred&>(*Access::held(a)->storage).masked;
    return masked ? &*masked : nullptr;
}

ir::Node& detail::Access::resolve(const Array& a) {
    if (a.node_ == nullptr) return empty_node();
    auto& later = static_cast<Deferred&>(*held(a)->storage);
    const std::scoped_lock lock(later.mutex);
    if (later.make) {
        rebind(later.value, later.make());
        later.make = nullptr;
    }
    return node(later.value);
}

Array::Array(const Array& other) noexcept
    : node_(ir::NodeRef(Access::held(other)).release()), is_untouched_copy_(true) {}

Array& Array::operator=(const Array& other) & noexcept { return *this = Array(other); }

Array& Array::operator=(Array&& other) & noexcept {
    rebind(*this, std::move(other));
    is_untouched_copy_ = false;
    if (node_ != nullptr) Access::held(*this)->assigned.store(true, std::memory_order_relaxed);
    return *this;
}

void Array::release() noexcept {
    if (last_selected.variable == this && !std::exchange(last_selected.has_ended, true) &&
        last_selected.first_write == runtime::activity() && Access::held(*this)->references == 1)
        warn_of_lost_write();
    ir::NodeRef::adopt(Access::held(*this));
}

// A default-constructed array answers these without opening a device.
Shape Array::shape() const { return node_ == nullptr ? Shape{0} : shape_of(*this); }
int Array::ndim() const { return node_ == nullptr ? 1 : ir::rank_of(shape_of(*this)); }
std::int64_t Array::size() const { return node_ == nullptr ? 0 : ir::element_count(shape_of(*this)); }
DType Array::dtype() const { return type_of(*this); }

std::string Array::device() const { return device_of(*this).name(); }

Array Array::astype(DType type) const {
    const Masked* masked = masked_of(*this);
    return masked != nullptr ? masked_selection(masked->whole.astype(type), masked->mask)
                             : primitive::cast(*this, type);
}

}  // namespace vgpu
