#include <complex>
#include <numbers>

#include "support.hpp"

TEST_SUITE_BEGIN("complex");

namespace {

using namespace std::complex_literals;
using Complexes = std::vector<std::complex<double>>;

Complexes complexes(const Array& a) { return a.to_vector<std::complex<double>>(); }

}  // namespace

TEST_CASE("a std::complex is a weak scalar, and an element") {
    const Array x = vg::array({1.F, 2.F});
    CHECK((x * 1i).dtype() == vg::complex64);
    CHECK((x.astype(vg::float64) * 1if).dtype() == vg::complex128);
    CHECK((1i * vg::arange(2)).dtype() == vg::complex64);
    CHECK(vg::array({1i, 2i}).dtype() == vg::complex128);
    CHECK(vg::result_type(vg::complex64, vg::float64) == vg::complex128);
    CHECK(vg::itemsize(vg::complex64) == 8);
    CHECK(complexes(x + 1i) == Complexes{1. + 1i, 2. + 1i});
    CHECK(vg::sum(x * 1i).item<std::complex<float>>() == 3if);
    CHECK(x(1).item<std::complex<double>>() == 2.);
    CHECK(complexes(vg::array({1. + 2i}, vg::complex64).to("cpu")) == Complexes{1. + 2i});
    CHECK(static_cast<bool>(vg::array(1i)));
}

TEST_CASE("an imaginary part is never dropped unasked") {
    Array x = vg::zeros({2});
    const Array z = x + 1i;
    CHECK_ERROR(z.to_vector<float>(),
                "to_vector: the array is complex64, so ask for std::complex, or use real, imag or abs");
    CHECK_ERROR(x(0) = 1i, "assignment: does not take complex numbers: use real, imag or abs");
    CHECK_ERROR(x(slice()) = z, "assignment: does not take complex numbers: use real, imag or abs");
    CHECK_ERROR(x += z,
                "+=: cannot put a result of type complex64 into an array of type float32: use astype");
    CHECK_ERROR(vg::array({1i}, vg::float32), "array: (0+1j) does not fit in float32");
    CHECK_ERROR(vg::histogram(z), "histogram: does not take complex numbers: use real, imag or abs");
    CHECK(values(z.astype(vg::float32)) == Values{0, 0});
}

TEST_CASE("a product and its negative cancel") {
    vg::random::Generator rng(1);
    const Array x = rng.normal({40});
    const Array y = rng.normal({40});
    vg::eval(x, y);
    const Array z = make_complex(x, y);
    CHECK_FALSE(any(imag(z * conj(z))));
    CHECK_FALSE(any(imag((z - 1i) * conj(z - 1i))));
    CHECK_FALSE(any((x - y) * x + (y - x) * x));
    CHECK_FALSE(any(x * (x * y - y) + x * (y - x * y)));
    CHECK_FALSE(any(x * -y + y * x));
    CHECK(all(signbit(x * y) != signbit(x * -y)));
}

TEST_CASE("complex arrays print as in NumPy") {
    CHECK(to_string(vg::array({1. + 2i, -0.5 - 10.25i, 3. + 0i})) == "[ 1.  +2.j   -0.5-10.25j  3.  +0.j  ]");
    CHECK(to_string(vg::array({std::complex<float>(NAN, INFINITY), 1e-6if})) == "[nan   +infj  0.+1.e-06j]");
    CHECK(to_string(vg::array(1. - 2.5i)) == "(1-2.5j)");
    CHECK(to_string(vg::array(1e20if)) == "1e+20j");
}

TEST_CASE("host memory has the parts side by side") {
    const std::vector<std::complex<float>> own{1.F + 2if, 3.F + 4if};
    vg::Borrow borrowed = vg::borrow(own, {2, 1});
    const Array doubled = 2 * borrowed.array();
    borrowed.end();
    CHECK(doubled.shape() == Shape{2, 1});
    CHECK(vg::HostView<std::complex<float>>(doubled)[1] == 6.F + 8if);
    const Array written = vg::array_from<std::complex<float>>(
        {2}, [&](auto elements) { std::ranges::copy(own, elements.begin()); });
    CHECK(complexes(written) == Complexes{1. + 2i, 3. + 4i});
}

TEST_CASE("complex states go through loops and compiled functions") {
    const auto step = [](const Array& z, const Array& count) { return std::pair{z * 1i, count + 1}; };
    const Array start = vg::array({1.F + 2if, 3if});
    const Array zero = vg::zeros({});
    const Complexes turned = complexes(start * -1i);
    CHECK(complexes(std::get<0>(vg::iterate(103, step, start, zero))) == turned);
    CHECK(vg::iterate_until(
              9, 1, step, [](const Array& z, const Array& /*count*/) { return real(z(1)) > 0; }, start, zero)
              .steps == 3);

    const auto compiled = vg::compile(step);
    Array z = start;
    for (int k = 0; k < 3003; ++k) z = compiled(z, zero).first;
    CHECK(complexes(z) == turned);
    CHECK(complexes(compiled(real(start), zero).first) == Complexes{1i, 0});
    CHECK_ERROR(vg::iterate(2, step, real(start), zero),
                "iterate: the body changes state 0 from float32 (2,) to complex64 (2,): it must keep its "
                "shape and type");
}

TEST_CASE("a mask on complex numbers works in a body of iterate") {
    const auto step = [](Array z) {
        const Array inside = abs(z) < 3;
        z(inside) = conj(z(inside)) * 2 + abs(z(inside));
        return z;
    };
    CHECK(complexes(vg::iterate(4, step, vg::array({2if, 5if}))) == Complexes{2. - 4i, 5i});
}
