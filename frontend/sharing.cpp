#include "vgpu/sharing.hpp"

#include <atomic>

#include "backend_gl/gl_backend.hpp"
#include "frontend/device_list.hpp"
#include "frontend/transfer.hpp"
#include "runtime/log.hpp"
#include "runtime/sharing.hpp"
#include "vgpu/gl.hpp"

namespace vgpu {

using namespace frontend;

Borrow detail::borrow_memory(const void* elements, std::size_t count, DType type, const Shape& shape) {
    return Borrow(Access::wrap(runtime::borrow(open_device("borrow", "cpu"),
                                               shape_to_hold("borrow", count, shape), type, elements)));
}

Borrow& Borrow::operator=(Borrow&& other) noexcept {
    Borrow old(std::move(other));
    Access::swap(array_, old.array_);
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
    return array_;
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
    if (auto [address, loan] = runtime::lend_to_host(share(a)); address != nullptr)
        return {address, std::move(loan)};
    const auto copy = std::make_shared<std::vector<std::byte>>(download("HostView", a));
    return {copy->data(), copy};
}

Array detail::write_memory(const Shape& shape, DType type, Callback<void, void*, std::size_t> write) {
    check_shape("array_from", shape);
    return Access::wrap(runtime::write_in_place(current_device(), shape, type, [&](std::byte* elements) {
        write(elements, ir::element_count(shape));
    }));
}

struct GlContext::State {
    runtime::Device& device;
    std::function<void()> leave;
};

GlContext::GlContext(Loader loader) {
    static std::atomic<int> adoptions = 0;
    try {
        auto [backend, leave] = gl::adopt_current_context(loader);
        state_ = std::make_unique<State>(
            State{add_device(fmt::format("context:{}", adoptions++), std::move(backend)), std::move(leave)});
    } catch (const Error& error) {
        fail("GlContext: {}", error.what());
    }
}

GlContext::~GlContext() {
    remove_device(state_->device);
    state_->leave();
}

const std::string& GlContext::device() const { return state_->device.name(); }

Borrow GlContext::borrow(unsigned buffer, const Shape& shape, DType type) const {
    check_shape("borrow", shape);
    return Borrow(Access::wrap(runtime::borrow(state_->device, shape, type, buffer)));
}

GlBuffer::GlBuffer(const Array& a) {
    check_closed("GlBuffer", a);
    auto [name, loan] = runtime::lend_to_gl(share(a));
    if (!name)
        fail(
            "GlBuffer: the array is on {}, whose buffers your context cannot see: move it with "
            "to(context.device())",
            a.device());
    name_ = *name;
    keeper_ = std::move(loan);
}

}  // namespace vgpu
