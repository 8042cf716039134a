// The library's side of complex_table.py.

#include "calls.hpp"

#include <vgpu/vgpu.hpp>

std::vector<Call> complex_calls() {
    using namespace vgpu;
    // clang-format off
    return {
        CALL(make_complex(a, b)),
        CALL(make_complex(a, 1)),
        CALL(real(a)),
        CALL(imag(a)),
        CALL(conj(a)),
        CALL(angle(a)),
        CALL(sqrt(-1.0 * a)),
        CALL(sqrt(1 - a * a)),
        CALL(a % 2),
        CALL(atan2(a, 1)),
        CALL(full({5, 7}, a, float32)),
        CALL(fft::rfft(a)),
        CALL(a / a),
        CALL(a * std::complex(1.5, -2.0)),
        CALL(pow(a, 5)),
        CALL(pow(a, -2)),
        CALL(pow(2, a)),
        CALL(isclose(a, a + 3e-5)),
        CALL(where(real(a) > 0, a, 2)),
        CALL(a.astype(complex128)),
        CALL(a.astype(int16)),
        CALL(a.astype(bool_)),
        CALL(array(a.to_vector<std::complex<double>>(), a.shape(), a.dtype())),
        CALL(full({2, 3}, std::complex(1.0F, 2.0F))),
        CALL(eye(3, complex128) + linspace(0, 1, 3, complex64)),
        CALL(prod(a, -1)),
        CALL(norm(a, 1, -1)),
        CALL(cumprod(a, -1)),
        CALL(argmax(a, -1)),
        CALL(vdot(a, b)),
        CALL(roll(a, 2, 0)),
        CALL(concatenate({a, real(a)})),
        CALL(a(1, 2)),
        CALL(a(abs(a) > 3)),
        CHANGE(a(slice(1, 3), -1) = b),
        CHANGE(a(2, 3) *= b),
        CHANGE(a(real(a) > 0) = conj(a(real(a) > 0))),
    };
    // clang-format on
}
