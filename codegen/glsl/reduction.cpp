#include <bit>
#include <limits>

#include "codegen/glsl/buffers.hpp"
#include "codegen/glsl/kinds.hpp"
#include "codegen/glsl/lanes.hpp"
#include "ir/geometry.hpp"

namespace vgpu::codegen::glsl {
namespace {

template <class Float, class Word>
ir::Bits float_identity(ir::Op combine) {
    const Float infinity = std::numeric_limits<Float>::infinity();
    if (combine == ir::Op::add || combine == ir::Op::multiply)
        return std::bit_cast<Word>(Float(combine == ir::Op::multiply));
    return std::bit_cast<Word>(combine == ir::Op::maximum ? -infinity : infinity);
}

/// The value that changes nothing when combined with another.
ir::Bits identity_of(ir::Op combine, DType type) {
    if (type == float32) return float_identity<float, std::uint32_t>(combine);
    if (type == float64) return float_identity<double, std::uint64_t>(combine);
    if (combine == ir::Op::add || combine == ir::Op::multiply) return combine == ir::Op::add ? 0 : 1;
    const ir::Bits least = ir::is_signed(type) ? ir::Bits{1} << (8 * ir::bytes_of(type) - 1) : 0;
    return combine == ir::Op::maximum ? least : ~least;
}

/// One of the values that a kernel reduces.
struct Total {
    int buffer;
    DType type;
    std::string combine;
    std::string suffix;  ///< Of its variables: value, total and partial.
};

/// Each invocation combines its own share of one output's elements.
void accumulate(Source& source, Lanes& lanes, const std::vector<Total>& totals) {
    const ir::Kernel& kernel = source.kernel;
    Code& main = source.main;
    const int outer_rank = kernel.rank - kernel.inner_rank;
    const std::string length = source.count("inner_count", outer_rank, kernel.rank);
    if (lanes.needs_coordinates()) declare_coordinates(source, "int", "row", 0, outer_rank);
    main.open("for (int turn = 0; turn < {} && has_work; ++turn)", source.integer("run", &ir::Launch::run));
    main.line("int j = ((chunk * run + turn) * team + member){};",
              kernel.lanes == 1 ? "" : fmt::format(" * {}", kernel.lanes));
    main.line("if (j >= {}) break;", length);
    if (lanes.needs_position()) main.line("int i = row * {} + j;", length);
    if (lanes.needs_coordinates()) declare_coordinates(source, "int", "j", outer_rank, kernel.rank);
    lanes.load_leaves();
    Names values;
    for (const Total& total : totals) lanes.declare(total.type, values.emplace_back("value" + total.suffix));
    lanes.compute(values);
    for (const Total& total : totals) {
        for (int lane = 0; lane < kernel.lanes; ++lane) {
            const std::string guard =
                lane > 0 && kernel.rank == 1 ? fmt::format("if (j + {} < {}) ", lane, length) : "";
            main.line("{0}{1} = {2}({1}, {3});", guard, lanes.lane_of("total" + total.suffix, lane),
                      total.combine, lanes.lane_of("value" + total.suffix, lane));
        }
    }
    main.close();
}

/// A team combines its members' totals in a tree, and its first member stores the result.
void combine_team(Source& source, const std::vector<Total>& totals, int group_size) {
    Code& main = source.main;
    for (const Total& total : totals) {
        source.shared(type_name(total.type), "partial" + total.suffix, group_size,
                      std::max(4, ir::bytes_of(total.type)));
        const std::string own = "total" + total.suffix;
        main.line("partial{}[local] = {};", total.suffix,
                  source.kernel.lanes == 1
                      ? own
                      : fmt::format("{0}({0}({1}[0], {1}[1]), {0}({1}[2], {1}[3]))", total.combine, own));
    }
    main.open("for (int gap = team / 2; gap > 0; gap /= 2)");
    source.synchronize();
    for (const Total& total : totals) {
        main.line("if (member < gap) partial{0}[local] = {1}(partial{0}[local], partial{0}[local + gap{2}]);",
                  total.suffix, total.combine, source.kernel.across ? " * teams" : "");
    }
    main.close();
    for (const Total& total : totals)
        main.line("if (member == 0 && has_work) {}",
                  store(source, total.buffer, "item", "partial" + total.suffix + "[local]"));
}

}  // namespace

void print_reduction(Source& source) {
    const ir::Kernel& kernel = source.kernel;
    Code& main = source.main;
    const int group_size = ir::group_size(source.target.limits);
    Lanes lanes(source);
    main.line("int teams = {} / {};", group_size, source.integer("team", &ir::Launch::team));
    main.line("int member = {};", kernel.across ? "local / teams" : "local % team");
    main.line("int item = group * teams + {};", kernel.across ? "local % teams" : "local / team");
    main.line("int chunk = item / {};", source.count("outer_count", 0, kernel.rank - kernel.inner_rank));
    main.line("int row = item - chunk * outer_count;");
    main.line("bool has_work = chunk < {};", source.integer("chunks", &ir::Launch::chunks));

    std::vector<Total> totals;
    for (const ir::Store& target : kernel.stores) {
        const DType type = kernel.buffers[target.buffer];
        totals.push_back({target.buffer, type, define_combiner(source, target.combine, type),
                          kernel.stores.size() == 1 ? "" : std::to_string(totals.size())});
        lanes.declare(type, "total" + totals.back().suffix, literal(type, identity_of(target.combine, type)));
    }
    accumulate(source, lanes, totals);
    combine_team(source, totals, group_size);
}

void print_scan(Source& source) {
    const ir::Kernel& kernel = source.kernel;
    const ir::Store& target = kernel.stores.front();
    const DType type = kernel.buffers[target.buffer];
    const int last = kernel.rank - 1;
    Code& main = source.main;
    Lanes lanes(source);
    main.line("int row = group * {} + local;", ir::group_size(source.target.limits));
    main.line("if (row >= {}) return;", source.count("outer_count", 0, last));
    declare_coordinates(source, "int", "row", 0, last);
    lanes.declare(type, "total", literal(type, 0));
    main.open("for (int i{0} = 0; i{0} < {1}; ++i{0})", last, source.extent(last));
    if (lanes.needs_position()) main.line("int i = row * {} + i{};", source.extent(last), last);
    lanes.load_leaves();
    lanes.declare(type, "value");
    lanes.compute({"value"});
    main.line("total = i{} == 0 ? value : {}(total, value);", last,
              define_combiner(source, target.combine, type));
    main.line("{}", store(source, target.buffer, address_at(source, target.access, lanes.point(0)), "total"));
    main.close();
}

}  // namespace vgpu::codegen::glsl
