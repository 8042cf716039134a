#include "draft.hpp"

#include <algorithm>
#include <cmath>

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
    if (numbers == Numbers::smooth) return input(shape, type, -2, 2);
    const bool is_wide =
        type == DType::int32 || type == DType::uint32 || type == DType::int64 || type == DType::uint64;
    if (numbers != Numbers::whole && (is_wide || eager::is_float(type))) {
        Tensor data{.shape = shape, .type = type, .values = std::vector<double>(eager::product(shape))};
        const double range = type == DType::int32 || type == DType::uint32 ? 0x1p31 : 0x1p44;
        for (double& value : data.values) {
            const double sign = eager::is_unsigned(type) || detail.one_in(2) ? 1 : -1;
            value = sign * (is_wide ? std::floor(range * detail.fraction())
                                    : eager::nearest(0.01 + 3 * detail.fraction(), type));
        }
        return define(literal(data));
    }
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
