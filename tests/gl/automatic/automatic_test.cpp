// What `auto` picks, where a software driver poses as a GPU.

#include <fstream>
#include <regex>

#include "faults/rigged_device.hpp"
#include "frontend/devices/contest.hpp"
#include "frontend/devices/device_list.hpp"

namespace {

const std::string pi = "force_gl_renderer=V3D 4.2";
const std::string tiger_lake = "force_gl_renderer=Mesa Intel(R) Xe Graphics (TGL GT2)";

}  // namespace

TEST_CASE("without a measurement, a Raspberry Pi's CPU wins, but its GPU still runs GLSL") {
    if (!in_child()) return rerun_in_child({pi, "VGPU_TUNE=off"});
    CHECK(vg::default_device() == "cpu");
    CHECK(report_mentions("\"Raspberry Pi\" is taken to be slower"));

    const vg::CustomKernel twice({.name = "twice",
                                  .inputs = {{"x", vg::float32}},
                                  .outputs = {{"y", vg::float32}},
                                  .glsl = "void main() { int i = int(gl_GlobalInvocationID.x);"
                                          "if (i < invocations) y[i] = 2.0 * x[i]; }"});
    const auto step = [&](const Array& x) {
        return twice({.invocations = 3, .inputs = {x + 1}, .outputs = {vg::zeros({3})}})[0];
    };
    const Array once = evaluated(step(stored({1, 2, 3})));
    CHECK(once.device() == "cpu");
    CHECK(vg::explain(once).starts_with("On gl:"));
    CHECK(difference(vg::iterate(2, step, once), {22, 30, 38}) == "");
    CHECK(report_mentions("evaluations on gl, for kernels without a cpu function: 2"));
    CHECK(difference(once + 1, {5, 7, 9}) == "");
}

TEST_CASE("without a cache, Intel's GPU wins, and leaves the float64 that it emulates to the CPU") {
    if (!in_child()) return rerun_in_child({tiger_lake, "VGPU_TUNE=on", "VGPU_CACHE_DIR=/dev/null/none"});
    CHECK(vg::default_device() == "gl");
    CHECK(vg::frontend::why_picked().ends_with("there is no cache to keep a measurement in"));
    CHECK(difference(stored({1}, vg::float64) + 0x1p-40, 1 + 0x1p-40) == "");
    CHECK(report_mentions("fell back to the cpu, since the device only emulates float64: 1"));
}

TEST_CASE("a measurement decides, leaves no trace, and is remembered") {
    if (!in_child()) {
        const vg::test::ScratchFolder folder;
        for (int run = 0; run < 2; ++run) rerun_in_child({tiger_lake, "VGPU_TUNE=on", cache_in(folder)});
        std::ifstream reasons(folder / "reasons");
        std::string first;
        std::string second;
        REQUIRE(std::getline(std::getline(reasons, first), second));
        CHECK(first == second);
        return;
    }
    const bool took_gpu = vg::default_device() == "gl";
    const std::string reason = vg::frontend::why_picked();
    std::ofstream(environment("VGPU_CACHE_DIR") + "/reasons", std::ios::app) << reason << '\n';
    std::smatch rates;
    REQUIRE(std::regex_match(reason, rates,
                             std::regex("the GPU .* at (.*) GB/s and (.*) GFLOP/s, .* at (.*) and (.*)")));
    CHECK(took_gpu ==
          (std::stod(rates[1]) * std::stod(rates[2]) > std::stod(rates[3]) * std::stod(rates[4])));

    const vg::Stats totals = vg::stats();
    CHECK(totals.dispatches + totals.compiles + totals.disk_hits + totals.peak_bytes == 0);
    CHECK_FALSE(std::regex_search(vg::report(), std::regex("evaluations: [^0]")));
}

TEST_CASE("a GPU that runs nothing does not win") {
    if (!in_child()) {
        const vg::test::ScratchFolder folder;
        return rerun_in_child({"VGPU_TUNE=on", cache_in(folder)});
    }
    Rigging rigging{.skips_dispatches = true};
    const auto open = [&] { return std::make_unique<RiggedBackend>(rigging, vg::cpu::Options{}); };
    CHECK_THROWS_WITH(vg::frontend::weigh_against_cpu(*open(), open),
                      "rigged failed a trial: it got a sum wrong");
}
