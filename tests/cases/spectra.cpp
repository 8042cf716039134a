// How transforms and solvers run. tests/numpy has their values.

#include <complex>

#include "support.hpp"

namespace {

namespace linalg = vg::linalg;
namespace sparse = vg::sparse;

Array random_array(const vg::Shape& shape, int seed = 0) {
    return evaluated(vg::random::Generator(seed).normal(shape));
}
double largest_gap(const Array& a, const Array& b) { return max(abs(a - b)).item<double>(); }

/// The second difference along a line, with zeros beyond its ends.
sparse::Matrix stiffness_of_line(int n) {
    const Array i = vg::arange(n - 1);
    return sparse::from_coo(vg::stack({i, i + 1, i, i + 1}), vg::stack({i, i + 1, i + 1, i}),
                            vg::array({{1.5F}, {1.5F}, {-1.F}, {-1.F}}), {n, n});
}

}  // namespace

TEST_CASE("the work on both sides of a transform is in its kernels") {
    const Array x = random_array({48, 64});
    const Array window = random_array({64}, 1);
    const Array power = square(abs(vg::fft::rfft(x * window)));
    CHECK(mentions(glsl(power), "shared vec2 points"));
    CHECK(dispatches_for(power) == (on_gl() ? 1 : 3));

    const Array k = evaluated(vg::fft::rfftfreq(64));
    const Array slope = vg::fft::irfft2(std::complex(0.0, 1.0) * k * vg::fft::rfft2(x)) + x;
    CHECK(dispatches_for(slope) == (on_gl() ? 4 : 7));
}

TEST_CASE("a split-step loop keeps a wave's norm, as iterate and as a plain for") {
    using namespace std::complex_literals;
    const Array x = vg::linspace(-10, 10, 256);
    const Array kick = evaluated(exp(-0.01i * x * x));
    const Array drift = evaluated(exp(-0.4i * square(vg::fft::fftfreq(256, 20.0 / 256))));
    const auto step = [&](const Array& psi) { return vg::fft::ifft(drift * vg::fft::fft(kick * psi)); };
    const Array start = evaluated(exp(-square(x - 2)).astype(vg::complex64));

    const Array looped = vg::iterate(50, step, start);
    CHECK(dispatches_for(looped) <= (on_roomy_gl() ? 2 : 7) * 50 + 2);
    Array plain = start;
    for (int k = 0; k < 50; ++k) plain = step(plain);
    CHECK(largest_gap(plain, looped) < 1e-5);
    CHECK(norm(looped).item<double>() == near(norm(start).item<double>(), 1e-4));
    CHECK(largest_gap(looped, start) > 0.5);
}

TEST_CASE("a transform follows a slice that moves") {
    const Array signal = random_array({40, 32});
    Array spectra = vg::zeros({40, 17}, vg::complex64);
    for (int i = 0; i < 40; ++i) spectra(i) = vg::fft::rfft(signal(i));
    const auto one_row = [&](const Array& i, Array out) {
        out(i) = vg::fft::rfft(signal(i));
        return out;
    };
    CHECK(largest_gap(spectra, vg::fft::rfft(signal)) < 1e-5);
    CHECK(largest_gap(vg::iterate_indexed(40, one_row, zeros_like(spectra)), spectra) < 1e-5);
}

TEST_CASE("a singular matrix throws at the next read of anything that needs it, in loops too") {
    const Array flat = vg::ones({5, 5});
    const Array x = linalg::solve(flat, vg::ones({5}));
    CHECK_THROWS_WITH_AS(sum(x * 0).item<float>(), "linalg: the matrix is singular", vg::Error);
    CHECK_THROWS_WITH_AS(values_of(x), "linalg: the matrix is singular", vg::Error);
    const auto step = [&](const Array& t, const Array& b) {
        return linalg::solve(flat + (t != 2) * vg::eye(5), b);
    };
    CHECK(vg::iterate_indexed(2, step, vg::ones({5}))(0).item<double>() == near(1.0 / 36, 1e-5));
    CHECK_THROWS_WITH_AS(values_of(vg::iterate_indexed(4, step, vg::ones({5}))),
                         "linalg: the matrix is singular", vg::Error);
    CHECK_THROWS_WITH_AS(values_of(linalg::cholesky(-flat)), "cholesky: the matrix is not positive definite",
                         vg::Error);
    CHECK(linalg::det(flat).item<double>() == 0);
}

TEST_CASE("a GPU solves, and leaves only the other factorisations to the CPU") {
    if (delegated()) return;
    const Array a = random_array({40, 40}) + 20 * vg::eye(40);
    vg::eval(linalg::inv(a), linalg::det(a), linalg::cholesky(matmul(a, transpose(a))),
             linalg::solve_tridiagonal(1, 4, 1, a));
    CHECK_FALSE(report_mentions("fell back"));
    const Array values = linalg::eigvalsh(a);
    CHECK(sum(values).item<double>() == near(trace(a).item<double>(), 1e-5));
    CHECK(values.device() == a.device());
    CHECK(report_mentions("eigh runs only there, through LAPACK") == on_gl());
}

TEST_CASE("very many small systems take a few kernels") {
    const Array a = evaluated(random_array({5000, 3, 3}) + 9 * vg::eye(3));
    const Array b = random_array({5000, 3, 1}, 1);
    const Array x = linalg::solve(a, b);
    CHECK(dispatches_for(x) <= (on_gl() && !on_roomy_gl() ? 16 : 5));
    CHECK(largest_gap(matmul(a, x), b) < 1e-5);
}

TEST_CASE("tridiagonal systems are sweeps") {
    const Array b = random_array({200, 64});
    const Array x = linalg::solve_tridiagonal(-1, 3, -1, b, 0);
    const std::int64_t dispatches = dispatches_for(x);
    if (!on_gl() || on_roomy_gl()) CHECK(dispatches <= 20);
    const Array padded = pad(x, {{1, 1}, {0, 0}});
    CHECK(largest_gap(3 * x - padded(slice(2, {})) - padded(slice(-2)), b) < 1e-5);
}

TEST_CASE("one long tridiagonal system needs no dominant diagonal" * slow) {
    constexpr int n = 5002;
    const Array diagonal = where(vg::arange(n) % 2 == 0, 0, 0.01 * random_array({n}));
    const Array b = random_array({n}, 1);
    const Array x = linalg::solve_tridiagonal(1, diagonal, 1, b);
    const Array padded = pad(x, 1);
    CHECK(largest_gap(padded(slice(-2)) + diagonal * x + padded(slice(2, {})), b) <
          1e-5 * max(abs(x)).item<double>());
}

TEST_CASE("a sparse product is one kernel for even rows, and three for any") {
    const Array x = random_array({3000});
    const sparse::Matrix even = stiffness_of_line(3000);
    vg::eval(matmul(even, x));
    CHECK(dispatches_for(2 * matmul(even, x) + x) == 1);

    const Array i = vg::arange(3000);
    const sparse::Matrix arrow = sparse::from_coo(vg::stack({i, 0 * i}), i, 1, {3000, 3000});
    CHECK(arrow.nnz() == 5999);
    vg::eval(matmul(arrow, x));
    const Array y = matmul(arrow, x);
    CHECK(dispatches_for(y) == (on_gl() && !on_roomy_gl() ? 4 : 3));
    CHECK(y(0).item<double>() == near((sum(x) + x(0)).item<double>(), 1e-4));
    CHECK(array_equal(y(slice(1, {})), x(slice(1, {}))));
}

TEST_CASE("compressed rows go in and come out") {
    const sparse::Matrix a =
        sparse::from_csr(vg::array({0, 3, 3, 4}), vg::array({2, 0, 2, 1}), vg::array({1, 2, 3, 4}), {3, 3});
    CHECK(values_of(a.indptr()) == Values{0, 2, 2, 3});
    CHECK(values_of(a.indices()) == Values{0, 2, 1});
    CHECK(values_of(a.data()) == Values{2, 4, 4});
    CHECK_THROWS_WITH(sparse::from_csr(vg::array({0, 2, 1}), vg::array({0}), 1, {2, 2}),
                      "from_csr: indptr must ascend from 0 to 1, the number of entries");
    CHECK_THROWS_WITH(sparse::from_coo(vg::array({0}), vg::array({-1}), 1, {2, 2}),
                      "from_coo: one of the columns is -1, but the matrix has 2 of them");
    CHECK_THROWS_WITH(matmul(a, vg::ones({2})),
                      "matmul: cannot multiply (3, 3) by (2,): the inner sizes 3 and 2 differ");
}

TEST_CASE("Krylov solvers say whether they converged") {
    const sparse::Matrix a = stiffness_of_line(300);
    const Array b = random_array({300});
    const sparse::LinearOperator product = [&](const Array& v) { return matmul(a, v); };
    for (const auto& [x, info] :
         {cg(a, b), bicgstab(a, b, {.x0 = b}), sparse::cg(product, b, {.preconditioner = jacobi(a)})}) {
        CHECK(info.item<int>() == 0);
        CHECK(norm(matmul(a, x) - b).item<double>() < 2e-5 * norm(b).item<double>());
    }
    CHECK(cg(a, b, {.maxiter = 3}).info.item<int>() == 3);
    CHECK(cg(a, b * not_a_number).info.item<int>() != 0);
    CHECK(difference(cg(a, 0 * b).x, 0).empty());
    CHECK(largest_gap(cg(a, 1e-25 * b).x * 1e25, cg(a, b).x) < 1e-4);
}

TEST_CASE("the Jacobi preconditioner evens out the scales of the rows") {
    const Array scales = vg::logspace(0, 3, 200);
    const sparse::Matrix a = sparse::from_dense(outer(scales, scales) * stiffness_of_line(200).toarray());
    CHECK(cg(a, scales, {.maxiter = 30}).info.item<int>() == 0);
    CHECK(
        cg(a, scales, {.maxiter = 30, .preconditioner = [](const Array& v) { return v; }}).info.item<int>() ==
        30);
}

TEST_CASE("an implicit step assembles and solves inside a loop") {
    const Array i = vg::arange(50);
    const auto decay = [&](const Array& u) {
        return cg(sparse::from_coo(i, i, 1 + u, {50, 50}), u, {.maxiter = 3}).x;
    };
    CHECK(difference(vg::iterate(9, decay, vg::ones({50})), 0.1, {1e-5}).empty());
    CHECK_THROWS_WITH(vg::iterate(
                          2, [&](const Array& u) { return cg(stiffness_of_line(50), u).x; }, vg::ones({50})),
                      "cg: in a body of iterate or compile it cannot wait for convergence: set maxiter");
}
