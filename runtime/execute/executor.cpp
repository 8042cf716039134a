#include "runtime/execute/executor.hpp"

#include <algorithm>

#include "ir/base/errors.hpp"
#include "ir/base/intern.hpp"
#include "ir/kernel/layout.hpp"
#include "ir/kernel/windows.hpp"
#include "runtime/execute/tile_tuner.hpp"
#include "runtime/inspect/counters.hpp"
#include "runtime/long_work.hpp"

namespace vgpu::runtime {
namespace {

ir::Bits value_in_step(const ir::Series& series, std::int64_t step, std::span<const ir::Bits> scalars) {
    return series.sources.empty() ? static_cast<std::uint32_t>(step) : scalars[series.sources[step]];
}

std::int64_t steps_of_next_pass(const ir::Loop& loop, const Programs& programs, std::int64_t steps_left) {
    if (loop.steps_per_pass == 1) return 1;
    const TileTuner::Tiling planned{loop.body.steps.front(), programs.steps.front()};
    const auto& tile_tuner = planned.programs.tile_tuner;
    // A short pass of streaming tiles takes as long as a full one.
    if (const auto* const stencil = planned.step.kernel.as<ir::Stencil>();
        stencil != nullptr && stencil->streams)
        return std::min(steps_left, (tile_tuner ? tile_tuner->next(planned) : planned).step.launch.steps);
    const auto& tuner = planned.programs.tuner;
    const auto parameter = tuner ? tuner->next_parameter() : std::nullopt;
    return ir::even_pass(steps_left, parameter.value_or(loop.steps_per_pass));
}

}  // namespace

std::shared_ptr<Buffer> Executor::allocate(std::int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    return std::make_shared<Buffer>(*this, Allocation(pool_, ir::allocation_bytes(bytes)));
}

std::shared_ptr<Buffer> Executor::upload(std::span<const std::byte> data) {
    const std::scoped_lock lock(mutex_);
    auto buffer = std::make_shared<Buffer>(*this, Allocation(pool_, ir::allocation_bytes(std::ssize(data))));
    if (!data.empty()) backend_->upload(buffer->allocation.memory(), data);
    return buffer;
}

void Executor::download(const Buffer& buffer, std::span<std::byte> data) {
    const std::scoped_lock lock(mutex_);
    if (!data.empty()) backend_->download(buffer.allocation.memory(), data);
}

void Executor::synchronize() {
    const std::scoped_lock lock(mutex_);
    backend_->synchronize();
}

Profile Executor::profile() {
    const std::scoped_lock lock(mutex_);
    return profiler_.read();
}

void Executor::move_here(Buffer& buffer) {
    std::vector<std::byte> data(buffer.allocation.bytes());
    buffer.holder().download(buffer, data);
    const auto moved = upload(data);
    if (const auto loan = buffer.loan.lock()) loan->left.push_back(std::move(buffer.allocation));
    buffer.allocation = std::move(moved->allocation);
    buffer.home = this;
}

std::shared_ptr<Buffer> Executor::resized(Buffer& buffer, std::int64_t bytes) {
    if (buffer.home != this) move_here(buffer);
    const std::scoped_lock lock(mutex_);
    auto copy = std::make_shared<Buffer>(*this, Allocation(pool_, bytes));
    backend_->copy(buffer.allocation.memory(), copy->allocation.memory(),
                   std::min(bytes, buffer.allocation.bytes()));
    return copy;
}

Programs Executor::prepare(const ir::Plan& plan, bool fast_math) {
    const std::scoped_lock lock(mutex_);
    Programs programs = find_or_compile(plan, fast_math);
    add_tile_tuners(plan, 1, fast_math, programs);
    return programs;
}

Programs Executor::find_or_compile(const ir::Plan& plan, bool fast_math) {
    std::vector<std::shared_ptr<Program>> found;
    std::vector<ir::Hash> new_keys;
    std::vector<const ir::Kernel*> new_kernels;
    std::vector<std::pair<std::size_t, int>> gaps;  // A place in `found`, and the new kernel that fills it.
    ir::for_each_kernel(plan, [&](const ir::Step& step) {
        ir::Hash key = ir::hash_of(step.kernel);
        key.high += fast_math ? 1 : 0;
        const auto* known = programs_.find(key);
        if (known == nullptr) gaps.emplace_back(found.size(), ir::intern(new_keys, key));
        if (new_keys.size() > new_kernels.size()) new_kernels.push_back(&step.kernel);
        found.push_back(known != nullptr ? *known : nullptr);
    });
    counters().memory_hits += std::ssize(found) - std::ssize(new_kernels);
    const auto made = backend_->prepare_all(new_kernels, fast_math);
    for (std::size_t k = 0; k < made.size(); ++k) programs_.insert(new_keys[k], made[k], 1);
    for (const auto& [place, kernel] : gaps) found[place] = made[kernel];

    std::span<const std::shared_ptr<Program>> rest = found;
    Programs programs = arrange(plan, rest);
    programs.new_kernels = static_cast<int>(made.size());
    return programs;
}

Programs Executor::arrange(const ir::Plan& plan, std::span<const std::shared_ptr<Program>>& rest) {
    Programs programs;
    for (const ir::Step& step : plan.steps) {
        if (step.loop) {
            programs.steps.push_back(arrange(step.loop->body, rest));
            continue;
        }
        programs.steps.push_back(
            {.kernel = rest.front(), .tuner = tuner_for(step), .moves = ir::moves(step.launch)});
        rest = rest.subspan(1);
    }
    return programs;
}

void Executor::add_tile_tuners(const ir::Plan& plan, std::int64_t steps, bool fast_math, Programs& programs) {
    for (std::size_t k = 0; k < plan.steps.size(); ++k) {
        if (const auto& loop = plan.steps[k].loop) {
            add_tile_tuners(loop->body, loop->steps_per_pass > 1 ? loop->steps : 1, fast_math,
                            programs.steps[k]);
        } else if (TileTuner::suits(plan.steps[k], backend_->limits())) {
            programs.steps[k].tile_tuner = std::make_shared<TileTuner>(
                steps, *backend_,
                [this, fast_math](const ir::Plan& rivals) { return find_or_compile(rivals, fast_math); });
        }
    }
}

std::shared_ptr<Tuner> Executor::tuner_for(const ir::Step& step) {
    const auto subject = Tuner::subject_of(step, backend_->limits());
    if (!subject) return nullptr;
    const auto* known = tuners_.find(*subject);
    return known != nullptr ? *known
                            : tuners_.insert(*subject, std::make_shared<Tuner>(*subject, step, *backend_), 1);
}

void Executor::run(const ir::Plan& plan, const Programs& programs, Frame& frame,
                   std::span<const ir::Bits> scalars, const ir::Indices& indices) {
    for (const auto& input : frame) {
        if (input->home != this) move_here(*input);
    }
    const std::scoped_lock lock(mutex_);
    for (const std::int64_t bytes : std::span(plan.buffer_bytes).subspan(plan.input_count)) {
        frame.push_back(std::make_shared<Buffer>(*this, Allocation(pool_, bytes)));
    }
    run_steps(plan, programs, frame, {.scalars = scalars, .indices = indices});
}

void Executor::run_steps(const ir::Plan& plan, const Programs& programs, Frame& frame, const Moment& moment) {
    for (std::size_t k = 0; k < plan.steps.size(); ++k) {
        if (plan.steps[k].loop) {
            run_loop(plan.steps[k], programs.steps[k], frame, moment);
        } else if (const auto& tile_tuner = programs.steps[k].tile_tuner) {
            tile_tuner->run({plan.steps[k], programs.steps[k]}, moment.steps,
                            [&](const TileTuner::Tiling& tiling) {
                                run_kernel(tiling.step, tiling.programs, frame, moment);
                            });
        } else {
            run_kernel(plan.steps[k], programs.steps[k], frame, moment);
        }
    }
}

void Executor::run_loop(const ir::Step& step, const Programs& programs, Frame& frame, const Moment& moment) {
    const ir::Loop& loop = *step.loop;
    // The series of an enclosing loop stand still while this one runs.
    std::vector<ir::Bits> scalars(moment.scalars.begin(), moment.scalars.end());
    for (const ir::Series& series : moment.series) {
        scalars.resize(std::max<std::size_t>(scalars.size(), series.slot + 1));
        scalars[series.slot] = value_in_step(series, moment.step(), moment.scalars);
    }

    Frame inner;
    for (const int buffer : step.buffers) inner.push_back(frame[buffer]);
    Frame next(inner.size());
    ir::Indices indices = moment.indices;
    for (std::int64_t& done = indices[ir::step_index] = 0; done < loop.steps;) {
        const std::int64_t steps = steps_of_next_pass(loop, programs, loop.steps - done);
        run_steps(loop.body, programs, inner, {scalars, loop.series, indices, steps});
        done += steps;
        for (std::size_t k = 0; k < inner.size(); ++k) next[k] = std::move(inner[loop.handover[k]]);
        inner.swap(next);
    }
    for (std::size_t k = 0; k < inner.size(); ++k) frame[step.buffers[k]] = std::move(inner[k]);
}

void Executor::run_kernel(const ir::Step& step, const Programs& programs, const Frame& frame,
                          const Moment& moment) {
    if (is_interrupted()) fail("eval: it was interrupted");
    memories_.clear();
    for (const int buffer : step.buffers) memories_.push_back(&frame[buffer]->allocation.memory());
    gather_scalars(step, moment);
    const bool differs = programs.moves || moment.steps != step.launch.steps;
    if (differs) {
        launch_ = step.launch;
        launch_.steps = moment.steps;
        ir::move_to(moment.indices, launch_);
        ir::place_windows(step.kernel, moment.indices, launch_);
        if (!launch_.moving_extents.empty()) ir::share_out(step.kernel, backend_->limits(), {}, launch_);
    }
    const Dispatch dispatch{differs ? launch_ : step.launch, memories_, arguments_};
    const bool timed = profiling();
    if (timed) profiler_.begin();
    programs.tuner ? programs.tuner->dispatch(*backend_, step.kernel, *programs.kernel, dispatch)
                   : backend_->dispatch(*programs.kernel, dispatch);
    if (timed) profiler_.end(step.kernel, dispatch.launch);
}

void Executor::gather_scalars(const ir::Step& step, const Moment& moment) {
    const std::size_t count = step.scalars.size();
    const std::size_t stride = step.kernel.series.count;
    arguments_.resize(count + stride * (moment.steps - 1));
    for (std::size_t k = 0; k < count; ++k) {
        const ir::ScalarSource& source = step.scalars[k];
        const auto series = std::ranges::find(moment.series, source.slot, &ir::Series::slot);
        if (series == moment.series.end()) {
            arguments_[k] = source.slot < 0 ? source.literal : moment.scalars[source.slot];
            continue;
        }
        for (std::int64_t s = 0; s < moment.steps; ++s)
            arguments_[k + s * stride] = value_in_step(*series, moment.step() + s, moment.scalars);
    }
}

}  // namespace vgpu::runtime
