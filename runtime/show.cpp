#include <fmt/format.h>

#include <algorithm>

#include "codegen/c_printer.hpp"
#include "codegen/expression.hpp"
#include "codegen/glsl.hpp"
#include "ir/stencil.hpp"
#include "runtime/device.hpp"
#include "runtime/evaluation.hpp"

namespace vgpu::runtime {
namespace {

constexpr std::string_view no_kernel = "The array needs no kernel: its data is stored already.\n";
constexpr int portable_vector_bytes = 32;

/// Joins the distinct sources that `print` gives for the kernels of a graph on a device.
template <class Print>
std::string join_sources(const Evaluation* evaluation, const ir::Limits& limits, const Print& print) {
    std::vector<std::string> sources;
    const auto add = [&](std::string source) {
        if (std::ranges::find(sources, source) == sources.end()) sources.push_back(std::move(source));
    };
    if (evaluation != nullptr)
        ir::for_each_kernel(ir::make_plan(evaluation->graph, limits),
                            [&](const ir::Step& step) { print(step.kernel, add); });
    return sources.empty() ? fmt::format("// {}", no_kernel) : fmt::format("{}", fmt::join(sources, "\n"));
}

std::int64_t bytes_moved(const ir::Step& step) {
    const ir::Kernel& kernel = step.kernel;
    const std::int64_t points = ir::count_of(step.launch, 0, kernel.rank);
    std::int64_t bytes = 0;
    for (std::size_t k = 0; k < kernel.buffers.size(); ++k)
        bytes += std::min(points, step.launch.buffer_sizes[k]) * ir::bytes_of(kernel.buffers[k]);
    return bytes;
}

std::string list_steps(const ir::Plan& plan, const std::string& indent) {
    std::string text;
    int number = 0;
    for (const ir::Step& step : plan.steps) {
        text += fmt::format("{}{}. ", indent, ++number);
        if (step.loop) {
            text += fmt::format("a loop of {} steps: {}\n", step.loop->steps, step.reason);
            text += list_steps(step.loop->body, indent + "   ");
            continue;
        }
        text +=
            fmt::format("{} over ({}), moving {} bytes; stored because {}\n", ir::name_of(step.kernel.kind),
                        fmt::join(step.launch.extents, ", "), bytes_moved(step), step.reason);
        for (const std::string& line : codegen::expressions_of(step.kernel))
            text += fmt::format("{}   {}\n", indent, line);
    }
    return text;
}

}  // namespace

std::string show_glsl(const Evaluation* evaluation, const Backend& backend) {
    const bool runs_here = backend.limits().gpu && (evaluation == nullptr || evaluation->obstacle.empty());
    const codegen::GlslTarget target{.es = runs_here && backend.language() == Language::glsl_es,
                                     .fast_math = fast_math(),
                                     .limits = runs_here ? backend.limits() : ir::Limits::desktop()};
    return join_sources(evaluation, target.limits, [&](const ir::Kernel& kernel, const auto& add) {
        add(codegen::print_glsl(kernel, target).source);
    });
}

std::string show_c(const Evaluation* evaluation) {
    return join_sources(evaluation, ir::Limits{}, [](const ir::Kernel& kernel, const auto& add) {
        if (kernel.stencil) {
            for (const ir::Stage& stage : kernel.stencil->stages)
                add(codegen::print_c(stage.body, portable_vector_bytes));
        } else if (kernel.body.empty()) {
            add(fmt::format("// A {} is built in.\n", ir::name_of(kernel.kind)));
        } else {
            add(codegen::print_c(kernel, portable_vector_bytes));
        }
    });
}

std::string show_plan(const Evaluation* evaluation, const std::string& device) {
    if (evaluation == nullptr || evaluation->plan.steps.empty()) return std::string(no_kernel);
    const std::string where = evaluation->obstacle.empty() ? device : "cpu, since " + evaluation->obstacle;
    return fmt::format("On {}:\n{}", where, list_steps(evaluation->plan, ""));
}

}  // namespace vgpu::runtime
