// The library's functions, with all their arguments in order. The package gives them NumPy's signatures and
// types.

#include "calls.hpp"
#include "vgpu/vgpu.hpp"

namespace vgpu::python {
namespace {

using A = const Array&;
using X = const Operand&;
using Arrays = std::vector<Array>;
using Integer = detail::AnyInteger;
using detail::KeepDims;
using detail::Over;
using detail::Scalar;
using Widths = std::vector<std::pair<std::int64_t, std::int64_t>>;

#define VGPU_BIND(name, ...) bind_call(module, #name, static_cast<Array (*)(__VA_ARGS__)>(name))
#define VGPU_BIND_ONLY(name) bind_call(module, #name, name)
#define VGPU_BIND_AS(name, ...) bind_call(module, #name, +__VA_ARGS__)

/// Some of NumPy's reductions let a scalar have the axis 0 or -1.
template <Array (*Reduce)(A, const Over&, KeepDims)>
Array lenient(A a, const Over& axes, KeepDims keep) {
    const bool is_excused = (axes.list == Shape{0} || axes.list == Shape{-1}) && a.ndim() == 0;
    return Reduce(a, is_excused ? Over(detail::all_axes()) : axes, keep);
}

// clang-format off
void bind_arrays(nb::module_& module) {
    VGPU_BIND_AS(astype, [](A a, DType type) { return a.astype(type); });
    VGPU_BIND_AS(full, [](const Shape& shape, X value, DType type) { return full(shape, value, type); });
    VGPU_BIND_AS(arange, [](Scalar start, Scalar stop, Scalar step, DType type) { return arange(start, stop, step, type); });
    VGPU_BIND(linspace, Scalar, Scalar, Integer, DType);
    VGPU_BIND(eye, Integer, Integer, Integer, DType);
    VGPU_BIND_ONLY(where);
    VGPU_BIND_ONLY(isclose);
    VGPU_BIND(round, X, Integer);
    VGPU_BIND(roll, A, const Shape&, const detail::Axes&);
    VGPU_BIND_AS(pad, [](A a, const Widths& widths, int mode) { return pad(a, widths, static_cast<Pad>(mode)); });
    VGPU_BIND_AS(pad_with, [](A a, const Widths& widths, X value) { return pad(a, widths, Pad::constant, value); });
    VGPU_BIND_AS(concatenate, [](const Arrays& arrays, Integer axis) { return concatenate(arrays, axis); });
    VGPU_BIND_AS(stack, [](const Arrays& arrays, Integer axis) { return stack(arrays, axis); });
    VGPU_BIND_ONLY(tile);
    VGPU_BIND(repeat, A, Integer, Integer);
    VGPU_BIND_AS(repeat_each, [](A a, A counts, Integer axis) { return repeat(a, counts, axis); });
    VGPU_BIND_ONLY(triu);
    VGPU_BIND_ONLY(tril);
    VGPU_BIND_ONLY(diag);
}

void bind_reductions(nb::module_& module) {
    for (const auto& [name, function] : std::initializer_list<std::pair<const char*, Array (*)(A, const Over&, KeepDims)>>{
             {"sum", lenient<sum>}, {"prod", lenient<prod>}, {"max", lenient<max>}, {"min", lenient<min>},
             {"argmax", lenient<argmax>}, {"argmin", lenient<argmin>}, {"any", lenient<any>}, {"all", lenient<all>},
             {"mean", mean}, {"median", median}, {"count_nonzero", count_nonzero},
             {"nanmean", nanmean}, {"nanmax", nanmax}, {"nanmin", nanmin}})
        bind_call(module, name, function);
    for (const auto& [name, function] : std::initializer_list<std::pair<const char*, Array (*)(A, Integer)>>{
             {"cumsum", cumsum}, {"cumprod", cumprod}, {"cummax", cummax}, {"cummin", cummin}, {"sort", sort}, {"argsort", argsort}})
        bind_call(module, name, function);
    VGPU_BIND_AS(var, [](A a, const Over& axes, Integer degrees, KeepDims keep) { return var(a, axes, ddof(degrees), keep); });
    VGPU_BIND_ONLY(norm);
    VGPU_BIND(average, A, A, const Over&, KeepDims);
    VGPU_BIND(quantile, A, X, const Over&, KeepDims);
    VGPU_BIND_AS(cov, [](A a, Integer degrees) { return cov(a, true, ddof(degrees)); });
    VGPU_BIND_AS(corrcoef, [](A a) { return corrcoef(a); });
    VGPU_BIND_ONLY(softmax);
    VGPU_BIND_ONLY(relu);
}

void bind_searches(nb::module_& module) {
    VGPU_BIND_ONLY(unique);
    VGPU_BIND_AS(unique_all, [](A a) { auto [values, firsts, inverse, counts] = unique_all(a); return Arrays{values, firsts, inverse, counts}; });
    VGPU_BIND_ONLY(isin);
    VGPU_BIND_AS(searchsorted, [](A sorted, X values, bool right) { return searchsorted(sorted, values, right ? Side::right : Side::left); });
    VGPU_BIND_ONLY(digitize);
    VGPU_BIND_ONLY(take_along_axis);
    VGPU_BIND_ONLY(nonzero);
    VGPU_BIND_ONLY(unravel_index);
    VGPU_BIND_ONLY(ravel_multi_index);
    VGPU_BIND(bincount, A, A, Integer);
    VGPU_BIND_AS(histogram, [](A a, A edges, A weights) { return histogram(a, edges, weights).first; });
    VGPU_BIND_AS(histogram2d, [](A x, A y, A x_edges, A y_edges, A weights) { return histogram2d(x, y, x_edges, y_edges, weights).counts; });
}

void bind_algebra(nb::module_& module) {
    for (const auto& [name, function] : std::initializer_list<std::pair<const char*, Array (*)(A, A)>>{
             {"matmul", matmul}, {"dot", dot}, {"inner", inner}, {"vdot", vdot}, {"kron", kron}, {"cross", cross}, {"solve", linalg::solve}})
        bind_call(module, name, function);
    VGPU_BIND(tensordot, A, A, const detail::Axes&, const detail::Axes&);
    VGPU_BIND_AS(einsum, [](const std::string& subscripts, const Arrays& operands) { return einsum(subscripts, operands); });
    VGPU_BIND_AS(convolve, [](A a, A b, int mode) { return convolve(a, b, static_cast<Convolve>(mode)); });
    VGPU_BIND(gradient, A, double, Integer);
    VGPU_BIND(trapezoid, A, double, Integer);
    VGPU_BIND_AS(trapezoid_over, [](A y, A x, Integer axis) { return trapezoid(y, x, axis); });
    VGPU_BIND_ONLY(interp);
    VGPU_BIND_ONLY(polyval);
    VGPU_BIND_ONLY(polyfit);

    using namespace linalg;
    for (const auto& [name, function] : std::initializer_list<std::pair<const char*, Array (*)(A)>>{
             {"inv", inv}, {"det", det}, {"cholesky", cholesky}, {"svdvals", svdvals}, {"eigvalsh", eigvalsh}, {"cond", cond}})
        bind_call(module, name, function);
    VGPU_BIND_ONLY(matrix_power);
    VGPU_BIND_AS(pinv, [](A a, const std::optional<Array>& rcond) { return pinv(a, rcond); });
    VGPU_BIND_AS(matrix_rank, [](A a, const std::optional<Array>& rcond) { return matrix_rank(a, rcond); });
    VGPU_BIND_AS(slogdet, [](A a) { auto [sign, size] = slogdet(a); return Arrays{sign, size}; });
    VGPU_BIND_AS(qr, [](A a, bool complete) { auto [q, r] = qr(a, complete ? QrMode::complete : QrMode::reduced); return Arrays{q, r}; });
    VGPU_BIND_AS(svd, [](A a, bool full) { auto [u, s, vh] = svd(a, full); return Arrays{u, s, vh}; });
    VGPU_BIND_AS(eigh, [](A a) { auto [values, vectors] = eigh(a); return Arrays{values, vectors}; });
    VGPU_BIND_AS(eig, [](A a) { auto [values, vectors] = eig(a); return Arrays{values, vectors}; });
    VGPU_BIND_AS(lstsq, [](A a, A b, std::optional<double> rcond) { auto [x, residuals, rank, s] = lstsq(a, b, rcond); return Arrays{x, residuals, rank, s}; });
}
// clang-format on

template <Array (*Transform)(A, const Shape&, const detail::Axes&, fft::Norm)>
Array transform_with(A a, const Shape& shape, const detail::Axes& axes, int norm) {
    return Transform(a, shape, axes, static_cast<fft::Norm>(norm));
}

void bind_transforms(nb::module_& module) {
    bind_call(module, "fftn", transform_with<fft::fftn>);
    bind_call(module, "ifftn", transform_with<fft::ifftn>);
    bind_call(module, "rfftn", transform_with<fft::rfftn>);
    bind_call(module, "irfftn", transform_with<fft::irfftn>);
    bind_call(module, "fftfreq", fft::fftfreq);
    bind_call(module, "rfftfreq", fft::rfftfreq);
}

/// Each call has a seed of its own, from the package.
template <class... Parameters>
struct Draws {
    template <Array (random::Generator::*Method)(Parameters...)>
    static Array of(std::uint64_t seed, Parameters... parameters) {
        return (random::Generator(seed).*Method)(parameters...);
    }
};

void bind_draws(nb::module_& module) {
    using random::Generator;
    using OfOne = Draws<X, const Shape&, DType>;
    using OfTwo = Draws<X, X, const Shape&, DType>;
#define VGPU_BIND_DRAW(name, ...) bind_call(module, "draw_" #name, __VA_ARGS__::of<&Generator::name>)
    // clang-format off
    VGPU_BIND_DRAW(uniform, OfTwo); VGPU_BIND_DRAW(normal, OfTwo); VGPU_BIND_DRAW(lognormal, OfTwo); VGPU_BIND_DRAW(laplace, OfTwo);
    VGPU_BIND_DRAW(logistic, OfTwo); VGPU_BIND_DRAW(gumbel, OfTwo); VGPU_BIND_DRAW(gamma, OfTwo); VGPU_BIND_DRAW(beta, OfTwo);
    VGPU_BIND_DRAW(exponential, OfOne); VGPU_BIND_DRAW(rayleigh, OfOne); VGPU_BIND_DRAW(weibull, OfOne);
    VGPU_BIND_DRAW(chisquare, OfOne); VGPU_BIND_DRAW(standard_t, OfOne);
    VGPU_BIND_DRAW(geometric, Draws<X, const Shape&>); VGPU_BIND_DRAW(poisson, Draws<X, const Shape&>);
    VGPU_BIND_DRAW(binomial, Draws<X, X, const Shape&>);
    VGPU_BIND_DRAW(integers, Draws<Scalar, Scalar, const Shape&, std::optional<DType>>);
    VGPU_BIND_DRAW(choice, Draws<Integer, const Shape&, bool, const std::optional<Array>&>);
    // clang-format on
#undef VGPU_BIND_DRAW
}

void bind_devices(nb::module_& module) {
    VGPU_BIND_AS(eval, [](const Arrays& arrays) { eval(arrays); });
    VGPU_BIND_ONLY(synchronize);
    VGPU_BIND_ONLY(devices);
    VGPU_BIND_ONLY(default_device);
    VGPU_BIND_AS(set_default_device, [](const std::string& name) { set_default_device(name); });
    VGPU_BIND_ONLY(set_fast_math);
    VGPU_BIND_AS(device_of, [](A a) { return a.device(); });
    VGPU_BIND_AS(to_device, [](A a, const std::string& device) { return a.to(device); });
    VGPU_BIND_AS(named, [](A a, const std::string& name) { named(a, name); });
    VGPU_BIND_ONLY(glsl);
    VGPU_BIND_ONLY(c_source);
    VGPU_BIND_ONLY(explain);
    VGPU_BIND_ONLY(graphviz);
    VGPU_BIND_ONLY(report);
    VGPU_BIND_ONLY(start_profile);
    VGPU_BIND_ONLY(stop_profile);
    VGPU_BIND_ONLY(profile_trace);
    VGPU_BIND_ONLY(stop_gradient);
    VGPU_BIND_AS(stats, [] {
        const Stats now = stats();
        return std::tuple{now.dispatches, now.compiles,     now.memory_hits,
                          now.disk_hits,  now.bytes_in_use, now.peak_bytes};
    });
}

#undef VGPU_BIND_AS
#undef VGPU_BIND_ONLY
#undef VGPU_BIND

}  // namespace

void bind_functions(nb::module_& module) {
    bind_arrays(module);
    bind_reductions(module);
    bind_searches(module);
    bind_algebra(module);
    bind_transforms(module);
    bind_draws(module);
    bind_devices(module);
}

}  // namespace vgpu::python
