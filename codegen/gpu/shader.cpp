#include "codegen/gpu/shader.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "codegen/glsl/printer.hpp"
#include "codegen/gpu/schedules/list.hpp"

namespace vgpu::codegen {
namespace {

Shader shader_of(const ir::Kernel& /*kernel*/, const ir::UserCode& code, const GlslTarget& target) {
    return glsl::print_custom(*code.custom, target);
}

Shader shader_of(const ir::Kernel& /*kernel*/, const ir::Lapack& lapack, const GlslTarget& /*target*/) {
    return {.source = fmt::format("// {} has no GLSL: it runs on the CPU, through LAPACK.\n",
                                  name_of(lapack.call.routine))};
}

Shader shader_of(const ir::Kernel& kernel, const auto& schedule, const GlslTarget& target) {
    gpu::Writer writer(kernel, target);
    build(writer, schedule);
    const gpu::Function& main = writer.finish();
    Shader shader = glsl::print(main, kernel, target, writer.invocations);
    shader.cost = cost_of(main.body);
    return shader;
}

}  // namespace

Shader print_glsl(const ir::Kernel& kernel, const GlslTarget& target) {
    return std::visit([&](const auto& schedule) { return shader_of(kernel, schedule, target); },
                      kernel.schedule);
}

std::int64_t work_per_group(const Shader& shader, const Arguments& arguments) {
    return shader.invocations * (1 + (shader.cost ? shader.cost(arguments) : 0));
}

std::int64_t groups_per_dispatch(std::int64_t group_work, const ir::Limits& limits) {
    return std::clamp<std::int64_t>(limits.family.dispatch_work / group_work, 1, limits.groups);
}

}  // namespace vgpu::codegen
