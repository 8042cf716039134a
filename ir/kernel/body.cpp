#include "ir/kernel/body.hpp"

#include <utility>

namespace vgpu::ir {

void renumber_operands(Statement& statement, const std::vector<int>& numbers) {
    for (int& operand : statement.operands) {
        if (operand >= 0) operand = numbers[operand];
    }
}

void drop_dead_statements(Body& body) {
    std::vector<bool> live(body.statements.size());
    for (const Store& store : body.stores) live[store.value] = true;
    for (auto k = std::ssize(body.statements) - 1; k >= 0; --k) {
        for (const int operand : body.statements[k].operands) {
            if (live[k] && operand >= 0) live[operand] = true;
        }
    }
    std::vector<int> numbers;
    for (Statement statement : std::exchange(body.statements, {})) {
        renumber_operands(statement, numbers);
        if (live[numbers.size()]) body.statements.push_back(statement);
        numbers.push_back(static_cast<int>(body.statements.size()) - 1);
    }
    for (Store& store : body.stores) store.value = numbers[store.value];
}

int cost_of(const Body& body) {
    int cost = 2 * static_cast<int>(body.stores.size());
    for (const Statement& statement : body.statements)
        cost += info(statement.op).cost * (bytes_of(statement.type) == 8 ? 4 : 1);
    return cost;
}

}  // namespace vgpu::ir
