#include "vgpu/array.hpp"

#include "frontend/access.hpp"
#include "frontend/device_list.hpp"
#include "frontend/primitives.hpp"
#include "runtime/mutex.hpp"

namespace vgpu {

using namespace frontend;

namespace {

/// The storage of a node without a place, which stands for an array that has not been built yet.
struct Deferred : ir::Storage {
    runtime::Mutex mutex;
    std::function<Array()> make;
    Array value;
};

}  // namespace

Array frontend::deferred(std::function<Array()> make) {
    auto storage = std::make_shared<Deferred>();
    storage->make = std::move(make);
    ir::NodeRef node = ir::make_leaf({}, nullptr);
    node->storage = std::move(storage);
    return Access::wrap(std::move(node));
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

Array::Array(const Array& other) noexcept : node_(ir::NodeRef(Access::held(other)).release()) {}

Array& Array::operator=(const Array& other) & noexcept { return *this = Array(other); }

Array& Array::operator=(Array&& other) & noexcept {
    rebind(*this, std::move(other));
    if (node_ != nullptr) Access::held(*this)->assigned.store(true, std::memory_order_relaxed);
    return *this;
}

void Array::release() noexcept {
    if (last_selected.variable == this) last_selected.has_ended = true;
    ir::NodeRef::adopt(Access::held(*this));
}

// A default-constructed array answers these without opening a device.
Shape Array::shape() const { return node_ == nullptr ? Shape{0} : shape_of(*this); }
int Array::ndim() const { return node_ == nullptr ? 1 : ir::rank_of(shape_of(*this)); }
std::int64_t Array::size() const { return node_ == nullptr ? 0 : ir::element_count(shape_of(*this)); }
DType Array::dtype() const { return node_ == nullptr ? float32 : type_of(*this); }

std::string Array::device() const { return device_of(*this).name(); }

Array Array::astype(DType type) const { return primitive::cast(*this, type); }

}  // namespace vgpu
