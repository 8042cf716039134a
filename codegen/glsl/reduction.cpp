#include <algorithm>

#include "codegen/glsl/buffers.hpp"
#include "codegen/glsl/identity.hpp"
#include "codegen/glsl/kinds.hpp"
#include "codegen/glsl/lanes.hpp"
#include "codegen/text/expression.hpp"
#include "ir/kernel/geometry.hpp"

namespace vgpu::codegen::glsl {
namespace {

/// One of the values that a kernel reduces.
struct Total {
    int buffer;
    DType type;
    std::string combine;
    std::string suffix;  ///< Of its variables: value, total, partial and of_row.
};

/// A team of invocations works on a row: the elements behind one output, or a chunk of them.
class ReductionPrinter {
public:
    explicit ReductionPrinter(Source& source)
        : source_(source),
          main_(source.main),
          kernel_(source.kernel),
          group_size_(ir::group_size(source.target.limits)),
          outer_rank_(kernel_.rank - kernel_.inner_rank) {}

    void print() {
        main_.line("int teams = {} >> findLSB({});", group_size_, source_.integer("team", &ir::Launch::team));
        const std::string near = kernel_.across ? "teams" : "team";
        const std::string low = fmt::format("(local & ({} - 1))", near);
        const std::string high = fmt::format("(local >> findLSB({}))", near);
        main_.line("int member = {};", kernel_.across ? high : low);
        const bool takes_rows_in_turn = kernel_.kind == ir::KernelKind::rows;
        if (takes_rows_in_turn)
            main_.open("for (int own_row = 0; own_row < {}; ++own_row)",
                       source_.integer("rows_per_team", &ir::Launch::rows_per_team));
        main_.line("int item = {} * teams + {};",
                   takes_rows_in_turn ? "(group * rows_per_team + own_row)" : "group",
                   kernel_.across ? low : high);
        const std::string rows = source_.count("outer_count", 0, outer_rank_);
        main_.line("int chunk = {};", takes_rows_in_turn ? "int(item >= " + rows + ")" : "item / " + rows);
        main_.line("int row = {};",
                   takes_rows_in_turn ? "min(item, " + rows + " - 1)" : "item - chunk * " + rows);
        main_.line("bool has_work = chunk < {};", source_.integer("chunks", &ir::Launch::chunks));
        declare_coordinates(source_, "int", "row", 0, outer_rank_);
        const auto phases = ir::bodies_of(kernel_);
        for (std::size_t k = 0; k < phases.size(); ++k) {
            Lanes lanes(source_, *phases[k], phases.size() == 1 ? "point" : fmt::format("phase{}", k),
                        known_);
            main_.line("");
            print_phase(*phases[k], lanes);
        }
        if (!takes_rows_in_turn) return;
        source_.synchronize();
        main_.close();
    }

private:
    std::string length() { return source_.count("inner_count", outer_rank_, kernel_.rank); }

    /// Declares `j`, the place in the row.
    void advance() {
        std::string piece = fmt::format("(chunk * {} + turn)", source_.integer("run", &ir::Launch::run));
        if (kernel_.batch > 1) piece = fmt::format("({} * {} + part)", piece, kernel_.batch);
        main_.line("int j = ({} * team + member){};", piece,
                   kernel_.lanes == 1 ? "" : fmt::format(" * {}", kernel_.lanes));
    }

    void locate(Lanes& lanes) {
        if (lanes.needs_position()) main_.line("int i = row * {} + j;", length());
        lanes.locate("j", outer_rank_);
    }

    void for_each_part(const std::function<void()>& body) {
        if (kernel_.batch == 1) return body();
        main_.loop_over_arrays("part", kernel_.batch, std::ranges::count(kernel_.buffers, float64) > 0, body);
    }

    /// With no branch and no use between them, the loads of a batch overlap.
    void load_batch(Lanes& lanes) {
        if (!lanes.declare_batch()) return;
        for_each_part([&] {
            advance();
            main_.line("j = min(j, ({} - 1) & -{});", length(), kernel_.lanes);
            locate(lanes);
            lanes.load_part();
        });
    }

    bool keeps_terms() const {
        return std::ranges::any_of(kernel_.phases, [](const ir::Kernel& phase) {
            return std::ranges::count(phase.body, ir::Op::term, &ir::Statement::op) > 0;
        });
    }

    bool is_kept(const Total& total) const {
        const ir::Statement use{.op = ir::Op::term, .type = total.type, .ref = total.buffer};
        return std::ranges::any_of(
            kernel_.phases, [&](const ir::Kernel& phase) { return std::ranges::count(phase.body, use) > 0; });
    }

    std::string suffix_of(const ir::Store& target) const {
        return buffer_name(kernel_, target.buffer).substr(std::string_view("result").size());
    }

    std::vector<Total> declare_totals(const ir::Kernel& phase, Lanes& lanes) {
        std::vector<Total> totals;
        for (const ir::Store& target : phase.stores) {
            if (target.combine == ir::no_combination) continue;
            const DType type = kernel_.buffers[target.buffer];
            totals.push_back(
                {target.buffer, type, define_combiner(source_, target.combine, type), suffix_of(target)});
            if (is_kept(totals.back()))
                main_.line("{} terms{}[{}];", lanes.holder_type(type), target.buffer, kernel_.batch);
            lanes.declare(type, "total" + suffix_of(target),
                          literal(type, identity_of(target.combine, type)));
        }
        return totals;
    }

    void print_phase(const ir::Kernel& phase, Lanes& lanes) {
        const std::vector<Total> totals = declare_totals(phase, lanes);
        if (kernel_.kind == ir::KernelKind::reduce) lanes.load_fixed_leaves();
        main_.open("for (int turn = 0; turn < {}; ++turn)", keeps_terms() ? "1" : "run");
        if (kernel_.batch > 1) load_batch(lanes);
        for_each_part([&] { print_part(phase, totals, lanes); });
        main_.close();
        if (!totals.empty()) combine_team(totals);
    }

    void print_part(const ir::Kernel& phase, const std::vector<Total>& totals, Lanes& lanes) {
        advance();
        main_.open("if (j < {})", length());
        locate(lanes);
        lanes.load_leaves();
        Names values;
        for (const ir::Store& target : phase.stores)
            lanes.declare(kernel_.buffers[target.buffer], values.emplace_back("value" + suffix_of(target)));
        lanes.compute(values);
        for (const Total& total : totals) accumulate(total, lanes);
        for (std::size_t k = totals.size(); k < values.size(); ++k)
            main_.line("{}", lanes.store(phase.stores[k], values[k]));
        main_.close();
    }

    void accumulate(const Total& total, const Lanes& lanes) {
        if (is_kept(total))
            main_.line("terms{}[{}] = value{};", total.buffer, kernel_.batch > 1 ? "part" : "0",
                       total.suffix);
        const bool may_overrun = kernel_.rank == 1 || kernel_.ragged;
        for (int lane = 0; lane < kernel_.lanes; ++lane) {
            main_.line("{0}{1} = {2}({1}, {3});",
                       lane > 0 && may_overrun ? fmt::format("if (j + {} < inner_count) ", lane) : "",
                       lanes.lane_of("total" + total.suffix, lane), total.combine,
                       lanes.lane_of("value" + total.suffix, lane));
        }
    }

    /// A team combines its members' totals in a tree, and its first member stores the result.
    void combine_team(const std::vector<Total>& totals) {
        for (const Total& total : totals) {
            source_.shared(type_name(total.type), "partial" + total.suffix, group_size_,
                           std::max(4, ir::bytes_of(total.type)));
            const std::string own = "total" + total.suffix;
            main_.line("partial{}[local] = {};", total.suffix,
                       kernel_.lanes == 1 ? own
                                          : fmt::format("{0}({0}({1}[0], {1}[1]), {0}({1}[2], {1}[3]))",
                                                        total.combine, own));
        }
        main_.open("for (int gap = team >> 1; gap > 0; gap >>= 1)");
        source_.synchronize();
        for (const Total& total : totals) {
            main_.line(
                "if (member < gap) partial{0}[local] = {1}(partial{0}[local], partial{0}[local + gap{2}]);",
                total.suffix, total.combine, kernel_.across ? " * teams" : "");
        }
        main_.close();
        for (const Total& total : totals)
            main_.line("if (member == 0 && has_work) {}",
                       store(source_, total.buffer, "item", "partial" + total.suffix + "[local]"));
        if (kernel_.kind != ir::KernelKind::rows) return;
        source_.synchronize();
        for (const Total& total : totals) {
            known_[total.buffer] = "of_row" + total.suffix;
            main_.line("{} {} = partial{}[local - member];", type_name(total.type), known_[total.buffer],
                       total.suffix);
        }
    }

    Source& source_;
    Code& main_;
    const ir::Kernel& kernel_;
    int group_size_;
    int outer_rank_;
    Lanes::Known known_;
};

}  // namespace

void print_reduction(Source& source) { ReductionPrinter(source).print(); }

}  // namespace vgpu::codegen::glsl
