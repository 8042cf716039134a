#include "vgpu/sharing.hpp"

#include "frontend/array/transfer.hpp"
#include "frontend/complex/pair.hpp"
#include "frontend/devices/device_list.hpp"
#include "runtime/execute/sharing.hpp"
#include "runtime/log.hpp"

namespace vgpu {

using namespace frontend;

Borrow detail::borrow_memory(const void* elements, std::size_t count, DType type, const Shape& shape) {
    const Shape extents = shape_to_hold("borrow", count, shape);
    return {Access::wrap(runtime::borrow(open_device("borrow", "cpu"), stored_shape(extents, type),
                                         ir::part_type(type), elements)),
            extents};
}

Borrow& Borrow::operator=(Borrow&& other) noexcept {
    Borrow old(std::move(other));
    Access::swap(array_, old.array_);
    std::swap(shape_, old.shape_);
    std::swap(active_, old.active_);
    return *this;
}

Borrow::~Borrow() {
    try {
        end();
    } catch (const std::exception& error) {
        runtime::log_info(fmt::format("borrowed elements are lost: {}", error.what()));
    }
}

Array Borrow::array() const {
    if (!active_) fail("borrow: the borrow has ended");
    return shape_of(array_) == shape_ ? array_ : from_interleaved(array_, shape_);
}

void Borrow::end() {
    if (!std::exchange(active_, false)) return;
    ir::NodeRef node = share(array_);
    rebind(array_, {});
    runtime::end_borrow(std::move(node));
}

detail::HostBytes detail::view_memory(const Array& a, DType type) {
    check_closed("HostView", a);
    if (type_of(a) != type)
        fail("HostView: the array is {}, not {}: use astype", to_string(type_of(a)), to_string(type));
    if (!is_complex(a)) {
        if (auto [address, loan] = runtime::lend_to_host(share(a)); address != nullptr)
            return {address, std::move(loan)};
    }
    const auto copy = std::make_shared<std::vector<std::byte>>(download("HostView", a));
    return {copy->data(), copy};
}

Array detail::write_memory(const Shape& shape, DType type, Callback<void, void*, std::size_t> write) {
    check_shape("array_from", shape);
    const Array reals = Access::wrap(
        runtime::write_in_place(current_device(), stored_shape(shape, type), ir::part_type(type),
                                [&](std::byte* elements) { write(elements, ir::element_count(shape)); }));
    return ir::is_complex(type) ? from_interleaved(reals, shape) : reals;
}

}  // namespace vgpu
