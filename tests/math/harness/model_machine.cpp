#include <bit>
#include <map>

#include "codegen/routine/lower.hpp"
#include "machine.hpp"
#include "model.hpp"

namespace vgpu::test {
namespace {

constexpr codegen::MathTarget desktop_gl{
    .exact_division = false, .native_int64 = false, .fused_multiply_add = true};
constexpr codegen::MathTarget es{.exact_division = false, .keeps_order = false, .native_int64 = false};

const std::map<std::string_view, Model> models{
    {"cpu_without_fma", {}},
    {"desktop_gpu", {.target = desktop_gl, .fuses = true, .is_gpu = true}},
    {"desktop_gpu_without_fma", {.target = desktop_gl, .is_gpu = true}},
    {"small_gpu", {.target = es, .is_gpu = true}},
};

/// float16 goes in and out as float32.
DType carrier(DType type) { return type == float16 ? float32 : type; }

ir::Bits encode(Real x, DType type) {
    if (carrier(type) == float32) return std::bit_cast<std::uint32_t>(static_cast<float>(x));
    if (type == float64) return std::bit_cast<std::uint64_t>(static_cast<double>(x));
    return ir::bytes_of(type) == 8 ? to_bits(x) : static_cast<std::uint32_t>(to_bits(x));
}

/// Does not cut a narrow integer down, since the next op in a kernel would not either.
Real decode(ir::Bits bits, DType type) {
    if (carrier(type) == float32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (type == float64) return std::bit_cast<double>(bits);
    return from_bits(bits, codegen::transfer_type(type));
}

ir::Body body_for(const std::vector<Call>& calls, DType type) {
    ir::Body body;
    const auto add = [&](const ir::Statement& statement) {
        body.statements.push_back(statement);
        return static_cast<int>(body.statements.size()) - 1;
    };
    const auto cast = [&](int value, DType to) { return add({Op::cast, to, {value, -1, -1}}); };
    const int x = cast(add({Op::load, carrier(type)}), type);
    const int y = cast(add({Op::load, carrier(type)}), type);
    for (const Call& call : calls) {
        const int value = add({call.op, call.result, {x, ir::info(call.op).arity == 2 ? y : -1, -1}});
        body.stores.push_back({.value = cast(value, carrier(call.result))});
    }
    return body;
}

std::vector<Column> run_on(const Model& model, const std::vector<Call>& calls, const Arguments& arguments) {
    const codegen::Module module = codegen::lower(body_for(calls, arguments.type), model.target).module;
    std::vector<Column> columns(calls.size());
    for (std::size_t i = 0; i < arguments.x.size(); ++i) {
        const std::array point{encode(arguments.x[i], arguments.type),
                               encode(arguments.y[i], arguments.type)};
        const std::vector<ir::Bits> results = simulate(model, module, point);
        for (std::size_t k = 0; k < calls.size(); ++k)
            columns[k].push_back(decode(results[k], calls[k].result));
    }
    return columns;
}

}  // namespace

Machine model_machine(std::string_view name) {
    const Model& model = models.at(name);
    return {std::string(name), model.is_gpu, std::bind_front(run_on, model)};
}

}  // namespace vgpu::test
