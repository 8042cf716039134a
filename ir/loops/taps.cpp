#include "ir/loops/taps.hpp"

#include <algorithm>

namespace vgpu::ir {
namespace {

constexpr std::int64_t longest_shift = 32;
/// On a tiny grid a plain neighbour may be more than half way round.
constexpr std::int64_t plain_shift = 4;

}  // namespace

std::vector<Box> where_needed(const FusedCode& code, int result, const Box& box) {
    const int rank = rank_of(code.domain);
    std::vector<Box> needed(code.statements.size());
    needed[result] = box;
    for (int k = result; k >= 0; --k) {
        const Statement& statement = code.statements[k];
        std::array parts{needed[k], needed[k], needed[k]};
        if (statement.op == Op::where && code.statements[statement.operands[0]].op == Op::inside) {
            const Box& region = code.boxes[code.statements[statement.operands[0]].box];
            parts[1] = intersect(needed[k], region);
            parts[2] = subtract(needed[k], region, rank);
        }
        for (std::size_t j = 0; j < parts.size(); ++j) {
            if (const int operand = statement.operands[j]; operand >= 0)
                needed[operand] = enclose(needed[operand], parts[j], rank);
        }
    }
    return needed;
}

bool find_shift(const Index& index, const Box& needed, const Shape& grid, GridVector& shift,
                std::array<bool, max_grid_rank>& wraps) {
    if (is_empty(needed, rank_of(grid))) return true;
    if (index.position) return false;
    const AxisMap& map = index.coordinates;
    const auto is_single = [&](int d) { return needed.high[d] - needed.low[d] == 1; };
    for (int d = 0; d < rank_of(grid); ++d) {
        const bool follows = map.step[d] == 1 && map.axis[d] == d;
        if (!follows && !(is_single(d) && (map.step[d] == 0 || is_single(map.axis[d])))) return false;
        std::int64_t distance =
            map.start[d] + map.step[d] * needed.low[static_cast<std::uint8_t>(map.axis[d])] - needed.low[d];
        if (std::abs(distance) > std::max(plain_shift, grid[d] / 2)) {
            distance -= distance > 0 ? grid[d] : -grid[d];
            wraps[d] = true;
        }
        if (std::abs(distance) > longest_shift) return false;
        shift[d] = static_cast<int>(distance);
    }
    return true;
}

Body without_redundancy(const std::vector<Statement>& statements, int result) {
    std::vector<Statement> distinct;
    std::vector<int> numbers;
    for (Statement statement : statements) {
        renumber_operands(statement, numbers);
        const bool no_choice = statement.op == Op::where && statement.operands[1] == statement.operands[2];
        numbers.push_back(no_choice ? statement.operands[1] : intern(distinct, statement));
    }
    Body body{.statements = std::move(distinct), .stores = {{.value = numbers[result]}}};
    drop_dead_statements(body);
    return body;
}

}  // namespace vgpu::ir
