#include "draft.hpp"

#include <algorithm>

#include "operations.hpp"

namespace property {

std::int64_t bulk(Integers shape) {
    std::ranges::replace(shape, 0, 1);
    return eager::product(shape);
}

void Draft::add(Statement statement) {
    statement.action(scope);
    program.push_back(std::move(statement));
}

Expr Draft::define(const Expr& value) {
    const std::string name = fmt::format("v{}", defined++);
    add(assignment(name, value));
    return variable(name);
}

Expr Draft::input(const Integers& shape, DType type, int low, int high) {
    Tensor data{.shape = shape, .type = type, .values = std::vector<double>(eager::product(shape))};
    for (double& value : data.values) value = detail.between(low, high);
    return define(literal(data));
}

Expr Draft::input(const Integers& shape, DType type) {
    if (type == DType::bool_) return input(shape, type, 0, 1);
    if (type == DType::uint8) return input(shape, type, 0, 255);
    if (type == DType::int8) return input(shape, type, -128, 127);
    return eager::is_unsigned(type) ? input(shape, type, 0, 40) : input(shape, type, -20, 20);
}

Expr Draft::variable(const std::string& name) const {
    return {name, scope.variables.at(name),
            Formula([name](auto& state) { return state.variables.at(name); })};
}

std::vector<std::string> Draft::names() const {
    std::vector<std::string> list;
    for (const auto& variable : scope.variables) list.push_back(variable.first);
    return list;
}

void Draft::drop_all_but(const Draft& outer) {
    for (const std::string& name : names()) {
        if (!outer.scope.variables.contains(name)) add(drop(name));
    }
}

}  // namespace property
