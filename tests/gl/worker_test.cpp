#include <doctest/doctest.h>

#include <numeric>

#include "child_process.hpp"
#include "rig.hpp"

namespace vgpu::gl {
namespace {

using doctest::Contains;

TEST_CASE_FIXTURE(Rig, "transfers of any size come back whole") {
    constexpr std::size_t stage = StagingBuffer::capacity / sizeof(std::uint32_t);
    for (const std::size_t count : {std::size_t{1}, stage - 1, stage, stage + 1, 3 * stage + 77}) {
        Words words(count);
        std::iota(words.begin(), words.end(), count);
        CHECK((read(buffer_of(words), count) == words));
    }
}

TEST_CASE_FIXTURE(Rig, "uploads that fill the stages many times do not overwrite each other") {
    constexpr std::size_t count = 200'001;
    std::vector<GLuint> buffers(24);
    for (std::uint32_t k = 0; k < buffers.size(); ++k) buffers[k] = buffer_of(Words(count, k));
    for (std::uint32_t k = 0; k < buffers.size(); ++k) CHECK((read(buffers[k], count) == Words(count, k)));
}

TEST_CASE_FIXTURE(Rig, "more dispatches than the queue holds run in order") {
    const GLuint program = compile(add_shader());
    GLuint from = buffer_of(Words(64, 0));
    GLuint to = buffer_of(Words(64, 0));
    for (std::uint32_t step = 1; step <= 1000; ++step) {
        add(program, from, to, step);
        std::swap(from, to);
    }
    CHECK(read(from, 64) == Words(64, 500'500));
}

TEST_CASE_FIXTURE(Rig, "uniforms keep their bits, also on their way back to zero") {
    using enum codegen::UniformType;
    const GLuint program = compile(shader_of(
        R"(uniform int i; uniform float f; uniform uvec2 pair; uniform uint unused;
           void main() { to[0] = uint(i); to[1] = floatBitsToUint(f); to[2] = pair.x; to[3] = pair.y; })",
        {{"i", int1}, {"f", float1}, {"unused", uint1}, {"pair", uint2}}));
    const GLuint out = buffer_of(Words(4, 9));
    const auto pass = [&](std::vector<ir::Bits> uniforms) {
        run({program, 1, 1, {out, out}, std::move(uniforms)});
        return read(out, 4);
    };
    CHECK(pass({0xfffffff9, 0x3eaaaaab, 5, 0x200000001}) == Words{0xfffffff9, 0x3eaaaaab, 1, 2});
    CHECK(pass({0, 0x80000000, 5, 0}) == Words{0, 0x80000000, 0, 0});
    CHECK(pass({0, 0, 5, 0}) == Words{0, 0, 0, 0});
}

TEST_CASE_FIXTURE(Rig, "a buffer or a program that takes a deleted one's name is bound afresh") {
    const GLuint from = buffer_of(Words(64, 1));
    for (std::uint32_t round = 0; round < 3; ++round) {
        const GLuint program = compile(add_shader());
        const GLuint to = buffer_of(Words(64, 0));
        add(program, from, to, 7);
        CHECK(read(to, 64) == Words(64, 8));
        worker->release(Command::Kind::delete_buffer, to);
        worker->release(Command::Kind::delete_program, program);
    }
}

TEST_CASE_FIXTURE(Rig, "a program is loaded from its binary, but not from a damaged one") {
    GLuint loaded = 0;
    worker->call([&](Engine& engine) {
        auto binary = LinkedProgram::compile(engine.driver(), add_shader())->binary();
        const auto load = [&] { return LinkedProgram::load(engine.driver(), add_shader(), binary); };
        if (auto program = load()) loaded = engine.add_program(std::move(program));
        binary.resize(binary.size() / 2);
        CHECK_FALSE(load());
        binary.assign(100, std::byte{1});
        CHECK_FALSE(load());
    });
    CHECK((loaded != 0) == worker->info().program_binaries);
    const GLuint buffer = buffer_of(Words(64, 1));
    add(loaded != 0 ? loaded : compile(add_shader()), buffer, buffer, 2);
    CHECK(read(buffer, 64) == Words(64, 3));
}

TEST_CASE_FIXTURE(Rig, "a shader that does not compile gives the driver's reason, and the device lives on") {
    CHECK_THROWS_WITH_AS(compile(shader_of("void main() { to[0] = misspelt; }")), Contains("misspelt"),
                         Error);
    CHECK(read(buffer_of({5}), 1) == Words{5});
}

TEST_CASE_FIXTURE(Rig, "an allocation that is too large throws, and the device lives on") {
    const GLuint kept = buffer_of({5});
    CHECK_THROWS_AS(worker->call([](Engine& engine) { engine.create_buffer(std::size_t{1} << 50); }),
                    runtime::OutOfMemory);
    CHECK(read(kept, 1) == Words{5});
}

TEST_CASE_FIXTURE(Rig, "after a dispatch that the driver refused, no result is given") {
    const GLuint buffer = buffer_of(Words(64, 1));
    run({compile(add_shader()), 0xffffffff, 1, {buffer, buffer}, {1}});
    for (int attempt = 0; attempt < 2; ++attempt)
        CHECK_THROWS_WITH_AS(read(buffer, 1), Contains("GL error"), Error);
}

TEST_CASE_FIXTURE(Rig, "a reset of the GPU gives an error that says what to do") {
    const GLuint buffer = buffer_of({5});
    worker->call([](Engine& engine) {
        engine.driver().gl.GetGraphicsResetStatus = []() -> GLenum { return GL_UNKNOWN_CONTEXT_RESET; };
    });
    CHECK_THROWS_WITH_AS(read(buffer, 1),
                         Contains("was reset, and its arrays are lost. Start the program again"), Error);
}

TEST_CASE_FIXTURE(Rig, "threads submit and read at the same time") {
    const GLuint program = compile(add_shader());
    const auto count_up = [&](std::uint32_t amount) {
        const GLuint buffer = buffer_of(Words(64, 0));
        for (int step = 0; step < 200; ++step) add(program, buffer, buffer, amount);
        return read(buffer, 64);
    };
    std::vector<std::future<Words>> results(4);
    for (std::uint32_t k = 0; k < results.size(); ++k)
        results[k] = std::async(std::launch::async, count_up, k);
    for (std::uint32_t k = 0; k < results.size(); ++k) CHECK(results[k].get() == Words(64, 200 * k));
}

TEST_CASE_FIXTURE(Rig, "closing one context leaves another as it was") {
    const GLuint kept = buffer_of({5});
    const Rig other;
    const GLuint lost = other.buffer_of({6});
    other.worker->stop();
    CHECK_THROWS_WITH_AS(other.read(lost, 1), Contains("has been closed"), Error);
    CHECK(read(kept, 1) == Words{5});
}

TEST_CASE_FIXTURE(Rig, "a forked child gets an error, and the parent goes on") {
    const GLuint buffer = buffer_of({5});
    const auto refused = [](const auto& action) {
        try {
            action();
            return false;
        } catch (const Error& error) {
            return Contains("forked").checkWith(error.what());
        }
    };
    const test::ChildProcess child([&] {
        const bool all_refused = refused([&] { read(buffer, 1); }) && refused([] { Rig(); });
        worker->release(Command::Kind::delete_buffer, buffer);
        worker.reset();
        return all_refused;
    });
    CHECK(child.succeeded());
    CHECK(read(buffer, 1) == Words{5});
}

TEST_CASE_FIXTURE(Rig, "programs that compile together are all started before any is waited for") {
    static std::string steps;
    static GladGLContext real;
    worker->call([](Engine& engine) {
        GladGLContext& gl = engine.driver().gl;
        real = gl;
        gl.LinkProgram = [](GLuint program) {
            steps += 'l';
            real.LinkProgram(program);
        };
        gl.GetProgramiv = [](GLuint program, GLenum name, GLint* value) {
            steps += '?';
            real.GetProgramiv(program, name, value);
        };
        const codegen::Shader shader = add_shader();
        CHECK(LinkedProgram::compile(engine.driver(), std::array{&shader, &shader, &shader}).size() == 3);
    });
    CHECK(steps == "lll???");
}

}  // namespace
}  // namespace vgpu::gl
