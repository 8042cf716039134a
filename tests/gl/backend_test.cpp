#include <doctest/doctest.h>

#include <array>

#include "rig.hpp"
#include "runtime/inspect/counters.hpp"

namespace vgpu::gl {
namespace {

using doctest::Contains;

/// A kernel that adds up its inputs.
ir::Kernel sum_of(int inputs) {
    ir::Kernel kernel{.buffers = std::vector(inputs + 1, uint32), .input_count = inputs};
    for (int k = 0; k <= inputs; ++k) kernel.accesses.push_back({.buffer = k, .walk = ir::Walk::dense});
    ir::Body& body = kernel.bodies.emplace_back();
    for (int k = 0; k < inputs; ++k) {
        const int total = static_cast<int>(body.statements.size()) - 1;
        body.statements.push_back({.op = ir::Op::load, .type = uint32, .access = k});
        if (k > 0) body.statements.push_back({ir::Op::add, uint32, {total, total + 1, -1}});
    }
    body.stores.push_back(
        {.value = static_cast<int>(body.statements.size()) - 1, .buffer = inputs, .access = inputs});
    return kernel;
}

struct Fixture {
    std::unique_ptr<runtime::Backend> backend = make_backend({.api = tested_api()});
    const ir::Limits& limits = backend->limits();
};

TEST_CASE_FIXTURE(Fixture, "VGPU_LIMITS=es31-min lowers the limits") {
    const ir::Limits expected = runtime::settings().limits == runtime::LoweredLimits::es31_minimum
                                    ? ir::Limits::es31_minimum()
                                    : Rig().worker->info().limits;
    CHECK(limits.buffers == expected.buffers);
    CHECK(limits.invocations == expected.invocations);
    CHECK(limits.family.dispatch_work == expected.family.dispatch_work);
}

TEST_CASE_FIXTURE(Fixture, "an upload has its own copy of the data, whether it is queued or not") {
    for (const std::size_t count : {64, 1 << 16}) {
        const auto memory = backend->allocate(count * sizeof(std::uint32_t));
        Words words(count, 7);
        backend->upload(*memory, std::as_bytes(std::span(words)));
        words.assign(count, 0);
        backend->download(*memory, std::as_writable_bytes(std::span(words)));
        CHECK((words == Words(count, 7)));
    }
}

TEST_CASE_FIXTURE(Fixture, "a kernel with more buffers than the device has is refused") {
    CHECK(backend->prepare(sum_of(limits.buffers - 1), false));
    CHECK_THROWS_WITH_AS(backend->prepare(sum_of(limits.buffers), false),
                         Contains("buffers, but the device allows"), Error);
}

TEST_CASE_FIXTURE(Fixture, "an array that is larger than a storage block is refused") {
    const auto program = backend->prepare(sum_of(1), false);
    const auto memory = backend->allocate(256);
    const std::int64_t size = limits.buffer_bytes / 4 + 1;
    const ir::Launch launch{.extents = {1}, .addresses = {{}, {}}, .buffer_sizes = {size, size}};
    const std::array buffers{memory.get(), memory.get()};
    CHECK_THROWS_WITH_AS(backend->dispatch(*program, {launch, buffers, {}}), Contains("bytes in one buffer"),
                         Error);
}

TEST_CASE_FIXTURE(Fixture, "a second context takes a kernel from the disk, if the driver has binaries") {
    backend->prepare(sum_of(2), false);
    const std::int64_t compiles = runtime::counters().compiles, hits = runtime::counters().disk_hits;
    Fixture().backend->prepare(sum_of(2), false);
    const bool binaries = Rig().worker->info().program_binaries;
    CHECK(runtime::counters().disk_hits - hits == (binaries ? 1 : 0));
    CHECK(runtime::counters().compiles - compiles == (binaries ? 0 : 1));
}

TEST_CASE("memory and programs may outlive their back end") {
    auto backend = make_backend({.api = tested_api()});
    auto memory = backend->allocate(256);
    auto program = backend->prepare(sum_of(1), false);
    backend.reset();
    CHECK_NOTHROW(memory.reset());
    CHECK_NOTHROW(program.reset());
}

}  // namespace
}  // namespace vgpu::gl
