#include <future>

#include "application.hpp"

namespace {

using namespace std::chrono_literals;

/// Stops the thread that passes it until it is opened. The time limits only keep a failure from hanging.
struct Gate {
    void pass() {
        reached.set_value();
        CHECK(opened.get_future().wait_for(60s) == std::future_status::ready);
    }

    /// Calls `other` while `blocked` stands at the gate.
    void hold(const std::function<void()>& blocked, const std::function<void()>& other) {
        auto work = std::async(std::launch::async, blocked);
        CHECK(reached.get_future().wait_for(60s) == std::future_status::ready);
        other();
        opened.set_value();
        work.get();
    }

    std::promise<void> reached, opened;
};

double triangle_on(const std::string& device, int count) {
    std::vector<int> ones(count, 1);
    return vg::sum(vg::cumsum(vg::borrow(ones).array().to(device), 0)).item<double>();
}

/// An adopted context whose driver the test can disturb.
struct Disturbed : Application {
    static vg::GlContext::Function load(const char* name) {
        if (name == std::string("glDispatchCompute"))
            return reinterpret_cast<vg::GlContext::Function>(dispatch);
        return Application::load(name);
    }
    static void dispatch(GLuint x, GLuint y, GLuint z) {
        if (before_dispatch) std::exchange(before_dispatch, {})();
        latest->gl.DispatchCompute(x, y, z);
    }

    static inline std::function<void()> before_dispatch;
    vg::GlContext context{load};
};

TEST_SUITE_BEGIN("devices");

TEST_CASE("a GPU computes while the CPU is in the middle of a kernel") {
    const Array on_gpu = vg::arange(100).to("gl");
    Gate gate;
    const vg::CustomKernel waiting(
        {.outputs = {{"y"}}, .glsl = "void main() {}", .cpu = [&](const auto& /*call*/) { gate.pass(); }});
    gate.hold([&] { vg::eval(waiting({.invocations = 1, .outputs = {vg::zeros({1}).to("cpu")}})); },
              [&] { CHECK(vg::sum(on_gpu).item<int>() == 4950); });
}

TEST_CASE("the CPU and two contexts compute while a third is in the middle of a dispatch") {
    Gate gate;
    const auto blocked = [&] {
        const Disturbed application;
        Disturbed::before_dispatch = [&] { gate.pass(); };
        CHECK(triangle_on(application.context.device(), 10) == 55);
    };
    gate.hold(blocked, [] {
        std::vector<std::future<double>> results;
        for (const char* device : {"cpu", "gl", "gles"})
            results.push_back(std::async(std::launch::async, triangle_on, device, 1000));
        for (auto& result : results) CHECK(result.get() == 500'500);
    });
}

TEST_CASE_FIXTURE(Disturbed, "a failed device gives errors, and the others go on") {
    const Array a = vg::ones({100}).to(context.device());
    before_dispatch = [&] { gl.UseProgram(0); };  // The driver then refuses the dispatch.
    const Array spoiled = a + 1;
    const std::vector<std::function<void()>> uses{[&] { values(spoiled); }, [&] { values(a); },
                                                  [&] { values(a.to("cpu")); },
                                                  [&] { vg::GlBuffer{spoiled}; }, vg::synchronize};
    for (const auto& use : uses) CHECK(mentions(error_of(use), "has failed: it reported GL error"));
    for (const char* device : {"cpu", "gl"}) CHECK(triangle_on(device, 10) == 55);
}

TEST_SUITE_END();

}  // namespace
