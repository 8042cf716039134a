#pragma once

#include <memory>
#include <span>
#include <vector>

#include "ir/plan/plan.hpp"
#include "runtime/cache/lru.hpp"
#include "runtime/execute/buffer.hpp"
#include "runtime/execute/programs.hpp"
#include "runtime/inspect/profiler.hpp"
#include "runtime/os/guarded_mutex.hpp"

namespace vgpu::runtime {

/// The buffers that a plan works on.
using Frame = std::vector<std::shared_ptr<Buffer>>;

/// Runs plans on one back end. Any thread may call it.
class Executor {
public:
    explicit Executor(std::unique_ptr<Backend> backend) : backend_(std::move(backend)), pool_(*backend_) {}

    const Backend& backend() const { return *backend_; }

    std::shared_ptr<Buffer> allocate(std::int64_t bytes);
    std::shared_ptr<Buffer> upload(std::span<const std::byte> data);
    void download(const Buffer& buffer, std::span<std::byte> data);
    void synchronize();
    Profile profile();
    /// Takes over the elements of a buffer that another executor holds.
    void move_here(Buffer& buffer);

    /// A copy of a buffer, or of its start, in one of another size.
    std::shared_ptr<Buffer> resized(Buffer& buffer, std::int64_t bytes);

    /// Calls `use(backend, pool)`, and has both to itself meanwhile.
    template <class Use>
    auto with_backend(const Use& use) {
        const std::scoped_lock lock(mutex_);
        return use(*backend_, pool_);
    }

    Programs prepare(const ir::Plan& plan, bool fast_math);
    /// Takes a frame with the plan's inputs, and completes it. It finds all its memory before it changes any,
    /// so that the inputs survive a lack of it.
    void run(const ir::Plan& plan, const Programs& programs, Frame& frame, std::span<const ir::Bits> scalars,
             const ir::Indices& indices);

private:
    /// The scalar arguments of a plan, and which step of a loop it is.
    struct Moment {
        std::int64_t step() const { return indices[ir::step_index]; }

        std::span<const ir::Bits> scalars;
        std::span<const ir::Series> series;
        ir::Indices indices{};
        std::int64_t steps = 1;  ///< In this pass.
    };

    Programs find_or_compile(const ir::Plan& plan, bool fast_math);
    /// Takes a program for each of a plan's kernels from the front of `rest`.
    Programs arrange(const ir::Plan& plan, std::span<const std::shared_ptr<Program>>& rest);
    /// `steps` are those of the loop, for a plan that is one pass of several steps.
    void add_tile_tuners(const ir::Plan& plan, std::int64_t steps, bool fast_math, Programs& programs);
    std::shared_ptr<Tuner> tuner_for(const ir::Step& step);
    void run_steps(const ir::Plan& plan, const Programs& programs, Frame& frame, const Moment& moment);
    void run_loop(const ir::Step& step, const Programs& programs, Frame& frame, const Moment& moment);
    void run_kernel(const ir::Step& step, const Programs& programs, const Frame& frame, const Moment& moment);
    void gather_scalars(const ir::Step& step, const Moment& moment);

    GuardedMutex mutex_;
    std::unique_ptr<Backend> backend_;
    Pool pool_;
    Profiler profiler_{*backend_};
    LruCache<std::shared_ptr<Program>> programs_{1024};
    LruCache<std::shared_ptr<Tuner>> tuners_{256};

    // Kept between dispatches to spare allocations.
    std::vector<Memory*> memories_;
    std::vector<ir::Bits> arguments_;
    ir::Launch launch_;
};

}  // namespace vgpu::runtime
