#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace vgpu::cpu {

/// The system's C compiler, with the flags that kernels need on this CPU.
class CCompiler {
public:
    /// `program` is a path, or a name to look for in PATH.
    CCompiler(const std::string& program, std::chrono::milliseconds time_limit);

    bool found() const { return !identity_.empty(); }

    /// Changes whenever the compiler, its flags or the CPU's instructions do. It costs no process.
    const std::string& identity() const { return identity_; }

    /// The bytes of a shared library. Throws if the compiler fails, takes too long or is cancelled.
    std::vector<std::byte> build(std::string_view source, const std::atomic<bool>& cancelled) const;

private:
    std::chrono::milliseconds time_limit_;
    std::vector<std::string> command_;
    std::string identity_;
};

}  // namespace vgpu::cpu
