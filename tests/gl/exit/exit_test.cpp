// What this program shows is its exit status.

#include <doctest/doctest.h>

#include <cstdlib>

#include "gl/rig.hpp"

namespace vgpu::gl {
namespace {

/// Made before the driver is loaded, and so destroyed after the driver has taken itself apart.
struct Global {
    ~Global() {
        if (!rig) return;
        try {
            rig->read(buffer, 1);
            std::_Exit(EXIT_FAILURE);
        } catch (const Error&) {
            rig->worker->release(Command::Kind::delete_buffer, buffer);
        }
    }

    std::optional<Rig> rig;
    GLuint buffer = 0;
} global;

TEST_CASE("a program may exit with work in flight, and a global that reads later gets an error") {
    Rig& rig = global.rig.emplace();
    const GLuint program = rig.compile(add_shader());
    global.buffer = rig.buffer_of(Words(1 << 16, 1));
    rig.add(program, global.buffer, global.buffer, 1, 1 << 16);
    CHECK(rig.read(global.buffer, 1) == Words{2});
    for (int step = 0; step < 200; ++step) rig.add(program, global.buffer, global.buffer, 1, 1 << 16);
}

}  // namespace
}  // namespace vgpu::gl
