#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "backend_gl/driver.hpp"
#include "codegen/gpu/shader.hpp"

namespace vgpu::gl {

/// A linked compute shader, with the values that its uniforms hold.
class LinkedProgram {
public:
    /// Throws an `Error` with the driver's log if the shader is refused.
    static std::unique_ptr<LinkedProgram> compile(Driver& driver, const codegen::Shader& shader);
    /// The same for several, which compile side by side if the driver has threads for that.
    static std::vector<std::unique_ptr<LinkedProgram>> compile(
        Driver& driver, std::span<const codegen::Shader* const> shaders);
    /// Takes what `binary` gave for the same shader. Null if the driver refuses it.
    static std::unique_ptr<LinkedProgram> load(Driver& driver, const codegen::Shader& shader,
                                               std::span<const std::byte> binary);

    explicit LinkedProgram(Driver& driver) : driver_(driver), name_(driver.gl.CreateProgram()) {}
    LinkedProgram(const LinkedProgram&) = delete;
    LinkedProgram& operator=(const LinkedProgram&) = delete;
    ~LinkedProgram() { driver_.gl.DeleteProgram(name_); }

    GLuint name() const { return name_; }
    /// Empty if the driver offers none.
    std::vector<std::byte> binary() const;

    /// Takes one value for each of the shader's uniforms, and sends those that changed.
    /// The program must be in use.
    void set_uniforms(std::span<const ir::Bits> values);

private:
    struct Slot {
        GLint location;  ///< -1 if the driver found the uniform unused.
        codegen::UniformType type;
        ir::Bits value = 0;  ///< Linking clears every uniform.
    };

    bool linked() const;
    void find_uniforms(const codegen::Shader& shader);

    Driver& driver_;
    GLuint name_;
    std::vector<Slot> slots_;
};

}  // namespace vgpu::gl
