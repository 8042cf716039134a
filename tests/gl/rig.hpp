#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "backend_gl/worker.hpp"
#include "runtime/settings.hpp"

namespace vgpu::gl {

using Words = std::vector<std::uint32_t>;

/// The API of the set-up that the test runs under.
inline Api tested_api() { return runtime::settings().device == "gles" ? Api::es : Api::desktop; }

/// A shader in groups of 64 that has the buffers `from` and `to`.
inline codegen::Shader shader_of(const std::string& text, std::vector<codegen::Uniform> uniforms = {}) {
    const std::string version = tested_api() == Api::es ? "#version 310 es" : "#version 430";
    return {.source = version + R"(
                layout(local_size_x = 64) in;
                layout(std430, binding = 0) buffer From { uint from[]; };
                layout(std430, binding = 1) buffer To { uint to[]; };
                )" + text,
            .uniforms = std::move(uniforms)};
}

inline codegen::Shader add_shader() {
    return shader_of(R"(
        uniform uint amount;
        void main() { to[gl_GlobalInvocationID.x] = from[gl_GlobalInvocationID.x] + amount; })",
                     {{"amount", codegen::UniformType::uint1}});
}

/// Runs hand-written shaders on a context of its own.
struct Rig {
    GLuint compile(const codegen::Shader& shader) const {
        GLuint name = 0;
        worker->call([&](Engine& engine) {
            name = engine.add_program(LinkedProgram::compile(engine.driver(), shader));
        });
        return name;
    }

    GLuint buffer_of(const Words& words) const {
        GLuint buffer = 0;
        worker->call([&](Engine& engine) {
            buffer = engine.create_buffer(words.size() * sizeof words[0]);
            engine.upload(buffer, std::as_bytes(std::span(words)));
        });
        return buffer;
    }

    Words read(GLuint buffer, std::size_t count) const {
        Words words(count);
        worker->call(
            [&](Engine& engine) { engine.download(buffer, std::as_writable_bytes(std::span(words))); });
        return words;
    }

    void run(const DispatchCommand& dispatch) const {
        worker->post([&](Command& command) {
            command.kind = Command::Kind::dispatch;
            command.dispatch = dispatch;
        });
    }

    /// Runs a program that was compiled from `add_shader`.
    void add(GLuint program, GLuint from, GLuint to, std::uint32_t amount, GLuint count = 64) const {
        run({.program = program,
             .groups = count / 64,
             .input_count = 1,
             .buffers = {from, to},
             .uniforms = {amount}});
    }

    std::shared_ptr<Worker> worker = Worker::start({.api = tested_api()});
};

}  // namespace vgpu::gl
