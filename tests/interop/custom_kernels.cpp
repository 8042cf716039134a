#include <algorithm>

#include "support.hpp"

namespace {

using Call = vg::CustomKernel::Call;

bool on_gpu() { return vg::default_device() != "cpu"; }

/// y += a * x, and counts the positive results.
vg::CustomKernel::Definition axpy_definition() {
    return {.name = "axpy",
            .inputs = {{"x"}},
            .outputs = {{"y"}, {"positives", vg::uint32}},
            .scalars = {{"a"}},
            .glsl = R"(
                shared uint found;
                void main() {
                    int i = int(gl_GlobalInvocationID.x);
                    if (gl_LocalInvocationIndex == 0u) found = 0u;
                    memoryBarrierShared();
                    barrier();
                    if (i < x_size && (y[i] += a * x[i]) > 0.0) atomicAdd(found, 1u);
                    memoryBarrierShared();
                    barrier();
                    if (gl_LocalInvocationIndex == 0u) atomicAdd(positives[0], found);
                })",
            .cpu = [](const Call& call) {
                const auto x = call.input<float>("x");
                const auto y = call.output<float>("y");
                for (std::size_t i = 0; i < x.size(); ++i) {
                    y[i] += call.scalar<float>("a") * x[i];
                    call.output<unsigned>("positives")[0] += y[i] > 0 ? 1 : 0;
                }
            }};
}

std::vector<Array> axpy(double a, const Array& x, const Array& y,
                        const Array& count = vg::zeros({}, vg::uint32)) {
    static const vg::CustomKernel kernel(axpy_definition());
    return kernel({.invocations = x.size(), .inputs = {x}, .outputs = {y, count}, .scalars = {a}});
}

vg::CustomKernel writing(const std::string& glsl, std::function<void(const Call&)> cpu = {},
                         int group_size = 64) {
    return vg::CustomKernel({.name = "mine",
                             .outputs = {{"result", vg::int32}},
                             .group_size = group_size,
                             .glsl = glsl,
                             .cpu = std::move(cpu)});
}

Array run(const vg::CustomKernel& kernel, std::int64_t invocations, int size) {
    return kernel({.invocations = invocations, .outputs = {vg::zeros({size}, vg::int32)}})[0];
}

TEST_CASE("a custom kernel is a lazy node among the others") {
    const Array x = vg::arange(1000.f) - 300, y = vg::ones({1000});
    const auto before = vg::stats().dispatches;
    const auto results = axpy(2, x, y);
    CHECK(mentions(vg::explain(results[0]), "axpy"));
    CHECK(mentions(vg::graphviz(results[0]), "axpy"));
    CHECK(mentions(vg::glsl(results[0]), "shared uint found;"));
    CHECK(vg::stats().dispatches == before);
    CHECK(vg::sum(results[0] - 1).item<double>() == 399'000);
    const auto after = vg::stats().dispatches;
    CHECK(results[1].item<int>() == 700);
    CHECK(vg::stats().dispatches == after);
    CHECK(vg::sum(y).item<double>() == 1000);
}

TEST_CASE("one array may be an input and an output, or empty") {
    const Array x = vg::array({1.f, -2.f, 3.f});
    CHECK(values(axpy(2, x, x)[0]) == Values{3, -6, 9});
    CHECK(values(x) == Values{1, -2, 3});
    CHECK(values(axpy(1, vg::flip(x, 0), x)[0]) == Values{4, -4, 4});
    CHECK(axpy(1, vg::zeros({0}), x)[1].item<int>() == 0);
    const auto size =
        writing("void main() { }", [](const Call& call) { CHECK(call.output<int>("result").empty()); });
    CHECK(run(size, 1, 0).to_vector<int>().empty());
}

TEST_CASE("new scalars, new sizes and an equal definition compile nothing") {
    const auto use = [](int size) {
        const vg::CustomKernel kernel(axpy_definition());
        const Array x = vg::array(std::vector<float>(size, 1));
        const auto results =
            kernel({size, {x}, {vg::array(std::vector<float>(size)), vg::array(0U)}, {size}});
        CHECK(results[0].to_vector<int>() == std::vector(size, size));
    };
    use(5);
    const auto before = vg::stats();
    for (int size = 60; size < 70; ++size) use(size);
    CHECK(vg::stats().compiles == before.compiles);
    CHECK(vg::stats().disk_hits == before.disk_hits);
}

TEST_CASE("kernels that differ only in their code are told apart") {
    const auto constant = [](int value) {
        return run(writing("void main() { result[0] = " + std::to_string(value) + "; }",
                           [=](const Call& call) { call.output<int>("result")[0] = value; }),
                   1, 1);
    };
    for (const int value : {1, 2}) CHECK(constant(value).item<int>() == value);
    CHECK((constant(1) + constant(2)).item<int>() == 3);
}

TEST_CASE("a custom kernel runs in iterate and in a plain loop") {
    const Array x = vg::array({1.f, -1.f}), none = vg::zeros({}, vg::uint32);
    const auto step = [&](Array y, Array count) {
        const auto results = axpy(3, x, y, count);
        return std::tuple{results[0], results[1]};
    };
    const auto [last, total] = vg::iterate(50, step, vg::zeros({2}), none);
    CHECK(values(last) == Values{150, -150});
    CHECK(total.item<int>() == 50);

    Array y = vg::zeros({2}), count = none;
    for (int k = 1; k <= 3000; ++k) {
        const auto results = axpy(k, x, y, count);
        y = results[0];
        count = results[1];
    }
    CHECK(values(y) == Values{4'501'500, -4'501'500});
    CHECK(count.item<int>() == 3000);
}

TEST_CASE("a launch with more groups than one dispatch allows looks like one") {
    const auto kernel = writing(
        "void main() { result[gl_GlobalInvocationID.x] = int(gl_NumWorkGroups.x - gl_WorkGroupID.x); }",
        [](const Call& call) {
            std::ranges::generate(call.output<int>("result"),
                                  [n = call.invocations()]() mutable { return n--; });
        },
        1);
    CHECK(vg::all(run(kernel, 70'000, 70'000) == 70'000 - vg::arange(70'000)));
}

TEST_CASE("a compile error shows the user's own line") {
    if (!on_gpu()) {
        CHECK_ERROR(run(writing("void main() {}"), 1, 1),
                    "mine: the arrays are on the CPU, but the kernel has no cpu function");
        return;
    }
    const Array broken = run(
        writing("#extension GL_ARB_gpu_shader5 : enable\nvoid main() {\n    result[0] = misspelt;\n}"), 1, 1);
    const std::string error = error_of([&] { vg::eval(broken); });
    CHECK(mentions(error, "mine: the kernel does not compile:\n"));
    CHECK(mentions(error, "line 3: "));
    CHECK(mentions(error, "\n    result[0] = misspelt;"));
    CHECK(run(writing("void main() { result[0] = invocations; }"), 7, 1).item<int>() == 7);
}

TEST_CASE("a kernel that the GPU cannot run goes to its CPU function, or says why it cannot") {
    const auto cpu = [](const Call& call) { call.output<int>("result")[0] = 5; };
    CHECK(run(writing("void main() {}", cpu, 1 << 20), 1, 1).item<int>() == 5);
    if (on_gpu())
        CHECK(mentions(
            error_of([] { vg::eval(run(writing("void main() {}", {}, 1 << 20), 1, 1)); }),
            "no cpu function, but must run on the CPU, since the kernel mine has groups of 1048576"));
}

TEST_CASE("a CPU function that throws, or calls vgpu, spoils nothing") {
    int calls = 0;
    const auto kernel = writing("void main() {}", [&](const Call& call) {
        call.output<int>("result")[0] += 1;
        if (++calls == 1) call.output<float>("result");
        if (calls == 2) call.input<int>("result");
        if (calls == 3) vg::eval(vg::array(1).to("cpu"));
    });
    const Array result = kernel({.invocations = 1, .outputs = {vg::array({10}).to("cpu") * 2}})[0];
    CHECK_ERROR(vg::eval(result), "mine: result is int32, not float32");
    CHECK_ERROR(vg::eval(result), "mine: there is no input result");
    CHECK_ERROR(vg::eval(result),
                "the cpu function of a custom kernel cannot upload, evaluate or read arrays");
    CHECK(result.item<int>() == 21);
}

TEST_CASE("mistakes in a definition or a call are refused") {
    const auto define = [](const vg::CustomKernel::Parameter& input) {
        return vg::CustomKernel({.inputs = {input}, .outputs = {{"y"}}, .glsl = "void main() {}"});
    };
    CHECK_ERROR(define({"a b"}), "kernel: \"a b\" is not a name: use letters, digits and underscores");
    CHECK_ERROR(define({"x_"}),
                "kernel: the name x_ would give one with two underscores in a row, which GLSL reserves");
    CHECK_ERROR(define({"y_size"}), "kernel: the name y_size is taken");
    CHECK_ERROR(define({"x", vg::int8}),
                "kernel: x is int8, but GLSL has only float32, int32, uint32 and float64");

    const Array x = vg::ones({2}), count = vg::zeros({}, vg::uint32);
    const vg::CustomKernel kernel(axpy_definition());
    CHECK_ERROR(axpy(1, vg::arange(2), x), "axpy: x must be float32, but is int32: use astype");
    CHECK_ERROR(kernel({2, {x}, {x, count}}), "axpy: the number of scalars must be 1, but is 0");
    CHECK(mentions(error_of([&] {
                       return kernel({.inputs = {x}, .outputs = {x, count}, .scalars = {1}});
                   }),
                   "set invocations"));
    CHECK_ERROR(
        vg::value_and_grad([&](const std::vector<Array>& p) { return vg::sum(axpy(1, p[0], x)[0]); }, {x}),
        "axpy: a custom kernel has no gradient: pass x through stop_gradient");
}

}  // namespace
