#include "backend_gl/gl_backend.hpp"

#include <algorithm>
#include <future>
#include <utility>

#include "backend_gl/process.hpp"
#include "backend_gl/selection.hpp"
#include "backend_gl/timer.hpp"
#include "backend_gl/worker.hpp"
#include "codegen/gpu/shader.hpp"
#include "ir/base/errors.hpp"
#include "ir/plan/plan.hpp"
#include "runtime/cache/disk_cache.hpp"
#include "runtime/inspect/counters.hpp"
#include "runtime/inspect/dump.hpp"
#include "runtime/settings.hpp"

namespace vgpu::gl {
namespace {

/// Up to this size, copying an upload into the queue costs less than waiting for the worker.
constexpr std::size_t queued_upload_bytes = 16 << 10;

/// A buffer or a program in the worker's context, which any thread may destroy.
/// Without a worker, it is the application's.
class Object {
public:
    Object(std::shared_ptr<Worker> worker, Command::Kind deletion, GLuint name)
        : worker_(std::move(worker)), deletion_(deletion), name_(name) {}
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;
    ~Object() {
        if (worker_) worker_->release(deletion_, name_);
    }

    GLuint name() const { return name_; }
    bool is_borrowed() const { return worker_ == nullptr; }

private:
    std::shared_ptr<Worker> worker_;
    Command::Kind deletion_;
    GLuint name_;
};

struct GlMemory final : runtime::Memory {
    GlMemory(std::shared_ptr<Worker> worker, GLuint name, std::size_t size)
        : buffer(std::move(worker), Command::Kind::delete_buffer, name), bytes(size) {}
    /// The application's buffer.
    GlMemory(GLuint name, std::size_t size)
        : buffer(nullptr, Command::Kind::delete_buffer, name), bytes(size) {}

    Object buffer;
    std::size_t bytes;
};

struct GlProgram final : runtime::Program {
    GlProgram(ir::Kernel structure, codegen::Shader printed)
        : kernel(std::move(structure)), shader(std::move(printed)) {}

    ir::Kernel kernel;
    codegen::Shader shader;
    std::unique_ptr<Object> linked;
};

const GlMemory& gl_memory(const runtime::Memory& memory) { return static_cast<const GlMemory&>(memory); }

GLuint buffer_for_transfer(const runtime::Memory& memory, std::size_t bytes) {
    ensure(bytes <= gl_memory(memory).bytes, "a transfer is larger than its buffer");
    return gl_memory(memory).buffer.name();
}

/// Software drivers run what real ones refuse, so the limits are enforced here.
void require_within(std::int64_t used, std::int64_t limit, std::string_view what) {
    if (used > limit) fail("a kernel needs {} {}, but the device allows {}", used, what, limit);
}

void check_shader(const ir::Kernel& kernel, const codegen::Shader& shader, const ir::Limits& limits) {
    require_within(kernel.bindings(), limits.buffers, "buffers");
    require_within(shader.invocations, limits.invocations, "invocations in a group");
    require_within(shader.shared_bytes, limits.shared_bytes, "bytes of shared memory");
}

void check_buffers(const ir::Kernel& kernel, const runtime::Dispatch& dispatch, const ir::Limits& limits) {
    const std::size_t count = kernel.bound_count();
    ensure(dispatch.buffers.size() == count && dispatch.launch.buffer_sizes.size() == kernel.buffers.size(),
           "a launch has other buffers than its kernel");
    for (std::size_t k = 0; k < count; ++k) {
        const int element_bytes = ir::bytes_of(kernel.buffers[k]);
        require_within(dispatch.launch.buffer_sizes[k] * element_bytes, limits.buffer_bytes,
                       "bytes in one buffer");
        ensure(std::cmp_less_equal(ir::end_of_buffer(dispatch.launch, k) * element_bytes,
                                   gl_memory(*dispatch.buffers[k]).bytes),
               "an array is larger than its buffer");
    }
}

void write_dispatch(DispatchCommand& command, const GlProgram& program,
                    std::span<runtime::Memory* const> buffers, const codegen::Arguments& arguments) {
    command.program = program.linked->name();
    command.input_count = program.kernel.input_count;
    command.buffers.resize(buffers.size());
    std::ranges::transform(buffers, command.buffers.begin(),
                           [](const runtime::Memory* memory) { return gl_memory(*memory).buffer.name(); });
    command.starts.resize(arguments.launch.windows.size());
    for (std::size_t k = 0; k < command.starts.size(); ++k)
        command.starts[k] = arguments.launch.windows[k].start * ir::bytes_of(program.kernel.buffers[k]);
    command.uniforms.resize(program.shader.uniforms.size());
    std::ranges::transform(program.shader.uniforms, command.uniforms.begin(),
                           [&](const codegen::Uniform& uniform) { return uniform.value(arguments); });
}

class GlBackend final : public runtime::Backend {
public:
    explicit GlBackend(std::shared_ptr<Worker> worker)
        : worker_(std::move(worker)),
          limits_(runtime::settings().limits == runtime::LoweredLimits::es31_minimum
                      ? ir::Limits::es31_minimum()
                      : worker_->info().limits) {
        limits_.tiles = runtime::settings().tiles;
    }
    ~GlBackend() override { worker_->stop(); }

    std::string description() const override { return worker_->info().description; }
    const ir::Limits& limits() const override { return limits_; }
    runtime::Language language() const override {
        return is_es() ? runtime::Language::glsl_es : runtime::Language::glsl;
    }

    std::unique_ptr<runtime::Memory> allocate(std::size_t bytes) override {
        GLuint buffer = 0;
        worker_->call([&](Engine& engine) { buffer = engine.create_buffer(bytes); });
        return std::make_unique<GlMemory>(worker_, buffer, bytes);
    }

    void upload(runtime::Memory& memory, std::span<const std::byte> data) override {
        const GLuint buffer = buffer_for_transfer(memory, data.size());
        if (data.size() > queued_upload_bytes) {
            return worker_->call([&](Engine& engine) { engine.upload(buffer, data); });
        }
        worker_->post([&](Command& command) {
            command.kind = Command::Kind::upload;
            command.object = buffer;
            command.data.assign(data.begin(), data.end());
        });
    }

    void download(runtime::Memory& memory, std::span<std::byte> data) override {
        const GLuint buffer = buffer_for_transfer(memory, data.size());
        worker_->call([&](Engine& engine) { engine.download(buffer, data); });
    }

    std::shared_ptr<runtime::Program> prepare(const ir::Kernel& kernel, bool fast_math) override {
        return prepare_all(std::array{&kernel}, fast_math).front();
    }

    std::vector<std::shared_ptr<runtime::Program>> prepare_all(std::span<const ir::Kernel* const> kernels,
                                                               bool fast_math) override {
        std::vector<std::shared_ptr<runtime::Program>> programs;
        std::vector<GlProgram*> uncached;
        for (const ir::Kernel* kernel : kernels) {
            const auto program = std::make_shared<GlProgram>(
                *kernel,
                codegen::print_glsl(*kernel, {.es = is_es(), .fast_math = fast_math, .limits = limits_}));
            runtime::dump_source(ir::hash_of(*kernel), "comp", program->shader.source);
            check_shader(*kernel, program->shader, limits_);
            if (!load_cached(*program)) uncached.push_back(program.get());
            programs.push_back(program);
        }
        if (!uncached.empty()) compile_and_cache(uncached);
        return programs;
    }

    void dispatch(runtime::Program& prepared, const runtime::Dispatch& dispatch) override {
        const auto& program = static_cast<const GlProgram&>(prepared);
        const ir::Launch& launch = dispatch.launch;
        if (worker_->is_guest() && dispatch_padded(prepared, dispatch)) return;
        check_buffers(program.kernel, dispatch, limits_);
        const std::int64_t group_work = codegen::work_per_group(program.shader, {launch, dispatch.scalars});
        const std::int64_t share = std::min(codegen::groups_per_dispatch(group_work, limits_), launch.groups);
        require_within(share, limits_.groups, "groups in one dispatch");
        if (program.kernel.uses_workspace && !workspace_) make_workspace();
        for (std::int64_t first = 0; first < launch.groups; first += share) {
            worker_->post([&](Command& command) {
                command.kind = Command::Kind::dispatch;
                command.dispatch.groups = static_cast<GLuint>(std::min(share, launch.groups - first));
                command.dispatch.work = command.dispatch.groups * group_work;
                command.dispatch.is_counted = limits_.counts_groups;
                write_dispatch(command.dispatch, program, dispatch.buffers,
                               {launch, dispatch.scalars, first});
                if (program.kernel.uses_workspace)
                    command.dispatch.buffers.push_back(gl_memory(*workspace_).buffer.name());
            });
            ++runtime::counters().dispatches;
        }
    }

    void synchronize() override {
        if (worker_->is_reachable()) worker_->call([](Engine& engine) { engine.finish(); });
    }

    std::unique_ptr<runtime::Memory> borrow(runtime::Foreign memory, std::size_t bytes) override {
        const GLuint name = std::get<unsigned>(memory);
        std::size_t size = 0;
        worker_->call([&](Engine& engine) { size = engine.foreign_bytes(name); });
        if (size < bytes) fail("borrow: the array needs {} bytes, but buffer {} has {}", bytes, name, size);
        return std::make_unique<GlMemory>(name, size);
    }

    void copy(runtime::Memory& from, runtime::Memory& to, std::size_t bytes) override {
        worker_->call([&](Engine& engine) {
            engine.copy(buffer_for_transfer(from, bytes), buffer_for_transfer(to, bytes), bytes);
        });
    }

    std::byte* map(runtime::Memory& memory) override {
        // The application may destroy its context, and the mapping with it, while a view still lives.
        if (!worker_->info().shares_memory || worker_->is_guest()) return nullptr;
        std::byte* address = nullptr;
        worker_->call([&](Engine& engine) { address = engine.map(gl_memory(memory).buffer.name()); });
        return address;
    }

    std::optional<unsigned> gl_name(runtime::Memory& memory) override {
        if (!worker_->is_guest()) return std::nullopt;
        worker_->call([](Engine& /*engine*/) {});  // Throws unless the buffer can be trusted.
        return gl_memory(memory).buffer.name();
    }

    std::unique_ptr<runtime::Timer> make_timer() override {
        return worker_->info().timer_queries ? make_query_timer(worker_) : nullptr;
    }

private:
    bool is_es() const { return worker_->info().api == Api::es; }

    void make_workspace() {
        auto memory = allocate(ir::Workspace::words * sizeof(GLuint));
        upload(*memory, std::vector<std::byte>(ir::Workspace::tickets * sizeof(GLuint)));
        workspace_ = std::move(memory);
    }

    /// Kernels read whole vectors, and a copy reads a whole allocation. If a borrowed buffer ends sooner,
    /// this dispatches with a longer copy in its place, and says so.
    bool dispatch_padded(runtime::Program& program, const runtime::Dispatch& wanted) {
        constexpr std::int64_t vector_bytes = 16;
        const ir::Kernel& kernel = static_cast<const GlProgram&>(program).kernel;
        for (int k = 0; k < kernel.input_count; ++k) {
            const GlMemory& memory = gl_memory(*wanted.buffers[k]);
            const std::int64_t bytes = ir::end_of_buffer(wanted.launch, k) * ir::bytes_of(kernel.buffers[k]);
            if (!memory.buffer.is_borrowed() ||
                std::cmp_less_equal(ir::round_up(bytes, vector_bytes), memory.bytes))
                continue;
            const auto padded = allocate(ir::allocation_bytes(static_cast<std::int64_t>(memory.bytes)));
            copy(*wanted.buffers[k], *padded, memory.bytes);
            std::vector<runtime::Memory*> buffers(wanted.buffers.begin(), wanted.buffers.end());
            buffers[k] = padded.get();
            dispatch(program, {wanted.launch, buffers, wanted.scalars});
            return true;
        }
        return false;
    }

    runtime::CacheKey key_of(const GlProgram& program) const {
        return {ir::hash_of(program.kernel), worker_->info().toolchain, program.shader.source};
    }

    void adopt(Engine& engine, std::unique_ptr<LinkedProgram> linked, GlProgram& program) {
        program.linked = std::make_unique<Object>(worker_, Command::Kind::delete_program,
                                                  engine.add_program(std::move(linked)));
    }

    /// Says whether the cache has a binary that the driver takes.
    bool load_cached(GlProgram& program) {
        if (!worker_->info().program_binaries) return false;
        const auto binary = runtime::disk_cache().load(key_of(program));
        if (!binary) return false;
        worker_->call([&](Engine& engine) {
            auto linked = LinkedProgram::load(engine.driver(), program.shader, *binary);
            if (linked != nullptr) adopt(engine, std::move(linked), program);
        });
        if (program.linked) ++runtime::counters().disk_hits;
        return program.linked != nullptr;
    }

    void compile_and_cache(std::span<GlProgram* const> programs) {
        std::vector<const codegen::Shader*> shaders;
        for (const GlProgram* program : programs) shaders.push_back(&program->shader);
        std::vector<std::vector<std::byte>> binaries;
        worker_->call([&](Engine& engine) {
            for (auto& linked : LinkedProgram::compile(engine.driver(), shaders)) {
                binaries.push_back(linked->binary());
                adopt(engine, std::move(linked), *programs[binaries.size() - 1]);
            }
        });
        runtime::counters().compiles += std::ssize(programs);
        for (std::size_t k = 0; k < programs.size(); ++k) {
            if (!binaries[k].empty()) runtime::disk_cache().store(key_of(*programs[k]), binaries[k]);
        }
    }

    std::shared_ptr<Worker> worker_;
    ir::Limits limits_;
    std::unique_ptr<runtime::Memory> workspace_;
};

}  // namespace

std::unique_ptr<runtime::Backend> make_backend(const Request& request) {
    return std::make_unique<GlBackend>(Worker::start(request));
}

Adoption adopt_current_context(Loader loader) {
    const std::shared_ptr<Worker> worker = Worker::adopt(loader);
    return {std::make_unique<GlBackend>(worker), [worker] { worker->stop(); }};
}

std::vector<Adapter> adapters() {
    require_living_drivers();
    return std::async(std::launch::async, probe_adapters).get();
}

}  // namespace vgpu::gl
