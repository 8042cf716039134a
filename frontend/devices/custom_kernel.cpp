#include "vgpu/custom_kernel.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "frontend/array/checks.hpp"
#include "frontend/array/elements.hpp"
#include "frontend/autodiff/tape.hpp"
#include "frontend/devices/device_list.hpp"
#include "ir/graph/custom.hpp"
#include "runtime/record/record.hpp"

namespace vgpu {

using namespace frontend;

namespace {

/// Names go into GLSL and Graphviz as they are.
void check_identifier(Name context, std::string_view name) {
    const auto is_allowed = [](unsigned char c) { return c < 128 && (std::isalnum(c) != 0 || c == '_'); };
    if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ||
        !std::ranges::all_of(name, is_allowed)) {
        fail("{}: \"{}\" is not a name: use letters, digits and underscores", context, name);
    }
}

void check_parameters(const ir::Custom& kernel) {
    std::set<std::string> taken{"invocations"};
    for (int k = 0; k < std::ssize(kernel.parameters); ++k) {
        const auto& [name, type] = kernel.parameters[k];
        check_identifier(kernel.name, name);
        // Some drivers take such a name, and others do not.
        if ((k < kernel.arrays() ? name + "_size" : name).find("__") != std::string::npos) {
            fail("{}: the name {} would give one with two underscores in a row, which GLSL reserves",
                 kernel.name, name);
        }
        if (!taken.insert(name).second) fail("{}: the name {} is taken", kernel.name, name);
        if (k < kernel.arrays() && !taken.insert(name + "_size").second)
            fail("{}: the name {}_size is taken", kernel.name, name);
        if (type != float32 && type != int32 && type != uint32 && type != float64) {
            fail("{}: {} is {}, but GLSL has only float32, int32, uint32 and float64", kernel.name, name,
                 to_string(type));
        }
    }
}

ir::Hash hash_of(const ir::Custom& kernel) {
    std::string text = fmt::format("{} {} {} {} {}", kernel.name, kernel.outputs, kernel.inputs,
                                   kernel.group_size, kernel.on_host != nullptr);
    for (const auto& [name, type] : kernel.parameters) text += fmt::format(" {} {}", name, to_string(type));
    return ir::hash_text(text + '\n' + kernel.glsl);
}

void check_count(Name name, std::string_view what, std::size_t given, std::int64_t wanted) {
    if (std::cmp_not_equal(given, wanted))
        fail("{}: the number of {} must be {}, but is {}", name, what, wanted, given);
}

void check_array(Name name, const ir::Parameter& parameter, const Array& a) {
    if (type_of(a) != parameter.type) {
        fail("{}: {} must be {}, but is {}: use astype", name, parameter.name, to_string(parameter.type),
             to_string(type_of(a)));
    }
    if (Tape::any_has(a)) {
        fail("{}: a custom kernel has no gradient: pass {} through stop_gradient", name, parameter.name);
    }
}

Array scalar_for(Name name, const ir::Parameter& parameter, const Scalar& number, ir::Place* place) {
    const bool is_cut = number.kind == Scalar::Kind::real && !ir::is_float(parameter.type);
    if (is_cut || !fits(number, parameter.type)) {
        fail("{}: {} is {}, and cannot be {}", name, parameter.name, to_string(parameter.type),
             describe(number));
    }
    return primitive::constant(number, parameter.type, {}, place);
}

}  // namespace

struct CustomKernel::State : ir::Custom {};

std::span<std::byte> CustomKernel::Call::find(Role role, std::string_view name, DType type) const {
    const std::vector<ir::Parameter>& parameters = kernel_->parameters;
    const auto k = std::ranges::find(parameters, name, &ir::Parameter::name) - parameters.begin();
    const Role found = k < kernel_->outputs    ? Role::output
                       : k < kernel_->arrays() ? Role::input
                                               : Role::scalar;
    if (k == std::ssize(parameters) || found != role) {
        constexpr std::array roles{"output", "input", "scalar"};
        fail("{}: there is no {} {}", kernel_->name, roles.at(static_cast<std::size_t>(role)), name);
    }
    if (parameters[k].type != type) {
        fail("{}: {} is {}, not {}", kernel_->name, name, to_string(parameters[k].type), to_string(type));
    }
    return bytes_[k];
}

CustomKernel::CustomKernel(const Definition& definition) {
    const std::string& name = definition.name;
    check_identifier("CustomKernel", name);
    if (definition.outputs.empty()) fail("{}: a kernel needs an output", name);
    if (definition.glsl.empty()) fail("{}: a kernel needs its GLSL", name);
    if (definition.group_size < 1)
        fail("{}: group_size is {}, but must be at least 1", name, definition.group_size);

    const auto kernel = std::make_shared<State>(State{{.name = name,
                                                       .outputs = static_cast<int>(definition.outputs.size()),
                                                       .inputs = static_cast<int>(definition.inputs.size()),
                                                       .group_size = definition.group_size,
                                                       .glsl = definition.glsl}});
    for (const auto* list : {&definition.outputs, &definition.inputs, &definition.scalars}) {
        for (const Parameter& parameter : *list)
            kernel->parameters.push_back({parameter.name, parameter.type});
    }
    check_parameters(*kernel);
    if (definition.cpu) {
        kernel->on_host = [self = kernel.get(), cpu = definition.cpu](std::int64_t invocations, auto bytes) {
            cpu(Call(*self, invocations, bytes));
        };
    }
    kernel->hash = hash_of(*kernel);
    kernel_ = kernel;
}

std::vector<Array> CustomKernel::operator()(const Arguments& arguments) const {
    const auto& [invocations, inputs, outputs, scalars] = arguments;
    const Name name = kernel_->name;
    check_count(name, "inputs", inputs.size(), kernel_->inputs);
    check_count(name, "outputs", outputs.size(), kernel_->outputs);
    check_count(name, "scalars", scalars.size(), std::ssize(kernel_->parameters) - kernel_->arrays());
    if (invocations < 0 || invocations > ir::largest_gpu_count)
        fail("{}: set invocations to a number from 0 to {}", name, ir::largest_gpu_count);
    if (!kernel_->on_host && outputs[0].device() == "cpu") {
        runtime::Device* const gpu = open_slower_gpu(name);
        if (gpu == nullptr) fail("{}: the arrays are on the CPU, but the kernel has no cpu function", name);
        device_of(outputs[0]).leave_glsl_to(*gpu);
    }

    std::vector<Array> operands;
    const auto next_parameter = [&]() -> const ir::Parameter& {
        return kernel_->parameters[operands.size()];
    };
    for (const auto* arrays : {&outputs, &inputs}) {
        for (const Array& a : *arrays) {
            check_same_device(name, outputs[0], a);
            check_array(name, next_parameter(), a);
            operands.push_back(a);
        }
    }
    for (const Scalar& number : scalars)
        operands.push_back(scalar_for(name, next_parameter(), number, place_of(outputs[0])));
    if (invocations == 0) return outputs;

    std::vector<ir::Node*> nodes(operands.size());
    std::ranges::transform(operands, nodes.begin(), [](const Array& a) { return &node_of(a); });
    const ir::NodeRef call =
        runtime::record({.op = Op::custom, .runs = invocations, .custom = kernel_}, nodes);
    std::vector<Array> results;
    results.reserve(outputs.size());
    for (const Array& start : outputs) {
        const ir::Operation result =
            ir::result_of(node_of(start).operation, static_cast<int>(results.size()));
        results.push_back(Access::wrap(runtime::record(result, std::array{call.get()})));
    }
    return results;
}

}  // namespace vgpu
