#include "spectra.hpp"

#include <complex>

#include "timing.hpp"

namespace bench {
namespace {

namespace vg = vgpu;
using vg::Array, vg::newaxis, vg::slice;

Array centred_noise(const vg::Shape& shape, std::uint32_t seed) {
    return vg::array(noise(vg::zeros(shape).size(), seed), shape) - 0.1F - 0.5F;
}

/// Its transform has terms of about 1.
Array faint_noise(const vg::Shape& shape, std::uint32_t seed) {
    return centred_noise(shape, seed) / std::sqrt(vg::zeros(shape).size());
}

template <class Function>
auto of_complex(Function function, vg::Shape (*shape_for)(std::int64_t)) {
    return [=](std::int64_t size, std::int64_t /*steps*/) {
        const vg::Shape shape = shape_for(size);
        return without_clock({make_complex(faint_noise(shape, 0), faint_noise(shape, 1))},
                             [=](const Arrays& s) { return Arrays{function(s[0])}; });
    };
}

vg::Shape square_of(std::int64_t n) { return {n, n}; }
vg::Shape line_of(std::int64_t n) { return {n}; }

Solver real_transform(std::int64_t n, std::int64_t /*steps*/) {
    return without_clock({faint_noise({n, n}, 0)},
                         [](const Arrays& s) { return Arrays{vg::fft::rfft2(s[0])}; });
}

/// One Euler step of the vorticity's spectrum: four transforms to the grid, and one back.
Solver spectral_flow(std::int64_t n, std::int64_t /*steps*/) {
    using namespace std::complex_literals;
    const double spacing = 1 / static_cast<double>(n);
    const Array kx = vg::fft::rfftfreq(n, spacing);
    const Array ky = vg::fft::fftfreq(n, spacing)(slice(), newaxis);
    const Array k2 = kx * kx + ky * ky;
    const Array inverse = where(k2 == 0, 0, 1 / k2);
    const Array damping = where((3 * abs(kx) < n) & (3 * abs(ky) < n), exp(-1e-7 * k2), 0);
    vg::eval(kx, ky, inverse, damping);
    return without_clock({vg::fft::rfft2(faint_noise({n, n}, 0)) * damping}, [=](const Arrays& s) {
        using vg::fft::irfft2;
        const Array& w = s[0];
        const Array stream = w * inverse;
        const Array advection =
            irfft2(1i * ky * stream) * irfft2(1i * kx * w) - irfft2(1i * kx * stream) * irfft2(1i * ky * w);
        return Arrays{damping * (w - 0.01 / spacing * vg::fft::rfft2(advection))};
    });
}

auto dense_systems(std::int64_t matrices, vg::DType type) {
    return [=](std::int64_t n, std::int64_t /*steps*/) {
        const Array a = centred_noise({matrices, n, n}, 0) + (1 + std::sqrt(n)) * flip(vg::eye(n), 0);
        return without_clock({a.astype(type), centred_noise({matrices, n, 1}, 1).astype(type)},
                             [](const Arrays& s) { return Arrays{vg::linalg::solve(s[0], s[1])}; });
    };
}

Solver sparse_product(const Array& rows, const Array& columns, std::int64_t n) {
    const auto matrix = vg::sparse::from_coo(rows, columns, centred_noise(rows.shape(), 0), {n, n});
    return without_clock({centred_noise({n}, 1)},
                         [=](const Arrays& s) { return Arrays{matmul(matrix, s[0])}; });
}

/// The seven neighbours of each node of a mesh of triangles.
Solver even_rows(std::int64_t side, std::int64_t /*steps*/) {
    const auto n = static_cast<int>(side);
    const Array rows = broadcast_to(vg::arange(n * n)(slice(), newaxis), {n * n, 7});
    return sparse_product(rows, (rows + vg::array({-n, 1 - n, -1, 0, 1, n - 1, n})) % (n * n), side * side);
}

/// Row i has 2 + n / (i + 1) entries, and the rows are shuffled.
Solver uneven_rows(std::int64_t n, std::int64_t /*steps*/) {
    const Array i = vg::arange(n).astype(vg::int64);
    const Array rows = repeat(i * 7919 % n, 2 + floor_divide(n, i + 1));
    return sparse_product(rows, (rows + 3 * vg::arange(rows.size())) % n, n);
}

}  // namespace

const std::map<std::string, std::function<Solver(std::int64_t, std::int64_t)>>& spectra() {
    static const std::map<std::string, std::function<Solver(std::int64_t, std::int64_t)>> by_name{
        {"fft", of_complex([](const Array& z) { return vg::fft::fft(z); }, line_of)},
        {"fft_rows", of_complex([](const Array& z) { return vg::fft::fft(z); }, square_of)},
        {"fft2", of_complex([](const Array& z) { return vg::fft::fft2(z); }, square_of)},
        {"rfft2", real_transform},
        {"spectral_flow", spectral_flow},
        {"solve", dense_systems(1, vg::float32)},
        {"solve64", dense_systems(1, vg::float64)},
        {"small_solves", dense_systems(100'000, vg::float32)},
        {"even_rows", even_rows},
        {"uneven_rows", uneven_rows},
    };
    return by_name;
}

}  // namespace bench
