#pragma once

#include <cstddef>
#include <span>

#include "ir/graph/operation.hpp"

namespace vgpu::runtime {

struct Memory;

/// Computes one operation at a time on the host, with no plan, and with the bits that the CPU's kernels give.
class Calculator {
public:
    /// The readable bytes that must follow an elementwise operand or the terms of a reduction.
    static constexpr std::size_t slack = 256;
    /// The most terms of a reduction.
    static constexpr std::int64_t most_terms = 4096;

    /// Dense elements. The scalar or the iota that a view looks at needs none.
    struct Operand {
        const ir::Operation* operation = nullptr;
        const std::byte* data = nullptr;
    };

    virtual ~Calculator() = default;

    /// Takes leaves, elementwise ops, views, gathers, updates, and reductions over all axes. The result of an
    /// update must hold its base already.
    virtual void compute(const ir::Operation& operation, std::span<const Operand> operands,
                         std::byte* result) = 0;
    /// An elementwise op on single elements, of which the last has the type `from`.
    virtual ir::Bits apply(ir::Op op, DType from, DType to, const std::array<ir::Bits, 3>& operands) = 0;
    /// For memory of the back end that made this.
    virtual std::byte* address_of(Memory& memory) const = 0;
};

}  // namespace vgpu::runtime
