#include <doctest/doctest.h>

#include "backend_gl/gl_backend.hpp"

namespace vgpu::gl {
namespace {

TEST_CASE("a machine without GL has no adapters") { CHECK(adapters().empty()); }

TEST_CASE("asking it for a GPU gives an error that lists what was tried") {
    for (const char* part :
         {"no GPU offers OpenGL 4.3 or OpenGL ES 3.1", "surfaceless EGL: ", "GLFW window: "}) {
        CHECK_THROWS_WITH_AS(make_backend({}), doctest::Contains(part), Error);
    }
}

}  // namespace
}  // namespace vgpu::gl
