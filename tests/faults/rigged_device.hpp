#pragma once

#include <algorithm>
#include <functional>

#include "backend_cpu/cpu_backend.hpp"
#include "cases/support.hpp"
#include "frontend/array/transfer.hpp"

/// What a test does to a device, and what it sees of it.
struct Rigging {
    std::size_t most_bytes = std::numeric_limits<std::size_t>::max();
    std::size_t bytes = 0;  ///< Allocated now, the pool's spares included.
    std::function<void()> before_dispatch = [] {};
    bool skips_dispatches = false;
};

/// The CPU's back end, behind a rigging.
class RiggedBackend final : public vg::runtime::Backend {
public:
    using Memory = vg::runtime::Memory;

    RiggedBackend(Rigging& rigging, const vg::cpu::Options& options)
        : rigging_(rigging), cpu_(vg::cpu::make_backend(options)) {}

    std::string description() const override { return "rigged"; }
    const vg::ir::Limits& limits() const override { return cpu_->limits(); }
    vg::runtime::Language language() const override { return cpu_->language(); }
    void synchronize() override {}

    std::unique_ptr<Memory> allocate(std::size_t bytes) override {
        if (bytes > rigging_.most_bytes - rigging_.bytes) throw vg::runtime::OutOfMemory("no room");
        return std::make_unique<Counted>(cpu_->allocate(bytes), bytes, rigging_);
    }
    void upload(Memory& memory, std::span<const std::byte> data) override {
        cpu_->upload(*real(&memory), data);
    }
    void download(Memory& memory, std::span<std::byte> data) override {
        cpu_->download(*real(&memory), data);
    }

    std::shared_ptr<vg::runtime::Program> prepare(const vg::ir::Kernel& kernel, bool fast_math) override {
        return cpu_->prepare(kernel, fast_math);
    }
    void dispatch(vg::runtime::Program& program, const vg::runtime::Dispatch& dispatch) override {
        rigging_.before_dispatch();
        if (rigging_.skips_dispatches) return;
        std::vector<Memory*> buffers(dispatch.buffers.size());
        std::ranges::transform(dispatch.buffers, buffers.begin(), real);
        cpu_->dispatch(program, {dispatch.launch, buffers, dispatch.scalars});
    }

private:
    struct Counted final : Memory {
        Counted(std::unique_ptr<Memory> inner, std::size_t size, Rigging& owner)
            : memory(std::move(inner)), bytes(size), rigging(owner) {
            rigging.bytes += bytes;
        }
        ~Counted() override { rigging.bytes -= bytes; }

        std::unique_ptr<Memory> memory;
        std::size_t bytes;
        Rigging& rigging;
    };
    static Memory* real(Memory* memory) { return static_cast<Counted*>(memory)->memory.get(); }

    Rigging& rigging_;
    std::unique_ptr<Backend> cpu_;
};

struct RiggedDevice : Rigging {
    explicit RiggedDevice(const vg::cpu::Options& options = {.jit = vg::runtime::JitMode::never})
        : device("rigged", std::make_unique<RiggedBackend>(*this, options), nullptr) {}

    Array filled(std::int64_t count, float value) {
        const std::vector<float> data(count, value);
        return vg::frontend::upload(device, {count}, vg::float32, std::as_bytes(std::span(data)));
    }

    vg::runtime::Device device;
};
