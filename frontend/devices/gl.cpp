#include "vgpu/gl.hpp"

#include <atomic>

#include "backend_gl/gl_backend.hpp"
#include "frontend/array/checks.hpp"
#include "frontend/complex/pair.hpp"
#include "frontend/devices/device_list.hpp"
#include "runtime/execute/sharing.hpp"

namespace vgpu {

using namespace frontend;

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
    return {
        Access::wrap(runtime::borrow(state_->device, stored_shape(shape, type), ir::part_type(type), buffer)),
        shape};
}

GlBuffer::GlBuffer(const Array& a) {
    check_closed("GlBuffer", a);
    auto [name, loan] = runtime::lend_to_gl(share(is_complex(a) ? interleaved(a) : a));
    if (!name)
        fail(
            "GlBuffer: the array is on {}, whose buffers your context cannot see: move it with "
            "to(context.device())",
            a.device());
    name_ = *name;
    keeper_ = std::move(loan);
}

}  // namespace vgpu
