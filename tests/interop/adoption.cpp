#include <future>

#include "application.hpp"

namespace {

using Floats = std::vector<float>;

/// Everything about buffers and programs that a context remembers.
std::vector<GLint64> state_of(const GladGLContext& gl) {
    std::vector<GLint64> state;
    for (const GLenum name : {GL_CURRENT_PROGRAM, GL_ARRAY_BUFFER_BINDING, GL_COPY_READ_BUFFER_BINDING,
                              GL_COPY_WRITE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_BINDING,
                              GL_UNIFORM_BUFFER_BINDING, GL_DISPATCH_INDIRECT_BUFFER_BINDING})
        gl.GetInteger64v(name, &state.emplace_back());
    for (GLuint binding = 0; binding < 8; ++binding) {
        for (const GLenum name : {GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
                                  GL_SHADER_STORAGE_BUFFER_SIZE})
            gl.GetInteger64i_v(name, binding, &state.emplace_back());
    }
    state.push_back(gl.GetError());
    return state;
}

TEST_CASE_FIXTURE(Application, "the application's state is left as it was found") {
    const GLuint buffer = buffer_of(Floats(256, 1));
    gl.BindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, buffer, 256, 64);
    gl.BindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, buffer);
    gl.BindBuffer(GL_SHADER_STORAGE_BUFFER, buffer_of({1}));
    gl.BindBuffer(GL_COPY_READ_BUFFER, buffer);
    const std::string source =
        std::string(driver->info().api == vg::gl::Api::es ? "#version 310 es" : "#version 430") +
        "\nlayout(local_size_x = 1) in; void main() {}";
    const char* text = source.c_str();
    gl.UseProgram(gl.CreateShaderProgramv(GL_COMPUTE_SHADER, 1, &text));
    const auto before = state_of(gl);
    REQUIRE(before[0] != 0);

    GLuint name = 0;
    {
        const vg::GlContext context(load);
        Array a = vg::arange(100.f).to(context.device());
        for (int round = 1; round <= 2; ++round) {
            a = a + context.borrow(buffer, {100}).array();
            CHECK(vg::sum(a).item<int>() == 4950 + 100 * round);
            CHECK(state_of(gl) == before);
        }
        name = vg::GlBuffer(a).name();
    }
    CHECK(state_of(gl) == before);
    CHECK(gl.IsBuffer(name) == GL_FALSE);
    CHECK(read(buffer, 256) == Floats(256, 1));
}

TEST_CASE_FIXTURE(Application,
                  "a borrowed buffer is read in place, never written, and copied for what outlives it") {
    const vg::GlContext context(load);
    for (const int count : {5, 8, 1024}) {
        const GLuint buffer = buffer_of(Floats(count, 1));
        const auto before = vg::stats().bytes_in_use;
        vg::Borrow borrowed = context.borrow(buffer, {count});
        CHECK(vg::stats().bytes_in_use == before);
        CHECK((borrowed.array() * 2).to_vector<float>() == Floats(count, 2));
        Array changed = borrowed.array();
        changed(0) = 5;
        CHECK(vg::sum(changed).item<int>() == count + 4);
        const Array pending = borrowed.array() * 3;
        borrowed.end();

        CHECK(read(buffer, count) == Floats(count, 1));
        gl.BindBuffer(GL_ARRAY_BUFFER, buffer);
        gl.BufferSubData(GL_ARRAY_BUFFER, 0, 8, Floats{0, 0}.data());
        gl.DeleteBuffers(1, &buffer);
        CHECK(pending.to_vector<float>() == Floats(count, 3));
    }
}

TEST_CASE_FIXTURE(Application, "an array's buffer stays as it is while the application holds it") {
    const vg::GlContext context(load);
    Array a = vg::array({1.f, 2.f, 3.f}).to(context.device()) * 2;
    const vg::GlBuffer buffer(a);
    CHECK(vg::GlBuffer(a).name() == buffer.name());
    CHECK(vg::sum(a.astype(vg::float64)).item<int>() == 12);  // On the CPU, if the GPU has no float64.
    for (int step = 0; step < 3; ++step) vg::eval(a += 1);
    CHECK(read(buffer.name(), 3) == Floats{2, 4, 6});
    CHECK(read(vg::GlBuffer(a).name(), 3) == Floats{5, 7, 9});
}

TEST_CASE_FIXTURE(Application, "what cannot be borrowed or handed over is refused") {
    const vg::GlContext context(load);
    const GLuint buffer = buffer_of({1, 2});
    CHECK_ERROR(context.borrow(999, {1}), "borrow: the context has no buffer 999");
    CHECK(mentions(error_of([&] { return context.borrow(buffer, {3}).array(); }), "needs 12 bytes"));
    gl.MapBufferRange(GL_ARRAY_BUFFER, 0, 4, GL_MAP_READ_BIT);
    CHECK(mentions(error_of([&] { return context.borrow(buffer, {2}).array(); }), "is mapped"));
    CHECK(mentions(error_of([] { return vg::GlBuffer(vg::ones({2})); }), "to(context.device())"));
    std::async(std::launch::async, [] {
        CHECK_ERROR(vg::GlContext(load), "GlContext: no GL context is current on this thread");
    }).get();
}

TEST_CASE_FIXTURE(Application, "without its context, an array throws and stays sound") {
    const std::string first_default = vg::default_device();
    std::optional<vg::GlContext> context(load);
    vg::set_default_device(context->device());
    const Array a = vg::array({1.f, 2.f}) + 1;
    Array dropped = vg::array({1.f});
    vg::Borrow borrowed = context->borrow(buffer_of({1}), {1});
    const Array orphan = borrowed.array();
    std::async(std::launch::async, [&] {
        CHECK(mentions(error_of([&] { vg::eval(a); }), "not current on this thread"));
        const Application other;
        const vg::GlContext its_own(load);
        CHECK(mentions(error_of([&] { vg::eval(a); }), "not current on this thread"));
        CHECK(mentions(error_of([&] { borrowed.end(); }), "not current on this thread"));
        dropped = Array();
        vg::synchronize();
    }).get();
    CHECK(values(a) == Values{2, 3});
    CHECK(mentions(error_of([&] { values(orphan + 1); }), "could not be copied when the borrow ended"));

    context.reset();
    CHECK(mentions(error_of([&] { values(a); }), "has been closed"));
    CHECK(vg::default_device() == first_default);
}

}  // namespace
