#include <iostream>
#include <vgpu/vgpu.hpp>

namespace vg = vgpu;
using vg::Array, vg::slice;

namespace {

bool diffuses_as_in_numpy() {
    Array u = vg::zeros({64, 64});
    u(slice(16, 48), slice(16, 48)) = 100;
    const slice in(1, -1), lo(0, -2), hi(2, {});
    for (int step = 0; step < 30; ++step) {
        u(in, in) += 0.2 * (u(in, lo) + u(in, hi) + u(lo, in) + u(hi, in) - 4 * u(in, in));
    }
    std::cout << u(16, 16) << " on " << u.device() << '\n';
    return vg::allclose(u(16, 16), 31.07403, 1e-4);
}

bool errors_leave_the_library() {
    try {
        vg::load_npz("no such file");
    } catch (const vg::Error& error) {
        std::cout << error.what() << '\n';
        return true;
    }
    return false;
}

}  // namespace

int main() { return diffuses_as_in_numpy() && errors_leave_the_library() ? 0 : 1; }
