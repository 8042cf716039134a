#include "backend_gl/driver.hpp"

#include <algorithm>
#include <cstdlib>

#include "ir/base/errors.hpp"
#include "runtime/execute/backend.hpp"
#include "runtime/settings.hpp"

namespace vgpu::gl {
namespace {

constexpr std::string_view reset_cause = "the GPU was reset, and its arrays are lost";

std::string text(const GladGLContext& gl, GLenum name) {
    const GLubyte* value = gl.GetString(name);
    return value != nullptr ? reinterpret_cast<const char*>(value) : "";
}

GLint integer(const GladGLContext& gl, GLenum name) {
    GLint value = 0;
    gl.GetIntegerv(name, &value);
    return value;
}

GLint along_x(const GladGLContext& gl, GLenum name) {
    GLint value = 0;
    gl.GetIntegeri_v(name, 0, &value);
    return value;
}

bool is_software(std::string_view renderer) { return ir::gpu_family("", renderer).name == "software"; }

/// On a CPU, Zink compiles uniforms into a shader by default, and may then keep the old bound of a loop.
void refuse_inlined_uniforms(std::string_view renderer) {
    if (!renderer.starts_with("zink") || !is_software(renderer)) return;
    const char* setting = std::getenv("ZINK_INLINE_UNIFORMS");
    if (setting == nullptr || std::string_view(setting) != "false") {
        fail("Zink on a CPU gives wrong sums unless ZINK_INLINE_UNIFORMS=false is set");
    }
}

int subgroup_size(const GladGLContext& gl, const ir::Family& family) {
    if (!runtime::settings().subgroups || !family.packs_subgroups || gl.KHR_shader_subgroup == 0) return 1;
    constexpr GLint needed = GL_SUBGROUP_FEATURE_SHUFFLE_BIT_KHR | GL_SUBGROUP_FEATURE_BALLOT_BIT_KHR;
    const bool has_all = (integer(gl, GL_SUBGROUP_SUPPORTED_FEATURES_KHR) & needed) == needed;
    return has_all ? integer(gl, GL_SUBGROUP_SIZE_KHR) : 1;
}

std::int64_t block_bytes(const GladGLContext& gl) {
    constexpr GLint64 addressable = (GLint64{1} << 31) - 256;
    if (runtime::settings().limits == runtime::LoweredLimits::small_blocks) return 16 << 10;
    GLint64 bytes = 0;
    gl.GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &bytes);
    // Some drivers let a size of 2 GiB or more wrap around.
    return bytes < 0 ? addressable : std::min(bytes / 256 * 256, addressable);
}

bool reports_resets(const GladGLContext& gl) {
    return gl.GetGraphicsResetStatus != nullptr &&
           integer(gl, GL_RESET_NOTIFICATION_STRATEGY) == GL_LOSE_CONTEXT_ON_RESET;
}

ir::Limits read_limits(const GladGLContext& gl, const DriverInfo& info) {
    const ir::Family& family = ir::gpu_family(text(gl, GL_VENDOR), text(gl, GL_RENDERER));
    return {
        .gpu = true,
        .has_float64 = info.api == Api::desktop && family.has_float64,
        .buffers = std::min({integer(gl, GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS),
                             integer(gl, GL_MAX_COMBINED_SHADER_STORAGE_BLOCKS),
                             integer(gl, GL_MAX_COMBINED_SHADER_OUTPUT_RESOURCES),
                             integer(gl, GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS)}),
        .buffer_bytes = block_bytes(gl),
        .groups = along_x(gl, GL_MAX_COMPUTE_WORK_GROUP_COUNT),
        .invocations = std::min(integer(gl, GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS),
                                along_x(gl, GL_MAX_COMPUTE_WORK_GROUP_SIZE)),
        .shared_bytes = integer(gl, GL_MAX_COMPUTE_SHARED_MEMORY_SIZE),
        .subgroup_size = subgroup_size(gl, family),
        .counts_groups = family.may_drop_work || !reports_resets(gl),
        .family = family,
    };
}

bool has_timestamps(const GladGLContext& gl) {
    GLint bits = 0;
    if (gl.QueryCounter != nullptr) gl.GetQueryiv(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &bits);
    return bits > 0;
}

DriverInfo read_info(const GladGLContext& gl, const Route& route, Api api) {
    const std::string renderer = text(gl, GL_RENDERER);
    const std::string version = text(gl, GL_VERSION);  // In ES, it starts with the API's name.
    DriverInfo info{
        .api = api,
        .description = fmt::format("{}, {}{}", renderer, api == Api::es ? "" : "OpenGL ", version),
        .toolchain =
            fmt::format("{}; {}; {}; {}", version_of(api).name, text(gl, GL_VENDOR), renderer, version),
        .software = route.software || is_software(renderer),
        .buffer_storage = gl.BufferStorage != nullptr,
        .shares_memory = gl.BufferStorage != nullptr && ir::is_integrated(renderer),
        .program_binaries = integer(gl, GL_NUM_PROGRAM_BINARY_FORMATS) > 0,
        .timer_queries = has_timestamps(gl),
    };
    info.limits = read_limits(gl, info);
    return info;
}

}  // namespace

Driver::Driver(const Route& route, Api api) : context_(route.open(api)) {
    load_functions(api);
    refuse_inlined_uniforms(text(gl, GL_RENDERER));
    info_ = read_info(gl, route, api);
    check();
}

void Driver::load_functions(Api api) {
    const auto find = [](void* driver, const char* name) {
        return static_cast<const Driver*>(driver)->find_function(name);
    };
    const auto load = api == Api::es ? gladLoadGLES2ContextUserPtr : gladLoadGLContextUserPtr;
    if (load(&gl, find, this) < GLAD_MAKE_VERSION(version_of(api).major, version_of(api).minor)) {
        fail("the driver is too old");
    }
    if (api == Api::es) {
        gl.BufferStorage = gl.BufferStorageEXT;
        gl.GetGraphicsResetStatus = gl.GetGraphicsResetStatusKHR;
        gl.QueryCounter = gl.QueryCounterEXT;
        gl.GetQueryObjectui64v = gl.GetQueryObjectui64vEXT;
    }
}

void Driver::check() {
    if (gl.GetGraphicsResetStatus != nullptr && gl.GetGraphicsResetStatus() != GL_NO_ERROR) {
        mark_failed(reset_cause);
    }
    note_error(gl.GetError());
    if (failed()) give_up(failure_);
}

void Driver::give_up(std::string_view cause) {
    mark_failed(cause);
    fail("{} has failed: {}. Start the program again, with VGPU_DEVICE=cpu if this repeats",
         info_.description, failure_);
}

void Driver::mark_failed(std::string_view cause) {
    if (!failed()) failure_ = cause;
}

void Driver::note_error(GLenum error) {
    switch (error) {
        case GL_NO_ERROR: return;
        case GL_CONTEXT_LOST: return mark_failed(reset_cause);
        case GL_OUT_OF_MEMORY: return mark_failed("it ran out of memory in the middle of its work");
        default: return mark_failed(fmt::format("it reported GL error {:#x}", error));
    }
}

GLuint Driver::create_buffer(std::size_t bytes, GLbitfield flags, GLenum usage) {
    check();  // So that the error below can only be this buffer's.
    GLuint buffer = 0;
    gl.GenBuffers(1, &buffer);
    gl.BindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    if (info_.buffer_storage) {
        gl.BufferStorage(GL_COPY_WRITE_BUFFER, static_cast<GLsizeiptr>(bytes), nullptr, flags);
    } else {
        gl.BufferData(GL_COPY_WRITE_BUFFER, static_cast<GLsizeiptr>(bytes), nullptr, usage);
    }
    const GLenum error = gl.GetError();
    if (error == GL_OUT_OF_MEMORY || error == GL_INVALID_VALUE) {
        gl.DeleteBuffers(1, &buffer);
        throw runtime::OutOfMemory(
            fmt::format("out of memory: {} has no room for {} bytes", info_.description, bytes));
    }
    note_error(error);
    check();
    return buffer;
}

void Fence::place() {
    clear();
    sync_ = driver_.gl.FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    if (sync_ == nullptr) driver_.give_up("it cannot make a fence");
    driver_.gl.Flush();  // The GPU works toward the fence while the host goes on.
}

void Fence::wait() {
    // In short spells, so that a reset is noticed even if it leaves the fence standing.
    constexpr GLuint64 spell_ns = 100'000'000;
    while (sync_ != nullptr) {
        const GLenum status = driver_.gl.ClientWaitSync(sync_, 0, spell_ns);
        driver_.check();
        if (status == GL_WAIT_FAILED) driver_.give_up("it cannot finish its work");
        if (status != GL_TIMEOUT_EXPIRED) clear();
    }
}

void Fence::clear() {
    if (sync_ != nullptr) driver_.gl.DeleteSync(sync_);
    sync_ = nullptr;
}

}  // namespace vgpu::gl
