#include "backend_cpu/calculator.hpp"

#include <cstring>
#include <unordered_map>

#include "backend_cpu/blocks/element_types.hpp"
#include "backend_cpu/blocks/strided.hpp"
#include "backend_cpu/interpreter/interpreter.hpp"
#include "backend_cpu/kernels/combine.hpp"
#include "ir/graph/index.hpp"

namespace vgpu::cpu {
namespace {

using ir::Op;
using runtime::Calculator;

static_assert(Calculator::slack >= codegen::stream_slack && Calculator::most_terms <= block_points);

ir::Kernel kernel_of_one_op(Op op, DType from, DType to) {
    ir::Kernel kernel{.bodies = {{}}, .buffers = {to}, .accesses = {{}}};
    std::vector<ir::Statement>& statements = kernel.body().statements;
    ir::Statement result{.op = op, .type = to};
    for (int k = 0; k < ir::info(op).arity; ++k) {
        statements.push_back({.type = op == Op::where && k == 0 ? bool_ : from, .access = 0});
        result.operands[k] = k;
    }
    kernel.body().stores = {{.value = static_cast<int>(statements.size())}};
    statements.push_back(result);
    return kernel;
}

struct InterpretedOp {
    InterpretedOp(Op op, DType from, DType to) : code(assemble({kernel_of_one_op(op, from, to), 0})) {}

    Bytecode code;
    Scratch scratch{{}};
    Interpreter interpreter{code, {}, {}, scratch};
};

Block block_over(const Shape& shape) {
    Block block;
    for (int axis = 0; axis < ir::rank_of(shape); ++axis) block.add_span(axis, static_cast<int>(shape[axis]));
    return block;
}

void fill_with(ir::Bits bits, int bytes, std::int64_t count, std::byte* result) {
    with_word_type(bytes, [&]<class Word>(Word) {
        std::fill_n(elements<Word>(result), count, static_cast<Word>(bits));
    });
}

codegen::BlockBuffer buffer_of_operand(const Calculator::Operand& operand) {
    return {const_cast<std::byte*>(operand.data), ir::element_count(operand.operation->shape)};
}

void read_view(const ir::Operation& view, const Calculator::Operand& source, std::byte* result) {
    const int bytes = ir::bytes_of(view.type);
    const ir::Affine address = view.op == Op::view ? ir::address_of({view.map}, source.operation->shape)
                                                   : ir::Affine{view.map.start[0], view.map.step};
    const Block block = block_over(view.shape);
    if (source.data != nullptr) return read_strided(block, address, buffer_of_operand(source), bytes, result);
    if (source.operation->op == Op::iota) return fill_addresses(block, address, bytes, result);
    fill_with(source.operation->bits, bytes, block.count, result);
}

class CpuCalculator final : public Calculator {
public:
    void compute(const ir::Operation& operation, std::span<const Operand> operands,
                 std::byte* result) override {
        const std::int64_t count = ir::element_count(operation.shape);
        const int bytes = ir::bytes_of(operation.type);
        if (count == 0) return;
        switch (operation.op) {
            case Op::scalar: return fill_with(operation.bits, bytes, count, result);
            case Op::iota: return fill_addresses(block_over(count), {0, {1}}, bytes, result);
            case Op::view:
            case Op::restride: return read_view(operation, operands[0], result);
            case Op::materialise: return void(std::memcpy(result, operands[0].data, count * bytes));
            case Op::gather:
                return look_up(buffer_of_operand(operands[0]), operation.type, operands[1].data,
                               operands[1].operation->type, result, static_cast<int>(count));
            case Op::update:
                if (ir::element_count(operands[1].operation->shape) == 0) return;
                return write_strided(block_over(operands[1].operation->shape),
                                     ir::address_of({operation.map}, operation.shape), {result, count}, bytes,
                                     operands[1].data);
            case Op::reduce: return reduce(operation, operands[0], result);
            default: return map(operation, count, operands, result);
        }
    }

    ir::Bits apply(Op op, DType from, DType to, const std::array<ir::Bits, 3>& operands) override {
        for (std::size_t k = 0; k < operands.size(); ++k) single_elements_[k][0] = operands[k];
        const auto stream = [&](int k) {
            return reinterpret_cast<const std::byte*>(single_elements_[k].data());
        };
        const std::array inputs{stream(0), stream(1), stream(2)};
        ir::Bits result = 0;
        auto* const output = reinterpret_cast<std::byte*>(&result);
        interpreter_for(op, from, to).run(1, inputs.data(), &output);
        return result;
    }

    std::byte* address_of(runtime::Memory& memory) const override {
        return static_cast<HostMemory&>(memory).data();
    }

private:
    Interpreter& interpreter_for(Op op, DType from, DType to) {
        const int key = static_cast<int>(op) << 16 | static_cast<int>(from) << 8 | static_cast<int>(to);
        return ops_.try_emplace(key, op, from, to).first->second.interpreter;
    }

    void map(const ir::Operation& operation, std::int64_t count, std::span<const Operand> operands,
             std::byte* result) {
        std::array<const std::byte*, 3> inputs{};
        for (std::size_t k = 0; k < operands.size(); ++k) {
            inputs[k] = operands[k].data;
            if (count == 1 || !operands[k].operation->shape.empty()) continue;
            const int bytes = ir::bytes_of(operands[k].operation->type);
            std::vector<std::byte>& copies = repeated_[k];
            copies.resize(std::max(copies.size(), count * bytes + slack));
            ir::Bits bits = 0;
            std::memcpy(&bits, inputs[k], bytes);
            fill_with(bits, bytes, count, copies.data());
            inputs[k] = copies.data();
        }
        interpreter_for(operation.op, operands.back().operation->type, operation.type)
            .run(count, inputs.data(), &result);
    }

    static void reduce(const ir::Operation& reduction, const Operand& terms, std::byte* result) {
        const Combiner combiner = combiner_for(reduction.combine, reduction.type);
        combiner.identity(result, 1);
        const auto count = static_cast<int>(ir::element_count(terms.operation->shape));
        if (count == 0) return;
        alignas(ir::Bits) std::array<std::byte, sizeof(ir::Bits)> total{};
        combiner.rows(terms.data, 1, count, total.data());
        combiner.pairs(total.data(), result, result, 1);
    }

    std::unordered_map<int, InterpretedOp> ops_;
    std::array<std::vector<std::byte>, 3> repeated_;
    alignas(cache_line) std::array<std::array<ir::Bits, chunk_lanes>, 3> single_elements_{};
};

}  // namespace

std::unique_ptr<Calculator> make_calculator() { return std::make_unique<CpuCalculator>(); }

}  // namespace vgpu::cpu
