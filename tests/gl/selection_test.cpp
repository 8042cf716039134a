#include <doctest/doctest.h>

#include <algorithm>

#include "rig.hpp"

namespace vgpu::gl {
namespace {

bool serves(const Adapter& adapter) { return tested_api() == Api::es ? adapter.es : adapter.desktop; }

TEST_CASE("each adapter can be asked for by its number") {
    const std::vector<Adapter> all = adapters();
    REQUIRE(std::ranges::any_of(all, serves));
    for (int k = 0; k < std::ssize(all); ++k) {
        if (serves(all[k])) CHECK(Worker::start({tested_api(), k})->info().software == all[k].software);
    }
    CHECK_THROWS_WITH_AS(Worker::start({tested_api(), std::ssize(all)}), doctest::Contains("no GL adapter"),
                         Error);
}

TEST_CASE("a software driver is given only to those who allow it") {
    const Request hardware{.api = tested_api(), .allow_software = false};
    if (std::ranges::any_of(adapters(), [](const Adapter& each) { return serves(each) && !each.software; })) {
        CHECK_FALSE(Worker::start(hardware)->info().software);
    } else {
        CHECK_THROWS_WITH_AS(Worker::start(hardware), doctest::Contains("software driver"), Error);
    }
}

TEST_CASE_FIXTURE(Rig, "a driver's limits are at least what its API guarantees") {
    const ir::Limits& limits = worker->info().limits;
    const ir::Limits least = ir::Limits::es31_minimum();
    CHECK(limits.gpu);
    CHECK(limits.has_float64 == (tested_api() == Api::desktop));
    CHECK(limits.buffers >= least.buffers);
    CHECK(limits.buffer_bytes >= 16 << 20);
    CHECK(limits.groups >= least.groups);
    CHECK(limits.invocations >= least.invocations);
    CHECK(limits.shared_bytes >= least.shared_bytes);
    CHECK(limits.family.dispatch_work >= least.family.dispatch_work);
}

TEST_CASE("integrated GPUs are known by their names") {
    for (const char* renderer :
         {"AMD Radeon Graphics (radeonsi, renoir, LLVM 15.0.6, DRM 3.49)", "AMD RENOIR (DRM 3.40.0)",
          "AMD Radeon 780M (radeonsi, gfx1103_r1, LLVM 17.0.6)", "Mesa Intel(R) Arc(tm) Graphics (MTL)",
          "Mesa Intel(R) Xe Graphics (TGL GT2)", "V3D 7.1"})
        CHECK_MESSAGE(ir::is_integrated(renderer), renderer);
    for (const char* renderer :
         {"AMD Radeon RX 6800 (radeonsi, navi21, LLVM 15.0.6)", "Mesa Intel(R) Arc(tm) A770 Graphics (DG2)",
          "Mesa Intel(R) Arc(tm) B580 Graphics (BMG G21)", "NVIDIA H100 80GB HBM3/PCIe/SSE2", "Mali-G610"})
        CHECK_MESSAGE(!ir::is_integrated(renderer), renderer);
}

}  // namespace
}  // namespace vgpu::gl
