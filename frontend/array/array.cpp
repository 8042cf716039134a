#include "vgpu/array.hpp"

#include <exception>

#include "frontend/array/access.hpp"
#include "frontend/array/primitives.hpp"
#include "frontend/devices/device_list.hpp"
#include "frontend/indexing/masked.hpp"
#include "runtime/log.hpp"
#include "runtime/record/record.hpp"

namespace vgpu {

using namespace frontend;

namespace {

void warn_of_lost_write() {
    static std::atomic<bool> has_warned = false;
    if (std::uncaught_exceptions() > 0 || has_warned.exchange(true)) return;
    runtime::log_warning(
        "a write is lost: it went to a copy of an array, which ended before anything read it. To write to a "
        "function's argument, or to a part of it that the function returns, take it by reference");
}

}  // namespace

Array::Array(const Array& other) noexcept
    : node_(ir::NodeRef(Access::held(other)).release()), is_untouched_copy_(true) {}

Array& Array::operator=(const Array& other) & noexcept { return *this = Array(other); }

Array& Array::operator=(Array&& other) & noexcept {
    rebind(*this, std::move(other));
    is_untouched_copy_ = false;
    mark_as_variable(*this);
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
    if (masked_of(*this) == nullptr) return primitive::cast(*this, type);
    return apply_to_masked(type, std::array{Operand(*this)}, [type](std::span<const Operand> x) {
        return primitive::cast(*Access::array(x[0]), type);
    });
}

}  // namespace vgpu
