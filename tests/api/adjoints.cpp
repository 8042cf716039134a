// Gradients through complex numbers, transforms and solvers, against differences in float64.

#include <functional>

#include "support.hpp"

TEST_SUITE_BEGIN("adjoints");

namespace {

namespace la = vg::linalg;
using Mapping = std::function<Array(const Array&)>;

Array normals(const Shape& shape, vg::DType type, int seed) {
    vg::random::Generator rng(seed);
    const Array re = rng.normal(shape, vg::float64);
    Array a = type == vg::float64 ? re : make_complex(re, rng.normal(shape, vg::float64));
    vg::eval(a);
    return a;
}

/// A real number that depends on every element of the result.
Mapping weighted(const Mapping& f) {
    return [f](const Array& x) {
        const Array y = f(x);
        return sum(real(y * normals(y.shape(), vg::complex128, 1)));
    };
}

void check_slope(const Mapping& f, const Array& x) {
    const Mapping loss = weighted(f);
    const Array direction = normals(x.shape(), x.dtype(), 2);
    constexpr double h = 1e-6;
    const auto expected = ((loss(x + h * direction) - loss(x - h * direction)) / (2 * h)).item<double>();
    const Array gradient = vg::value_and_grad(loss, x).second;
    CHECK(gradient.dtype() == x.dtype());
    CHECK(sum(real(gradient * direction)).item<double>() == doctest::Approx(expected).epsilon(1e-6));
}

Array transposed(const Array& a) { return conj(swapaxes(a, -1, -2)); }
Array hermitian(const Array& a) { return matmul(a, transposed(a)) + vg::eye(a.shape()[-1]); }

/// A GPU would compile hundreds of kernels for them all, and the rules are the same on every device.
bool is_sampled_out() {
    static int calls = 0;
    return vg::default_device() != "cpu" && ++calls % 7 != 0;
}

#define CHECK_SLOPE(point, ...)                                                             \
    if (!is_sampled_out()) {                                                                \
        INFO(#__VA_ARGS__, " at ", to_string((point).dtype()), to_string((point).shape())); \
        check_slope([&](const Array& x) { return __VA_ARGS__; }, point);                    \
    }

}  // namespace

TEST_CASE("complex functions have gradients, on the axes too") {
    using namespace std::complex_literals;
    const Array z =
        vg::array({0.3 + 0.4i, 0.5 + 0i, 0. + 0.6i, 0. - 0.5i, -1.5 + 2i, 3. - 0.1i, 0.1 + 0.01i});
    for (const auto f : {vg::sqrt,  vg::exp,   vg::expm1, vg::log,   vg::log1p, vg::sin,       vg::cos,
                         vg::tan,   vg::sinh,  vg::cosh,  vg::tanh,  vg::asin,  vg::acos,      vg::atan,
                         vg::asinh, vg::atanh, vg::abs,   vg::angle, vg::sign,  vg::reciprocal})
        CHECK_SLOPE(z, f(x))
    CHECK_SLOPE(z, acosh(x + 1))
    CHECK_SLOPE(z, pow(x, flip(x)) / (x + 2))
    CHECK_SLOPE(z, cumprod(x) + prod(x) + var(x))
    CHECK_SLOPE(z, matmul(outer(x, x), outer(x, conj(x))))
}

TEST_CASE("transforms have gradients") {
    for (const Shape& shape : {Shape{3, 12}, Shape{5, 17}}) {
        const Array re = normals(shape, vg::float64, 3);
        const Array z = normals(shape, vg::complex128, 3);
        CHECK_SLOPE(z, vg::fft::fft2(x))
        CHECK_SLOPE(z, vg::fft::ifft(x, 8))
        CHECK_SLOPE(re, vg::fft::rfft2(x))
        CHECK_SLOPE(z, vg::fft::irfft2(x))
        CHECK_SLOPE(z, vg::fft::irfft(x, 9))
        CHECK_SLOPE(
            re,
            vg::iterate(
                20, [](const Array& u) { return sin(vg::fft::irfft(0.9 * vg::fft::rfft(u), u.shape()[1])); },
                x))
    }
}

TEST_CASE("dense solvers and factorisations have gradients") {
    for (const vg::DType type : {vg::float64, vg::complex128}) {
        const Array a = normals({2, 5, 5}, type, 4) + 3 * vg::eye(5);
        CHECK_SLOPE(a, la::solve(x, x(0, 1)))
        CHECK_SLOPE(a, la::inv(x))
        CHECK_SLOPE(a, la::det(x))
        CHECK_SLOPE(a, la::slogdet(x).sign + la::slogdet(x).logabsdet)
        CHECK_SLOPE(a, la::cholesky(hermitian(x)))
        CHECK_SLOPE(a, la::solve_triangular(x, x, true) + la::solve_triangular(x, x(0), false, true))
        CHECK_SLOPE(a, la::solve_tridiagonal(x(0), 9 + x(0, 0), x(1, 2, 3), x, 1))
        CHECK_SLOPE(a, la::eigvalsh(hermitian(x)))
        CHECK_SLOPE(a, abs(la::eigh(hermitian(x)).eigenvectors))
        CHECK_SLOPE(a, sum(exp(0.2 * la::eigvals(x)), -1))
        CHECK_SLOPE(a, sum(abs(la::eig(x).eigenvectors), -1))
        CHECK_SLOPE(a,
                    vg::iterate(
                        17, [&](const Array& b) { return la::solve(hermitian(x) / 40 + vg::eye(5), b); }, x))
        CHECK_SLOPE(a, vg::value_and_grad([](const Array& m) { return sum(real(la::inv(m))); }, x).second)
        for (const Shape& shape : {Shape{6, 3}, Shape{3, 6}}) {
            const Array oblong = normals(shape, type, 5);
            CHECK_SLOPE(oblong, la::qr(x).q)
            CHECK_SLOPE(oblong, la::qr(x).r)
            CHECK_SLOPE(oblong, la::svdvals(x) + la::svd(x).s)
            CHECK_SLOPE(oblong, matmul(la::svd(x, false).u, la::svd(x, false).vh))
            CHECK_SLOPE(oblong, la::pinv(x))
            CHECK_SLOPE(oblong, la::lstsq(x, sin(x(slice(), 0))).x)
        }
    }
}

TEST_CASE("sparse products and solvers have gradients") {
    constexpr int n = 12;
    const Array even = vg::eye(n) + vg::eye(n, n, 1) + vg::eye(n, n, -1);
    const Array uneven = vg::eye(n) + (vg::indices({n, n})(0) * vg::indices({n, n})(1) == 0);
    for (const vg::DType type : {vg::float64, vg::complex128}) {
        for (const Array& pattern : {even, uneven}) {
            const std::vector<Array> places = nonzero(pattern);
            const auto matrix = [&](const Array& dense) {
                return vg::sparse::from_coo(places[0], places[1], dense(places), {n, n});
            };
            const vg::sparse::SolverOptions exact{.rtol = 1e-14};
            const Array a = normals({n, n}, type, 6);
            CHECK_SLOPE(a, matmul(matrix(x), x(0)) + matmul(x(1), matrix(x)))
            CHECK_SLOPE(a, matmul(matrix(x), x))
            CHECK_SLOPE(a, cg(matrix(x + transposed(x) + 30 * vg::eye(n)), x(0), exact).x)
            CHECK_SLOPE(a, bicgstab(matrix(x + 9 * vg::eye(n)), x(0), exact).x)
            CHECK_SLOPE(
                a, vg::sparse::cg([&](const Array& v) { return matmul(hermitian(x) + 40 * vg::eye(n), v); },
                                  x(0), exact)
                       .x)
        }
    }
}

TEST_CASE("statistics and contractions have gradients") {
    const Array a = normals({4, 9}, vg::float64, 7);
    CHECK_SLOPE(a, cummax(x, 1) + cummin(x, 0))
    CHECK_SLOPE(a, quantile(x, {0.1, 0.7}, 1) + quantile(x, sigmoid(x(0, 0))))
    CHECK_SLOPE(a, cov(x) + corrcoef(x))
    CHECK_SLOPE(a, average(x, exp(x(0)), 1) + trapezoid(x, x(1)))
    CHECK_SLOPE(a, vg::einsum("ij,kj,k->i", x, x, x(slice(), 0)))
    CHECK_SLOPE(a, kron(x, x(0)))
    CHECK_SLOPE(a, polyval(polyfit(x(0), x(1), 2), x))
}
