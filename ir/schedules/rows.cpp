#include "ir/schedules/rows.hpp"

#include <map>

#include "ir/base/intern.hpp"
#include "ir/schedules/sharing.hpp"

namespace vgpu::ir {
namespace {

constexpr std::int64_t most_rows_per_team = 4;
constexpr std::size_t most_kept = 2;  ///< Each takes registers.

/// Lets later bodies take values that earlier ones have reduced, such as the exponential in a softmax.
void keep_reduced_values(Kernel& kernel, const Limits& limits) {
    // A GPU would wait for a second load, while a CPU has the row in its cache.
    const int least_cost = limits.gpu ? 0 : info(Op::exp).cost;
    std::vector<Statement> distinct;
    std::map<int, int> kept;  // From a place in `distinct` to the buffer of its total.
    for (Body& body : kernel.bodies) {
        std::vector<int> numbers;
        for (Statement& statement : body.statements) {
            Statement common = statement;
            renumber_operands(common, numbers);
            const auto term = kept.find(numbers.emplace_back(intern(distinct, common)));
            if (term != kept.end())
                statement = {.op = Op::term, .type = statement.type, .buffer = term->second};
        }
        for (const Store& store : body.stores) {
            const Statement& value = body.statements[store.value];
            if (kept.size() < most_kept && store.is_total() && value.type == float32 &&
                info(value.op).cost >= least_cost)
                kept.emplace(numbers[store.value], store.buffer);
        }
        drop_dead_statements(body);
    }
}

}  // namespace

void Rows::choose(Step& step, const Limits& limits) {
    if (limits.gpu) {
        const std::int64_t length = step.launch.extents.back();
        // Short rows of odd length need the larger teams to read whole lines of memory.
        const int points = suits_vectors(step, limits) && (length % 4 == 0 || length > 256) ? 16 : 4;
        const std::int64_t pieces = form_teams(step, limits, points);
        const int most = points / step.kernel.lanes.count;
        if (pieces > 1) batch = pieces > 4 ? most : std::min(4, most);
        step.launch.turns = ceil_div(pieces, batch);
    }
    // With one turn, a value can stay in registers from one body to another.
    if (step.launch.turns == 1) keep_reduced_values(step.kernel, limits);
}

void Rows::share_out(const Kernel& /*kernel*/, const Limits& limits, TuningParameter parameter,
                     Launch& launch) const {
    const std::int64_t groups = ceil_div(launch.extents[0] * launch.team, limits.group_size());
    const std::int64_t rows = parameter.value_or(
        std::clamp<std::int64_t>(groups / limits.plenty_of_groups(), 1, most_rows_per_team));
    launch.own = Arguments{rows};
    launch.groups = ceil_div(groups, rows);
}

std::vector<std::int64_t> Rows::tuning_parameters(const Step& step) const {
    return powers_of_two_but(step.launch.of<Rows>().rows_per_team, most_rows_per_team);
}

}  // namespace vgpu::ir
