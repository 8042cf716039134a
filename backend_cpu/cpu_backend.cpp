#include "backend_cpu/cpu_backend.hpp"

#include <algorithm>
#include <list>

#include "backend_cpu/blocks/job.hpp"
#include "backend_cpu/calculator.hpp"
#include "backend_cpu/jit/jit.hpp"
#include "backend_cpu/machine/isa.hpp"
#include "ir/base/errors.hpp"
#include "runtime/inspect/counters.hpp"

namespace vgpu::cpu {
namespace {

/// What a kernel may cost in the interpreter before it is compiled, in simple instructions: a few
/// milliseconds' worth. A launch counts for `launch_cost` beside its points.
constexpr double hot_cost = 5e7;
constexpr double launch_cost = 1e4;

struct CpuProgram final : runtime::Program {
    explicit CpuProgram(const ir::Kernel& source) : kernel(source), point_cost(ir::cost_of(source)) {}

    ir::Kernel kernel;
    std::int64_t point_cost;
    std::vector<std::shared_ptr<BlockFunction>> bodies;
    bool awaits_compile = false;
    double interpreted_cost = 0;
};

std::byte* data_of(runtime::Memory& memory) { return static_cast<HostMemory&>(memory).data(); }

void run_schedule(const Job& job, Threads& threads) {
    std::visit(
        [&]<class Schedule>(const Schedule& schedule) {
            if constexpr (Schedule::runs_on_cpu) return cpu::run(job, schedule, threads);
            internal_error("a kernel for a GPU was planned for the CPU");
        },
        job.kernel.schedule);
}

/// Does all work at once, in the call that submits it.
class CpuBackend final : public runtime::Backend {
public:
    explicit CpuBackend(const Options& options)
        : mode_(options.jit), threads_(options.threads), jit_(options.compiler, options.compile_time_limit) {}

    std::string description() const override {
        const int count = threads_.count();
        return fmt::format("{}, {} thread{}, {}", cpu_name(), count, count == 1 ? "" : "s",
                           info(host_isa()).name);
    }
    const ir::Limits& limits() const override { return limits_; }
    runtime::Language language() const override { return runtime::Language::c; }

    std::unique_ptr<runtime::Memory> allocate(std::size_t bytes) override {
        return std::make_unique<HostMemory>(bytes);
    }
    void upload(runtime::Memory& memory, std::span<const std::byte> data) override {
        copy(data.data(), data.size(), data_of(memory));
    }
    void download(runtime::Memory& memory, std::span<std::byte> data) override {
        copy(data_of(memory), data.size(), data.data());
    }

    std::shared_ptr<runtime::Program> prepare(const ir::Kernel& kernel, bool /*fast_math*/) override {
        auto program = std::make_shared<CpuProgram>(kernel);
        for (std::size_t body = 0; body < kernel.bodies.size(); ++body) {
            BlockFunction& function = *program->bodies.emplace_back(
                std::make_shared<BlockFunction>(codegen::BlockSource(kernel, body)));
            dump_c_source(function);
            if (mode_ == runtime::JitMode::never || jit_.load(function)) continue;
            if (mode_ == runtime::JitMode::always) {
                jit_.compile(function);
            } else {
                program->awaits_compile = true;
            }
        }
        return program;
    }

    void dispatch(runtime::Program& any_program, const runtime::Dispatch& dispatch) override {
        auto& program = static_cast<CpuProgram&>(any_program);
        if (program.awaits_compile) compile_if_hot(program, dispatch.launch);
        buffers_.clear();
        std::list<HostMemory> padded;
        bool has_slack = true;
        for (std::size_t k = 0; k < dispatch.buffers.size(); ++k) {
            auto& memory = static_cast<HostMemory&>(*dispatch.buffers[k]);
            buffers_.push_back({memory.data(), dispatch.launch.buffer_sizes[k]});
            if (!memory.is_borrowed()) continue;
            has_slack = false;
            // A kernel that copies a buffer reads it to the end of a whole allocation.
            const std::size_t needed = buffers_.back().size * ir::bytes_of(program.kernel.buffers[k]);
            if (needed <= memory.bytes()) continue;
            copy(memory, padded.emplace_back(needed), memory.bytes());
            buffers_.back().data = padded.back().data();
        }
        ++runtime::counters().dispatches;
        run_schedule({program.kernel, program.bodies, program.point_cost, dispatch.launch, buffers_,
                      dispatch.scalars, has_slack},
                     threads_);
    }

    void synchronize() override {}
    std::unique_ptr<runtime::Calculator> make_calculator() const override { return cpu::make_calculator(); }

    std::unique_ptr<runtime::Memory> borrow(runtime::Foreign memory, std::size_t bytes) override {
        return std::make_unique<HostMemory>(
            std::span(static_cast<const std::byte*>(std::get<const void*>(memory)), bytes));
    }
    void copy(runtime::Memory& from, runtime::Memory& to, std::size_t bytes) override {
        copy(data_of(from), bytes, data_of(to));
    }
    std::byte* map(runtime::Memory& memory) override { return data_of(memory); }

private:
    void copy(const std::byte* from, std::size_t bytes, std::byte* to) {
        threads_.parallel_for(static_cast<std::int64_t>(bytes), 1,
                              [&](auto begin, auto end, Scratch& /*scratch*/) {
                                  std::copy(from + begin, from + end, to + begin);
                              });
    }

    /// Counts a launch before it runs, so that a long one can change tiers on its way.
    void compile_if_hot(CpuProgram& program, const ir::Launch& launch) {
        const double cost = static_cast<double>(program.point_cost * launch.steps) *
                            static_cast<double>(ir::point_count(launch));
        program.interpreted_cost += cost + launch_cost;
        if (program.interpreted_cost < hot_cost) return;
        program.awaits_compile = false;
        for (const auto& body : program.bodies) {
            if (body->native() == nullptr) jit_.compile_in_background(body);
        }
    }

    const ir::Limits limits_{.tiles = runtime::settings().tiles};
    const runtime::JitMode mode_;
    Threads threads_;
    Jit jit_;
    std::vector<codegen::BlockBuffer> buffers_;  ///< Kept between dispatches to spare an allocation.
};

}  // namespace

std::unique_ptr<runtime::Backend> make_backend(const Options& options) {
    return std::make_unique<CpuBackend>(options);
}

}  // namespace vgpu::cpu
