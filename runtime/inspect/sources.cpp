#include <fmt/format.h>

#include <algorithm>

#include "codegen/c/block.hpp"
#include "codegen/c/printer.hpp"
#include "codegen/gpu/shader.hpp"
#include "codegen/text/expression.hpp"
#include "runtime/execute/evaluation.hpp"
#include "runtime/inspect/names.hpp"
#include "runtime/inspect/show.hpp"
#include "runtime/settings.hpp"

namespace vgpu::runtime {
namespace {

constexpr int portable_vector_bytes = 32;

/// Joins the distinct sources that `print` gives for the kernels of a graph on a device.
template <class Print>
std::string join_sources(const Origin& origin, const ir::Limits& limits, const Print& print) {
    std::vector<std::string> sources;
    const auto add = [&](const ir::Step& step) {
        std::string source = print(step.kernel);
        if (std::ranges::find(sources, source) == sources.end()) sources.push_back(std::move(source));
    };
    if (origin.evaluation) ir::for_each_kernel(named_plan(origin, limits), add);
    return sources.empty() ? fmt::format("// {}", no_kernel) : fmt::format("{}", fmt::join(sources, "\n"));
}

/// A kernel's C, after comments that say what it computes and what its streams are.
std::string annotated_c(const ir::Kernel& kernel) {
    std::string text;
    for (const std::string& line : codegen::expressions_of(kernel)) text += fmt::format("// {}\n", line);
    if (kernel.is<ir::UserCode>()) return text + "// A custom kernel runs its own cpu function.\n";
    if (kernel.bodies.empty())
        return text + fmt::format("// A {} is built in.\n", ir::name_of(kernel.schedule));
    for (std::size_t body = 0; body < kernel.bodies.size(); ++body) {
        const codegen::BlockSource source(kernel, body);
        int stream = 0;
        for (const int leaf : source.inputs)
            text += fmt::format("// in{} is {}\n", stream++,
                                codegen::leaf_label(kernel, source.body.statements[leaf]));
        text += codegen::print_c(source, portable_vector_bytes) + '\n';
    }
    return text;
}

}  // namespace

std::string show_glsl(const Origin& origin, const Backend& backend) {
    const bool runs_here =
        backend.limits().gpu && (!origin.evaluation || origin.evaluation->fallback_reason.empty());
    const codegen::GlslTarget target{
        .es = runs_here && backend.language() == Language::glsl_es,
        .fast_math = fast_math(),
        .limits = runs_here ? backend.limits() : ir::Limits::desktop(settings().subgroups)};
    return join_sources(origin, target.limits,
                        [&](const ir::Kernel& kernel) { return codegen::print_glsl(kernel, target).source; });
}

std::string show_c(const Origin& origin) { return join_sources(origin, ir::Limits{}, annotated_c); }

}  // namespace vgpu::runtime
