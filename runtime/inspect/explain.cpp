#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "codegen/text/expression.hpp"
#include "ir/kernel/work.hpp"
#include "runtime/execute/evaluation.hpp"
#include "runtime/inspect/names.hpp"
#include "runtime/inspect/show.hpp"

namespace vgpu::runtime {
namespace {

std::int64_t operations_in(const ir::Kernel& kernel) {
    std::int64_t count = kernel.is<ir::Matmul>() || kernel.is<ir::Fourier>() || kernel.bodies.empty() ? 1 : 0;
    const auto combines = [](const ir::Store& store) { return store.combine != ir::no_combination; };
    for (const ir::Body& body : kernel.is<ir::Reduce>() ? kernel.bodies : ir::bodies_at_a_point(kernel)) {
        count += std::ranges::count(body.statements, false, &ir::Statement::is_leaf);
        count += std::ranges::count_if(body.stores, combines);
    }
    return count;
}

/// Lists a plan's steps. Arrays without a name get one, so that they can be followed from kernel to kernel.
class Listing {
public:
    explicit Listing(const Origin& origin) : given_(origin.names.get()) {
        const ir::Plan plan = named_plan(origin);
        Contents contents(plan.buffer_bytes.size());
        list_steps(plan, contents, "");
    }

    const std::string& text() const { return text_; }

private:
    /// The name of what each buffer of a plan holds now.
    using Contents = std::vector<std::string_view>;

    std::string_view invent_name() {
        const std::string& name = invented_.emplace_back(fmt::format("t{}", invented_.size()));
        const auto is_same = [&](const Names::Entry& entry) { return *entry.text == name; };
        return given_ != nullptr && std::ranges::any_of(given_->entries, is_same) ? invent_name() : name;
    }

    void list_steps(const ir::Plan& plan, Contents& contents, const std::string& indent) {
        int number = 0;
        for (const ir::Step& step : plan.steps) {
            text_ += fmt::format("{}{}. ", indent, ++number);
            step.loop ? list_loop(step, contents, indent + "   ")
                      : list_kernel(step, contents, indent + "   ");
        }
    }

    void list_loop(const ir::Step& step, Contents& contents, const std::string& indent) {
        const ir::Loop& loop = *step.loop;
        text_ += fmt::format("a loop of {} steps: {}\n", loop.steps, step.reason);
        Contents inner;
        for (const int buffer : step.buffers) inner.push_back(contents[buffer]);
        list_steps(loop.body, inner, indent);
        for (std::size_t k = 0; k < inner.size(); ++k) contents[step.buffers[k]] = inner[loop.handover[k]];
    }

    void list_kernel(const ir::Step& step, Contents& contents, const std::string& indent) {
        ir::Kernel kernel = step.kernel;
        kernel.names.resize(kernel.buffers.size());
        for (int buffer = 0; buffer < std::ssize(kernel.buffers); ++buffer) {
            std::string_view& name = kernel.names[buffer];
            if (buffer >= kernel.bound_count()) {
                name = invent_name();
                continue;
            }
            std::string_view& held = contents[step.buffers[buffer]];
            if (name.empty()) name = buffer < kernel.input_count && !held.empty() ? held : invent_name();
            held = name;
        }
        const std::int64_t operations = operations_in(kernel);
        text_ += fmt::format("{}: {} operation{}, moving {} bytes; stored because {}\n",
                             codegen::heading_of(kernel, step.launch), operations, operations == 1 ? "" : "s",
                             ir::work_of(kernel, step.launch).bytes, step.reason);
        for (const std::string& line : codegen::expressions_of(kernel)) text_ += indent + line + '\n';
    }

    const Names* given_;
    std::deque<std::string> invented_;
    std::string text_;
};

}  // namespace

std::string show_plan(const Origin& origin) {
    if (!origin.evaluation || origin.evaluation->plan.steps.empty()) return std::string(no_kernel);
    const std::string& reason = origin.evaluation->fallback_reason;
    return fmt::format("On {}:\n{}",
                       reason.empty() ? std::string(origin.evaluation->device) : "cpu, since " + reason,
                       Listing(origin).text());
}

}  // namespace vgpu::runtime
