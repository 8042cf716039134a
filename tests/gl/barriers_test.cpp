// A software driver gives right answers without barriers, so these read the stream of calls instead.

#include <doctest/doctest.h>

#include <random>
#include <set>
#include <utility>

#include "rig.hpp"

namespace vgpu::gl {
namespace {

/// 'd' for a dispatch, 'c' for a copy, '|' for a storage barrier and '/' for a buffer-update barrier.
std::string calls;

struct Recorder : Rig {
    Recorder() {
        calls.clear();
        worker->call([](Engine& engine) {
            GladGLContext& gl = engine.driver().gl;
            gl.DispatchCompute = [](auto...) { calls += 'd'; };
            gl.CopyBufferSubData = [](auto...) { calls += 'c'; };
            gl.MemoryBarrier = [](GLbitfield bits) {
                if ((bits & GL_SHADER_STORAGE_BARRIER_BIT) != 0) calls += '|';
                if ((bits & GL_BUFFER_UPDATE_BARRIER_BIT) != 0) calls += '/';
            };
        });
    }

    void pass(GLuint from, GLuint to) const { add(program, from, to, 1); }

    std::string recorded() const {
        worker->call([](Engine& engine) { engine.finish(); });
        return std::exchange(calls, "");
    }

    GLuint program = compile(add_shader());
    GLuint a = buffer_of({0}), b = buffer_of({0}), c = buffer_of({0}), d = buffer_of({0});
};

TEST_CASE_FIXTURE(Recorder, "a barrier parts two dispatches if one writes what the other uses") {
    pass(a, b);
    SUBCASE("read after write") { pass(b, c); }
    SUBCASE("write after read") { pass(c, a); }
    SUBCASE("write after write") { pass(c, b); }
    CHECK(recorded() == "d|d");
}

TEST_CASE_FIXTURE(Recorder,
                  "dispatches that only share an input may overlap, until one needs their results") {
    pass(a, b);
    pass(a, c);
    pass(b, d);
    pass(c, a);
    CHECK(recorded() == "dd|dd");
}

TEST_CASE_FIXTURE(Recorder, "a submission ends before it holds more work than the watchdog allows") {
    worker->call([](Engine& engine) { engine.driver().gl.Flush = [] { calls += '.'; }; });
    const std::int64_t most = worker->info().limits.family.dispatch_work;
    worker->call([&](Engine& engine) {
        calls.clear();
        for (const std::int64_t work : {most / 2, most / 2, most / 2, most, most / 4, most / 4})
            engine.dispatch({.program = program,
                             .groups = 1,
                             .input_count = 2,
                             .buffers = {a, b},
                             .uniforms = {1},
                             .work = work});
        CHECK(calls == "dd.d.d.dd");
    });
}

TEST_CASE_FIXTURE(Recorder, "a copy waits for dispatches, and its barrier does not stand in for theirs") {
    pass(a, b);
    read(b, 1);
    read(b, 1);
    pass(b, c);
    worker->call([&](Engine& engine) { engine.upload(b, std::vector<std::byte>(4)); });
    CHECK(recorded() == "d/cc|d/c");
}

TEST_CASE_FIXTURE(Recorder, "a long random stream has no hazard") {
    std::vector<GLuint> buffers(200);
    for (GLuint& buffer : buffers) buffer = buffer_of({0});
    recorded();
    std::minstd_rand random(
        1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the stream must be the same each time.
    // Since the last barrier of each kind.
    std::set<GLuint> inputs;
    std::set<GLuint> outputs;
    std::set<GLuint> unready_to_copy;
    int hazards = 0;
    int barriers = 0;
    constexpr int commands = 2000;
    for (int k = 0; k < commands; ++k) {
        const GLuint from = buffers[random() % buffers.size()];
        const GLuint to = buffers[random() % buffers.size()];
        random() % 16 == 0 ? static_cast<void>(read(from, 1)) : pass(from, to);
        for (const char call : recorded()) {
            if (call == '|') {
                inputs.clear();
                outputs.clear();
                ++barriers;
            } else if (call == '/') {
                unready_to_copy.clear();
            } else if (call == 'c') {
                hazards += int{unready_to_copy.contains(from)};
            } else {
                hazards += int{outputs.contains(from) || outputs.contains(to) || inputs.contains(to)};
                inputs.insert(from);
                outputs.insert(to);
                unready_to_copy.insert(to);
            }
        }
    }
    CHECK(hazards == 0);
    CHECK((barriers > 0 && barriers < commands / 4));
}

}  // namespace
}  // namespace vgpu::gl
