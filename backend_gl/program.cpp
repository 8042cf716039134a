#include "backend_gl/program.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <deque>
#include <string>
#include <utility>

#include "ir/base/errors.hpp"

namespace vgpu::gl {
namespace {

/// The start of a shader's or a program's log, which has the first errors.
std::string read_log(PFNGLGETSHADERINFOLOGPROC get_log, GLuint object) {
    std::string log(4096, '\0');
    GLsizei length = 0;
    get_log(object, static_cast<GLsizei>(log.size()), &length, log.data());
    log.resize(length);
    return log;
}

/// A compiled shader that is attached to a program for as long as it lives.
class AttachedShader {
public:
    AttachedShader(const GladGLContext& gl, GLuint program, const char* source)
        : gl_(gl), program_(program), name_(gl.CreateShader(GL_COMPUTE_SHADER)) {
        gl_.ShaderSource(name_, 1, &source, nullptr);
        gl_.CompileShader(name_);
        gl_.AttachShader(program_, name_);
    }
    AttachedShader(const AttachedShader&) = delete;
    AttachedShader& operator=(const AttachedShader&) = delete;

    ~AttachedShader() {
        gl_.DetachShader(program_, name_);
        gl_.DeleteShader(name_);
    }

    bool compiled() const {
        GLint status = GL_FALSE;
        gl_.GetShaderiv(name_, GL_COMPILE_STATUS, &status);
        return status != GL_FALSE;
    }
    std::string log() const { return read_log(gl_.GetShaderInfoLog, name_); }

private:
    const GladGLContext& gl_;
    GLuint program_;
    GLuint name_;
};

[[noreturn]] void report_failure(Driver& driver, const codegen::Shader& shader,
                                 const AttachedShader& attached, GLuint program) {
    driver.check();
    const std::string link_log = read_log(driver.gl.GetProgramInfoLog, program);
    // The program's log often repeats the shader's.
    if (shader.blame) throw Error(shader.blame(attached.compiled() ? link_log : attached.log()));
    fail(
        "{} cannot compile a kernel:\n{}{}\nVGPU_DEVICE=cpu avoids this. Please report it, with the "
        "shaders that VGPU_DUMP=<folder> saves",
        driver.info().description, attached.log(), link_log);
}

void send_uniform(const GladGLContext& gl, GLint location, codegen::UniformType type, ir::Bits bits) {
    using enum codegen::UniformType;
    const auto low = static_cast<GLuint>(bits);
    switch (type) {
        case int1: return gl.Uniform1i(location, std::bit_cast<GLint>(low));
        case uint1: return gl.Uniform1ui(location, low);
        case float1: return gl.Uniform1f(location, std::bit_cast<GLfloat>(low));
        case uint2: return gl.Uniform2ui(location, low, static_cast<GLuint>(bits >> 32));
        case double1: return gl.Uniform1d(location, std::bit_cast<GLdouble>(bits));
    }
}

}  // namespace

std::unique_ptr<LinkedProgram> LinkedProgram::compile(Driver& driver, const codegen::Shader& shader) {
    return std::move(compile(driver, std::array{&shader}).front());
}

std::vector<std::unique_ptr<LinkedProgram>> LinkedProgram::compile(
    Driver& driver, std::span<const codegen::Shader* const> shaders) {
    const GladGLContext& gl = driver.gl;
    std::vector<std::unique_ptr<LinkedProgram>> programs;
    std::deque<AttachedShader> attached;
    // Any question about a program waits for it, so all are started first.
    for (const codegen::Shader* shader : shaders) {
        programs.push_back(std::make_unique<LinkedProgram>(driver));
        attached.emplace_back(gl, programs.back()->name_, shader->source.c_str());
    }
    for (const auto& program : programs) {
        gl.ProgramParameteri(program->name_, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
        gl.LinkProgram(program->name_);
    }
    for (std::size_t k = 0; k < programs.size(); ++k) {
        // Some drivers find compile errors only when they link.
        if (!programs[k]->linked()) report_failure(driver, *shaders[k], attached[k], programs[k]->name_);
        programs[k]->find_uniforms(*shaders[k]);
    }
    return programs;
}

std::unique_ptr<LinkedProgram> LinkedProgram::load(Driver& driver, const codegen::Shader& shader,
                                                   std::span<const std::byte> binary) {
    GLenum format = 0;
    if (binary.size() <= sizeof format) return nullptr;
    std::memcpy(&format, binary.data(), sizeof format);
    const auto code = binary.subspan(sizeof format);

    driver.check();
    auto program = std::make_unique<LinkedProgram>(driver);
    driver.gl.ProgramBinary(program->name_, format, code.data(), static_cast<GLsizei>(code.size()));
    // An unknown format raises an error, which is no failure of the driver.
    if (driver.gl.GetError() != GL_NO_ERROR || !program->linked()) return nullptr;
    program->find_uniforms(shader);
    return program;
}

std::vector<std::byte> LinkedProgram::binary() const {
    if (!driver_.info().program_binaries) return {};
    GLint length = 0;
    driver_.gl.GetProgramiv(name_, GL_PROGRAM_BINARY_LENGTH, &length);
    if (length <= 0) return {};

    GLenum format = 0;
    std::vector<std::byte> binary(sizeof format + length);
    driver_.gl.GetProgramBinary(name_, length, nullptr, &format, binary.data() + sizeof format);
    std::memcpy(binary.data(), &format, sizeof format);
    return binary;
}

void LinkedProgram::set_uniforms(std::span<const ir::Bits> values) {
    for (std::size_t i = 0; i < slots_.size(); ++i) {
        Slot& slot = slots_[i];
        if (slot.location >= 0 && std::exchange(slot.value, values[i]) != values[i]) {
            send_uniform(driver_.gl, slot.location, slot.type, slot.value);
        }
    }
}

bool LinkedProgram::linked() const {
    GLint status = GL_FALSE;
    driver_.gl.GetProgramiv(name_, GL_LINK_STATUS, &status);
    return status != GL_FALSE;
}

void LinkedProgram::find_uniforms(const codegen::Shader& shader) {
    for (const codegen::Uniform& uniform : shader.uniforms) {
        slots_.push_back({driver_.gl.GetUniformLocation(name_, uniform.name.c_str()), uniform.type});
    }
}

}  // namespace vgpu::gl
