#include "backend_gl/guest.hpp"

#include <array>
#include <atomic>
#include <string_view>

#include "backend_gl/process.hpp"
#include "ir/base/errors.hpp"
#include "runtime/log.hpp"

namespace vgpu::gl {
namespace {

class ApplicationsContext final : public Context {
public:
    explicit ApplicationsContext(Loader loader) : loader_(loader) {}
    Function find_function(const char* name) const override { return loader_(name); }

private:
    Loader loader_;
};

/// GL has one error flag for all its users. Ours must start clear, or we would take the device for failed.
void clear_errors(PFNGLGETERRORPROC get_error) {
    constexpr int most_flags = 8;
    for (int k = 0; k < most_flags; ++k) {
        const GLenum error = get_error();
        if (error == GL_NO_ERROR) return;
        runtime::log_warning(
            fmt::format("the application has left GL error {:#x} unread in its context", error));
    }
}

/// All the state that an engine changes.
class SavedState {
public:
    SavedState(const GladGLContext& gl, std::size_t bindings) : gl_(gl) {
        gl_.GetIntegerv(GL_CURRENT_PROGRAM, &program_);
        for (Target& target : targets_) gl_.GetIntegerv(target.query, &target.buffer);
        for (GLuint k = 0; k < bindings; ++k)
            save({GL_SHADER_STORAGE_BUFFER, k}, GL_SHADER_STORAGE_BUFFER_BINDING,
                 GL_SHADER_STORAGE_BUFFER_START, GL_SHADER_STORAGE_BUFFER_SIZE);
        if (bindings > 0)
            save({GL_ATOMIC_COUNTER_BUFFER, 0}, GL_ATOMIC_COUNTER_BUFFER_BINDING,
                 GL_ATOMIC_COUNTER_BUFFER_START, GL_ATOMIC_COUNTER_BUFFER_SIZE);
    }
    SavedState(const SavedState&) = delete;
    SavedState& operator=(const SavedState&) = delete;

    ~SavedState() {
        for (const auto& [target, binding, buffer, start, size] : ranges_) {
            size > 0 ? gl_.BindBufferRange(target, binding, if_alive(buffer), start, size)
                     : gl_.BindBufferBase(target, binding, if_alive(buffer));
        }
        for (const Target& target : targets_) gl_.BindBuffer(target.name, if_alive(target.buffer));
        // A program that was deleted while in use is gone once another has been used.
        if (!ranges_.empty()) gl_.UseProgram(gl_.IsProgram(program_) == GL_TRUE ? program_ : 0);
    }

private:
    struct Target {
        GLenum name;
        GLenum query;
        GLint buffer = 0;
    };
    struct Range {
        GLenum target;
        GLuint binding;
        GLint buffer = 0;
        GLint64 start = 0;
        GLint64 size = 0;  ///< 0 for the whole buffer.
    };

    void save(Range range, GLenum buffer_query, GLenum start_query, GLenum size_query) {
        gl_.GetIntegeri_v(buffer_query, range.binding, &range.buffer);
        gl_.GetInteger64i_v(start_query, range.binding, &range.start);
        gl_.GetInteger64i_v(size_query, range.binding, &range.size);
        ranges_.push_back(range);
    }

    /// The application may have left a buffer of ours bound, which we have just deleted.
    GLuint if_alive(GLint buffer) const { return gl_.IsBuffer(buffer) == GL_TRUE ? buffer : 0; }

    const GladGLContext& gl_;
    GLint program_ = 0;
    std::array<Target, 4> targets_{{{GL_ATOMIC_COUNTER_BUFFER, GL_ATOMIC_COUNTER_BUFFER_BINDING},
                                    {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING},
                                    {GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER_BINDING},
                                    {GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER_BINDING}}};
    std::vector<Range> ranges_;
};

}  // namespace

std::unique_ptr<Driver> driver_of_current_context(Loader loader) {
    if (loader == nullptr) fail("the loader is null");
    const auto get_string = reinterpret_cast<PFNGLGETSTRINGPROC>(loader("glGetString"));
    const auto* version =
        get_string != nullptr ? reinterpret_cast<const char*>(get_string(GL_VERSION)) : nullptr;
    if (version == nullptr) fail("no GL context is current on this thread");
    clear_errors(reinterpret_cast<PFNGLGETERRORPROC>(loader("glGetError")));
    const Route route{.open = [=](Api /*api*/) { return std::make_unique<ApplicationsContext>(loader); }};
    try {
        return std::make_unique<Driver>(
            route, std::string_view(version).starts_with("OpenGL ES") ? Api::es : Api::desktop);
    } catch (const Error& error) {
        fail("the context must have OpenGL 4.3 or ES 3.1, and has {}: {}", version, error.what());
    }
}

Guest::Guest(Loader loader) : engine_(std::make_unique<Engine>(driver_of_current_context(loader))) {
    static std::atomic<int> guests = 0;
    const GladGLContext& gl = engine_->driver().gl;
    mark_ = fmt::format("// vgpu {}", guests++);
    marker_ = gl.CreateShader(GL_COMPUTE_SHADER);
    const char* text = mark_.c_str();
    gl.ShaderSource(marker_, 1, &text, nullptr);
}

Guest::~Guest() {
    if (!is_current()) {
        // Its destructor would delete whatever has the same names in another context.
        [[maybe_unused]] const Engine* abandoned = engine_.release();
        return;
    }
    engine_->driver().gl.DeleteShader(marker_);
    engine_->delete_all_buffers();
}

bool Guest::is_current() const {
    const GladGLContext& gl = engine_->driver().gl;
    if (!drivers_are_alive() || gl.IsShader(marker_) != GL_TRUE) return false;
    std::array<char, 32> text{};
    gl.GetShaderSource(marker_, text.size(), nullptr, text.data());
    return text.data() == mark_;
}

void Guest::visit(std::size_t bindings, const std::function<void(Engine&)>& work) {
    Driver& driver = engine_->driver();
    if (!driver.failed()) clear_errors(driver.gl.GetError);
    const SavedState saved(driver.gl, bindings);
    engine_->forget_bindings();
    // Nothing is known of how the application has used a buffer, or will.
    driver.gl.MemoryBarrier(GL_ALL_BARRIER_BITS);
    work(*engine_);
    driver.gl.MemoryBarrier(GL_ALL_BARRIER_BITS);
    driver.note_error(driver.gl.GetError());
}

}  // namespace vgpu::gl
