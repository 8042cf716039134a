#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "ir/base/limits.hpp"
#include "ir/kernel/kernel.hpp"
#include "ir/kernel/launch.hpp"
#include "runtime/host/calculator.hpp"
#include "vgpu/error.hpp"

namespace vgpu::runtime {

/// What `Backend::allocate` throws, so that the pool can free what it holds and try again.
class OutOfMemory : public Error {
public:
    using Error::Error;
};

/// An allocation on a device. Any thread may destroy it, even while submitted work uses it.
struct Memory {
    virtual ~Memory() = default;
};

/// A kernel that is ready to run. It may be destroyed as freely as `Memory`.
struct Program {
    virtual ~Program() = default;
};

struct Dispatch {
    const ir::Launch& launch;
    std::span<Memory* const> buffers;  ///< As in `Kernel::buffers`.
    std::span<const ir::Bits> scalars;
};

/// Notes when a device passes points in its work.
class Timer {
public:
    using Time = std::chrono::steady_clock::time_point;

    virtual ~Timer() = default;

    /// Adds a point after the work that has been submitted.
    virtual void mark() = 0;
    /// Waits for the points since the last call, and gives the time of each, or none if they were disturbed.
    virtual std::vector<Time> collect() = 0;
};

/// Memory that the application owns: an address on the CPU, or the name of a GL buffer.
using Foreign = std::variant<const void*, unsigned>;

/// The language of a back end's kernels.
enum class Language : std::uint8_t { c, glsl, glsl_es };

/// One device's driver. The caller makes one call at a time, from any thread. Calls take effect in order.
class Backend {
public:
    virtual ~Backend() = default;

    /// The hardware and its driver, for people to read.
    virtual std::string description() const = 0;
    virtual const ir::Limits& limits() const = 0;
    virtual Language language() const = 0;

    /// `bytes` is a positive multiple of 256. The contents are unspecified.
    virtual std::unique_ptr<Memory> allocate(std::size_t bytes) = 0;
    /// Copies to the start of `memory`. `data` may be reused on return.
    virtual void upload(Memory& memory, std::span<const std::byte> data) = 0;
    /// Waits for earlier work, and copies from the start of `memory`.
    virtual void download(Memory& memory, std::span<std::byte> data) = 0;

    /// Makes a program from the disk cache or from source, and counts which in `counters()`.
    /// The caller keeps programs in memory, by kernel.
    virtual std::shared_ptr<Program> prepare(const ir::Kernel& kernel, bool fast_math) = 0;
    /// The same for several kernels, which a back end may compile side by side.
    virtual std::vector<std::shared_ptr<Program>> prepare_all(std::span<const ir::Kernel* const> kernels,
                                                              bool fast_math) {
        std::vector<std::shared_ptr<Program>> programs;
        for (const ir::Kernel* kernel : kernels) programs.push_back(prepare(*kernel, fast_math));
        return programs;
    }
    /// Submits a launch, and counts it. It may return before the work is done.
    virtual void dispatch(Program& program, const Dispatch& dispatch) = 0;
    /// Waits for all submitted work.
    virtual void synchronize() = 0;

    /// A timer on the device's own clock, or null if it has none. Its calls count as calls of the back end.
    virtual std::unique_ptr<Timer> make_timer() { return nullptr; }

    /// Null unless the back end is the host.
    virtual std::unique_ptr<Calculator> make_calculator() const { return nullptr; }

    // A back end that shares nothing with the application leaves the rest as it is.

    /// Wraps `bytes` of the application's memory, which is only ever read. It need have no slack at its end.
    virtual std::unique_ptr<Memory> borrow(Foreign /*memory*/, std::size_t /*bytes*/) {
        throw Error("borrow: this device cannot borrow memory");
    }
    virtual void copy(Memory& from, Memory& to, std::size_t bytes) {
        std::vector<std::byte> data(bytes);
        download(from, data);
        upload(to, data);
    }
    /// Waits for earlier work, and gives the address at which the host can read and write an allocation for
    /// as long as it lives. Null if the host does not share the device's memory.
    virtual std::byte* map(Memory& /*memory*/) { return nullptr; }
    /// The name of an allocation in the application's GL context, if the device is such a context.
    virtual std::optional<unsigned> gl_name(Memory& /*memory*/) { return std::nullopt; }
};

}  // namespace vgpu::runtime
