#include <algorithm>

#include "support.hpp"

TEST_SUITE_BEGIN("devices");

namespace {

std::string other_device() { return vg::default_device() == "cpu" ? "gl" : "cpu"; }

}  // namespace

TEST_CASE("the list has the CPU and the default device") {
    const std::vector<std::string> names = vg::devices();
    CHECK(std::ranges::count(names, "cpu") == 1);
    CHECK(std::ranges::count(names, vg::default_device()) == 1);
}

TEST_CASE("an array moves only when it is told to") {
    const Array here = vg::arange(3) + 1;
    const Array there = here.to(other_device());
    CHECK(here.device() == vg::default_device());
    CHECK((there * 2).device() == other_device());
    CHECK(vg::zeros_like(there).device() == other_device());
    CHECK(values(here + (there * 2).to(here.device())) == Values{3, 6, 9});

    const Array first = here * 5;
    const Array second = there * 7;
    vg::eval(first, second, here);
    vg::synchronize();
    const auto before = vg::stats().dispatches;
    CHECK(values(first) == Values{5, 10, 15});
    CHECK(values(second) == Values{7, 14, 21});
    CHECK(vg::stats().dispatches == before);
}

TEST_CASE("operands on different devices throw") {
    Array here = vg::arange(3);
    const Array there = here.to(other_device());
    const std::string cause = ": the operands are on different devices, " + here.device() + " and " +
                              there.device() + ": move one, as in a.to(\"" + there.device() + "\")";
    CHECK_ERROR(here + there, "add" + cause);
    CHECK_ERROR(here(there), "index" + cause);
    CHECK_ERROR(here(vg::ellipsis) = there, "assignment" + cause);
    CHECK_ERROR(vg::concatenate({here, there}), "concatenate" + cause);
    CHECK_ERROR(vg::matmul(here, there), "matmul" + cause);
}

TEST_CASE("the default device takes new arrays") {
    const std::string first = vg::default_device();
    const std::string second = other_device();
    const Array old = vg::ones({2});
    vg::set_default_device(second);
    const Array fresh = vg::ones({2});
    const Array derived = vg::pad(vg::clip(old, 0, 5), 1) + 1;
    vg::set_default_device(first);
    CHECK(fresh.device() == second);
    CHECK(derived.device() == first);
}

TEST_CASE("a device that cannot be had is an error, and changes nothing") {
    const std::string before = vg::default_device();
    CHECK_ERROR(vg::set_default_device("cuda"),
                "set_default_device: there is no device \"cuda\": use auto, cpu, gl, gles or gl:N");
    CHECK_THROWS_AS(vg::set_default_device("gl:-1"), vg::Error);
    CHECK_THROWS_WITH_AS(vg::set_default_device("gl:99"), doctest::Contains("gl:99"), vg::Error);
    CHECK(vg::default_device() == before);
}

TEST_CASE("auto never picks a software driver") {
    const std::string picked = vg::zeros({}).to("auto").device();
    const bool is_software = vg::report().find("llvmpipe") != std::string::npos;
    CHECK((picked == "cpu" || (picked == "gl" && !is_software)));
}

TEST_CASE("inspection evaluates nothing") {
    const Array a = vg::sqrt(vg::array({1.F, 4.F}) + 1);
    const auto before = vg::stats().dispatches;
    const std::string shader = vg::glsl(a);
    CHECK(shader.find("#version") != std::string::npos);
    CHECK(vg::c_source(a).find("sqrt") != std::string::npos);
    CHECK(vg::explain(a).find("sqrt") != std::string::npos);
    CHECK(vg::graphviz(a).find("sqrt") != std::string::npos);
    CHECK(vg::report().find(vg::default_device()) != std::string::npos);
    CHECK(vg::stats().dispatches == before);

    vg::eval(a);
    CHECK(vg::stats().dispatches == before + 1);
    CHECK(vg::glsl(a) == shader);
}

TEST_CASE("graphviz draws a cluster for each kernel and loop") {
    const auto count = [](const std::string& text, const std::string& word) {
        int found = 0;
        for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++found;
        return found;
    };
    const Array a = vg::array(std::vector<float>(294'912, 1), {128, 48, 48});
    const std::string product = vg::graphviz(vg::matmul(vg::exp(a), a));
    CHECK(product.starts_with("digraph"));
    CHECK(count(product, "subgraph cluster") == 2);
    CHECK(count(product, "shape=box") == 3);
    CHECK(count(product, " -> ") == 6);

    const std::string loop = vg::graphviz(vg::iterate(
        7, [](Array u) { return vg::matmul(u, u); }, a));
    CHECK(count(loop, "a loop of 7 steps") == 1);
    CHECK(count(loop, "{") == count(loop, "}"));
    CHECK(count(vg::graphviz(a), "subgraph") == 0);
}
