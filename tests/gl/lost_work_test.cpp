// A driver that skips a dispatch and reports nothing, as the Raspberry Pi's does.

#include <doctest/doctest.h>

#include <fmt/format.h>
#include "codegen/glsl/printer.hpp"
#include "rig.hpp"

namespace vgpu::gl {
namespace {

struct Counted : Rig {
    void count_up() const {
        run({.program = program, .groups = 3, .input_count = 1, .buffers = {from, to}, .is_counted = true});
    }

    GLuint program = compile(shader_of(
        fmt::format("void {}() {{ to[gl_GlobalInvocationID.x] = from[gl_GlobalInvocationID.x] + 1u; }}{}",
                    codegen::glsl::counted_main, codegen::glsl::counting_main)));
    GLuint from = buffer_of(Words(192, 4)), to = buffer_of(Words(192, 0));
};

TEST_CASE_FIXTURE(Counted, "work that did not run is an error, then and later") {
    count_up();
    count_up();
    CHECK((read(to, 192) == Words(192, 5)));
    worker->call([](Engine& engine) { engine.driver().gl.DispatchCompute = [](auto...) {}; });
    count_up();
    const doctest::Contains cause("some of its work did not run");
    SUBCASE("at a read") { CHECK_THROWS_WITH_AS(read(to, 192), cause, Error); }
    SUBCASE("at a wait") {
        CHECK_THROWS_WITH_AS(worker->call([](Engine& engine) { engine.finish(); }), cause, Error);
    }
    CHECK_THROWS_WITH_AS(read(from, 192), cause, Error);
}

}  // namespace
}  // namespace vgpu::gl
