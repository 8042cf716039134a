#include "rig.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <chrono>
#include <numeric>

#include "runtime/inspect/counters.hpp"

namespace vgpu::test {

Rig::Rig(ir::Schedule schedule, std::vector<std::int64_t> extents) {
    kernel.schedule = std::move(schedule);
    kernel.rank = static_cast<int>(extents.size());
    launch.extents = std::move(extents);
}

int Rig::input(DType type, Bytes contents) {
    const int buffer = output(type, std::ssize(contents) / ir::bytes_of(type));
    data.back() = std::move(contents);
    ++kernel.input_count;
    return buffer;
}

int Rig::output(DType type, std::int64_t size) {
    kernel.buffers.push_back(type);
    launch.buffer_sizes.push_back(size);
    data.emplace_back(size * ir::bytes_of(type));
    return static_cast<int>(data.size()) - 1;
}

ir::Affine Rig::dense() const { return {0, ir::dense_strides(launch.extents)}; }

int Rig::access(int buffer, const ir::Affine& address) {
    kernel.accesses.push_back({.buffer = buffer});
    launch.addresses.push_back(address);
    return static_cast<int>(launch.addresses.size()) - 1;
}

int Rig::load(int buffer, const ir::Affine& address) {
    return add({.op = Op::load, .type = kernel.buffers[buffer], .access = access(buffer, address)});
}

int Rig::iota(const ir::Affine& address) {
    return add({.op = Op::iota, .type = int32, .access = access(-1, address)});
}

int Rig::inside(const ir::Box& box) {
    launch.boxes.push_back(box);
    return add({.op = Op::inside, .type = bool_, .box = static_cast<int>(launch.boxes.size()) - 1});
}

int Rig::scalar(DType type, ir::Bits bits) {
    scalars.push_back(bits);
    return add({.op = Op::scalar, .type = type, .argument = static_cast<int>(scalars.size()) - 1});
}

int Rig::apply(Op op, DType type, const std::vector<int>& operands, int buffer) {
    ir::Statement statement{.op = op, .type = type, .buffer = buffer};
    std::ranges::copy(operands, statement.operands.begin());
    return add(statement);
}

int Rig::add(const ir::Statement& statement) {
    body().statements.push_back(statement);
    return static_cast<int>(body().statements.size()) - 1;
}

ir::Body& Rig::body() { return kernel.bodies.empty() ? kernel.bodies.emplace_back() : kernel.bodies.back(); }

void Rig::store(int value) {
    const int buffer = output(body().statements[value].type, points());
    body().stores.push_back({.value = value, .buffer = buffer, .access = access(buffer, dense())});
}

std::vector<Bytes> Rig::run(const cpu::Options& options) const {
    const auto backend = cpu::make_backend(options);
    std::vector<std::unique_ptr<runtime::Memory>> owners;
    std::vector<runtime::Memory*> buffers;
    for (const Bytes& contents : data) {
        owners.push_back(backend->allocate(ir::round_up(std::ssize(contents) + 1, 256)));
        buffers.push_back(owners.back().get());
        backend->upload(*buffers.back(), contents);
    }
    backend->dispatch(*backend->prepare(kernel, false), {launch, buffers, scalars});
    std::vector<Bytes> outputs(data.begin() + kernel.input_count, data.end());
    for (std::size_t k = 0; k < outputs.size(); ++k)
        backend->download(*buffers[kernel.input_count + k], outputs[k]);
    return outputs;
}

std::vector<Bytes> Rig::run_in(JitMode tier) const {
    const std::int64_t before = native_kernels();
    // The kernel may be huge, and the machine busy.
    std::vector<Bytes> outputs = run({.jit = tier, .compile_time_limit = std::chrono::hours(1)});
    REQUIRE(native_kernels() - before == (tier == JitMode::always ? std::ssize(kernel.bodies) : 0));
    return outputs;
}

std::int64_t Rig::points() const { return ir::element_count(launch.extents); }

void Rig::for_each_point(const std::function<void(const ir::PerAxis&)>& visit) const {
    ir::PerAxis point{};
    for (std::int64_t left = points(); left > 0; --left) {
        visit(point);
        for (int axis = kernel.rank - 1; axis >= 0 && ++point[axis] == launch.extents[axis]; --axis)
            point[axis] = 0;
    }
}

std::int64_t address_at(const ir::Affine& address, const ir::PerAxis& point) {
    return std::inner_product(point.begin(), point.end(), address.strides.begin(), address.offset);
}

std::int64_t native_kernels() { return runtime::counters().compiles + runtime::counters().disk_hits; }

}  // namespace vgpu::test
