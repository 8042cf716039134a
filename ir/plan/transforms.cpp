#include "ir/plan/transforms.hpp"

#include <algorithm>
#include <bit>

#include "ir/kernel/layout.hpp"

namespace vgpu::ir {
namespace {

class TransformDrafter {
public:
    TransformDrafter(int id, const Graph& graph, const Cuts& cuts, TaskList& list, const Limits& limits)
        : value_(graph[id]),
          result_(list.array_of[id]),
          graph_(graph),
          cuts_(cuts),
          list_(list),
          limits_(limits) {}

    std::vector<Step> run() && {
        const std::vector<int> lengths = Fourier::passes(domain_, axis_, value_.type, limits_);
        std::int64_t done = 1;
        for (const int length : lengths) {
            const bool is_last = done * length == domain_[axis_];
            Shape kept = domain_;
            if (is_last) kept[axis_] = value_.runs;
            const Fourier pass{.type = value_.type,
                               .axis = axis_,
                               .length = length,
                               .is_first = done == 1,
                               .is_last = is_last,
                               .drops_terms = kept != domain_};
            Draft draft = pass.is_first ? from_operands(pass) : from_parts(pass);
            draft.step.launch.own = Fourier::Arguments{done, kept[axis_]};
            write(draft, is_last ? result_ : list_.add_array(value_.type, 2 * element_count(kept)), kept);
            steps_.push_back(std::move(draft.step));
            done *= length;
        }
        return std::move(steps_);
    }

private:
    /// Where the real or the imaginary parts lie.
    struct Part {
        int array = 0;
        Affine address;
    };

    std::pair<FusedCode, std::vector<int>> code_of(std::span<const int> operands) const {
        BodyBuilder builder(graph_, cuts_, domain_);
        std::vector<int> statements;
        for (const int operand : operands)
            statements.push_back(builder.use(operand, Index::identity(domain_)));
        return {builder.code(), statements};
    }

    Draft from_operands(const Fourier& pass) {
        const auto [code, statements] = code_of(value_.operands);
        if (limits_.gpu && code.bulk.code <= longest_transform_body(value_.type, limits_)) {
            Draft draft(pass, code, list_);
            for (const int statement : statements)
                draft.step.kernel.body().stores.push_back({.value = statement});
            return draft;
        }
        if (std::ranges::all_of(code.statements, [](const Statement& each) { return each.op == Op::load; })) {
            for (const int statement : statements) {
                const Read& read = code.reads[code.statements[statement].access];
                parts_.push_back({list_.array_of[read.value], read.address});
            }
        } else if (std::ssize(code.sources) + std::ssize(statements) <= limits_.buffers) {
            store(value_.operands);
        } else {
            for (const int operand : value_.operands) store(std::array{operand});
        }
        return from_parts(pass);
    }

    void store(std::span<const int> operands) {
        const auto [code, statements] = code_of(operands);
        Draft draft(Map{}, code, list_);
        for (const int statement : statements) {
            parts_.push_back({list_.add_array(value_.type, element_count(domain_)), dense_address(domain_)});
            draft.store(statement, parts_.back().array, parts_.back().address);
        }
        merge_axes(draft.step);
        steps_.push_back(std::move(draft.step));
    }

    Draft from_parts(const Fourier& pass) {
        Draft draft(pass, domain_, list_.arrays);
        for (const auto& [array, address] : std::exchange(parts_, {})) {
            if (limits_.gpu) {
                const int statement = draft.load(array, address);
                draft.step.kernel.body().stores.push_back({.value = statement});
            } else {
                draft.access(draft.read(array), address);
            }
        }
        return draft;
    }

    void write(Draft& draft, int array, const Shape& kept) {
        const int buffer = draft.write(array);
        Body body;
        for (int part = 0; part < list_.arrays[array].size / element_count(kept); ++part) {
            parts_.push_back({array, {part * element_count(kept), dense_strides(kept)}});
            body.statements.push_back({.op = Op::transformed, .type = value_.type, .tap = part});
            body.stores.push_back(
                {.value = part, .buffer = buffer, .access = draft.access(buffer, parts_.back().address)});
        }
        if (limits_.gpu) draft.step.kernel.bodies.push_back(std::move(body));
    }

    const Value& value_;
    int result_;
    const Graph& graph_;
    const Cuts& cuts_;
    TaskList& list_;
    const Limits& limits_;
    Shape domain_ = graph_[value_.operands[0]].shape;
    int axis_ = std::countr_zero(value_.axes);
    std::vector<Part> parts_;  ///< What the next pass reads.
    std::vector<Step> steps_;
};

}  // namespace

std::vector<Step> draft_transform(int id, const Graph& graph, const Cuts& cuts, TaskList& list,
                                  const Limits& limits) {
    return TransformDrafter(id, graph, cuts, list, limits).run();
}

int longest_transform_body(DType type, const Limits& limits) {
    return 2 * limits.family.longest_kernel / Fourier::points_per_invocation(type, limits);
}

}  // namespace vgpu::ir
