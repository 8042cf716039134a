#pragma once

#include <cstring>
#include <functional>
#include <span>
#include <vector>

#include "backend_cpu/cpu_backend.hpp"

namespace vgpu::test {

using Bytes = std::vector<std::byte>;
using ir::Op;
using runtime::JitMode;

template <class T>
Bytes bytes_from(const std::vector<T>& elements) {
    const auto bytes = std::as_bytes(std::span(elements));
    return {bytes.begin(), bytes.end()};
}

template <class T>
std::vector<T> elements_from(const Bytes& bytes) {
    std::vector<T> elements(bytes.size() / sizeof(T));
    std::memcpy(elements.data(), bytes.data(), bytes.size());
    return elements;
}

/// Whole numbers from -8 to 8, whose sums and products are exact in any order.
template <class T>
std::vector<T> small_numbers(std::int64_t count, std::uint32_t seed = 1) {
    std::vector<T> numbers(count);
    for (T& number : numbers) {
        seed = seed * 1664525 + 1013904223;
        number = static_cast<T>(static_cast<int>((seed >> 16) % 17) - 8);
    }
    return numbers;
}

/// A kernel that is put together by hand, with its launch and its data.
struct Rig {
    Rig(ir::Schedule schedule, std::vector<std::int64_t> extents);

    /// These return the number of a buffer. Inputs come first.
    int input(DType type, Bytes contents);
    int output(DType type, std::int64_t size);

    /// The domain's own row-major positions.
    ir::Affine dense() const;
    int access(int buffer, const ir::Affine& address);

    /// These return the number of a statement.
    int load(int buffer, const ir::Affine& address);
    int load(int buffer) { return load(buffer, dense()); }
    int iota(const ir::Affine& address);
    int inside(const ir::Box& box);
    int scalar(DType type, ir::Bits bits);
    int apply(Op op, DType type, const std::vector<int>& operands, int buffer = -1);
    int add(const ir::Statement& statement);
    /// The kernel's last body, which takes new statements.
    ir::Body& body();

    /// Stores a statement in a new dense output.
    void store(int value);

    /// The contents of the outputs after one launch.
    std::vector<Bytes> run(const cpu::Options& options = {.jit = JitMode::never}) const;

    /// The same, but the test fails unless `tier` ran: a kernel that the compiler rejects is interpreted.
    std::vector<Bytes> run_in(JitMode tier) const;

    template <class T>
    std::vector<T> result(const cpu::Options& options = {.jit = JitMode::never}) const {
        return elements_from<T>(run(options).front());
    }

    std::int64_t points() const;
    /// Visits the points of the domain in row-major order.
    void for_each_point(const std::function<void(const ir::PerAxis&)>& visit) const;

    ir::Kernel kernel;
    ir::Launch launch;
    std::vector<Bytes> data;
    std::vector<ir::Bits> scalars;
};

std::int64_t address_at(const ir::Affine& address, const ir::PerAxis& point);

/// How many kernels this process has compiled, or loaded from the disk cache.
std::int64_t native_kernels();

}  // namespace vgpu::test
