#include "ir/kernel/pairs.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "ir/base/intern.hpp"

namespace vgpu::ir {
namespace {

constexpr std::int64_t least_sharing = 8;
/// In a shorter sum, the error of a term would not be lost in that of the additions.
constexpr std::int64_t shortest_light_sum = 256;

/// Copies a body, with inverse roots in place of divisions.
class RootInverter {
public:
    explicit RootInverter(Step& step) : step_(step) {}

    void run() {
        Body& body = step_.kernel.body();
        std::vector<int> numbers;
        for (Statement statement : body.statements) {
            renumber_operands(statement, numbers);
            numbers.push_back(lightened(intern(code_, statement)));
        }
        body.statements = std::move(code_);
        for (Store& store : body.stores) store.value = numbers[store.value];
        drop_dead_statements(body);
    }

private:
    int add(Op op, int a, int b = -1, DType type = float32) { return intern(code_, {op, type, {a, b, -1}}); }
    int number(float value) {
        const int argument = intern(step_.scalars, {.literal = std::bit_cast<std::uint32_t>(value)});
        return intern(code_, {.op = Op::scalar, .argument = argument});
    }
    int operand(int statement, int k) const { return code_[statement].operands[k]; }
    bool is_scalar_power(int statement) const {
        return code_[statement].op == Op::pow && code_[operand(statement, 1)].op == Op::scalar;
    }

    int lightened(int value) {
        if (code_[value].type != float32) return value;
        if (is_scalar_power(value)) return unless_exponent_is(-1.5F, value, number(1), value);
        if (code_[value].op != Op::divide) return value;
        const int divisor = operand(value, 1);
        if (const auto power = powers_.find(divisor); power != powers_.end())
            return unless_exponent_is(1.5F, power->second, operand(value, 0),
                                      add(Op::divide, operand(value, 0), power->second));
        const int root = root_in(divisor, deepest_product);
        const int quotient = root < 0 ? -1 : over(operand(value, 0), divisor, root, deepest_product);
        return quotient < 0 ? value : quotient;
    }

    /// An exponent is an argument, so the kernel must test it.
    int unless_exponent_is(float exponent, int power, int dividend, int otherwise) {
        const int base = operand(power, 0);
        const int applies = add(Op::bitwise_and, add(Op::equal, operand(power, 1), number(exponent), bool_),
                                add(Op::less, number(0), base, bool_), bool_);
        for (int k = 0; k < 3; ++k) dividend = add(Op::multiply, dividend, add(Op::inverse_sqrt, base));
        const int choice = intern(code_, {Op::where, float32, {applies, dividend, otherwise}});
        if (otherwise == power) powers_[choice] = power;
        return choice;
    }

    /// A square root among the factors of a product, or -1.
    int root_in(int product, int depth) const {
        if (code_[product].op == Op::sqrt) return product;
        if (code_[product].op != Op::multiply || depth == 0) return -1;
        return std::max(root_in(operand(product, 0), depth - 1), root_in(operand(product, 1), depth - 1));
    }

    /// The quotient by a product of a root and its square, or -1 for any other divisor.
    int over(int dividend, int divisor, int root, int depth) {
        const int inverse = add(Op::inverse_sqrt, operand(root, 0));
        if (divisor == root) return add(Op::multiply, dividend, inverse);
        if (divisor == operand(root, 0))  // Minus zero must keep its sign.
            return add(Op::multiply, add(Op::multiply, dividend, inverse), add(Op::abs, inverse));
        if (code_[divisor].op != Op::multiply || depth == 0) return -1;
        const int partly = over(dividend, operand(divisor, 0), root, depth - 1);
        return partly < 0 ? -1 : over(partly, operand(divisor, 1), root, depth - 1);
    }

    static constexpr int deepest_product = 2;

    Step& step_;
    std::vector<Statement> code_;
    std::map<int, int> powers_;  ///< The power behind each choice that stands for one.
};

/// Only squares fuse, since other products might have cancelled exactly.
void fuse_squares(Body& body) {
    for (Statement& sum : body.statements) {
        for (const int side : {1, 0}) {
            if (sum.op != Op::add || sum.type != float32) break;
            const Statement& product = body.statements[sum.operands[side]];
            if (product.op == Op::multiply && product.operands[0] == product.operands[1])
                sum = {.op = Op::product_plus,
                       .operands = {product.operands[0], product.operands[0], sum.operands[1 - side]},
                       .name = sum.name};
        }
    }
    drop_dead_statements(body);
}

}  // namespace

bool pairs_elements(const Step& step) {
    return std::ranges::all_of(step.kernel.body().statements, [&](const Statement& statement) {
        if (statement.op != Op::load) return true;
        std::int64_t sharing = 1;
        for (int d = 0; d < step.kernel.rank; ++d)
            sharing *= step.launch.addresses[statement.access].strides[d] == 0 ? step.launch.extents[d] : 1;
        return sharing >= least_sharing;
    });
}

void lighten_sums(Step& step, const Limits& limits) {
    const int rank = step.kernel.rank;
    const auto is_sum = [](const Store& store) { return store.combine == Op::add; };
    if (count_of(step.launch, rank - inner_rank_of(step.kernel), rank) < shortest_light_sum ||
        !std::ranges::all_of(step.kernel.body().stores, is_sum))
        return;
    RootInverter(step).run();
    if (limits.family.fuses_multiply_add) fuse_squares(step.kernel.body());
}

}  // namespace vgpu::ir
