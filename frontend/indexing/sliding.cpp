#include "frontend/indexing/sliding.hpp"

#include <algorithm>

#include "frontend/array/checks.hpp"
#include "frontend/array/primitives.hpp"

namespace vgpu::frontend {
namespace {

/// A number that is `first` in a loop's first step, and `rate` more in each after it.
struct Line {
    std::int64_t first = 0;
    std::int64_t rate = 0;
};

constexpr int deepest_formula = 8;

std::optional<Line> combined(Op op, const Line& a, const Line& b) {
    if (op == Op::add) return Line{a.first + b.first, a.rate + b.rate};
    if (op == Op::subtract) return Line{a.first - b.first, a.rate - b.rate};
    if (op != Op::multiply || (a.rate != 0 && b.rate != 0)) return std::nullopt;
    return Line{a.first * b.first, a.first * b.rate + a.rate * b.first};
}

/// Nothing evaluates what depends on an open loop, so its operands stay as they are.
std::optional<Line> line_of(const ir::Node& node, const OpenLoop& loop, int depth) {
    const ir::Operation& operation = node.operation;
    if (operation.type != int32 || !operation.shape.empty() || depth > deepest_formula) return std::nullopt;
    if (&node == &node_of(loop.step())) return Line{.rate = 1};
    if (operation.op == Op::scalar) return Line{.first = static_cast<std::int32_t>(operation.bits)};
    if (node.open_loop != loop.number() || !ir::is_elementwise(operation.op) || node.operands().size() > 2)
        return std::nullopt;
    const bool negates = operation.op == Op::negative;
    const auto a = negates ? Line{} : line_of(*node.operands().front(), loop, depth + 1);
    const auto b = line_of(*node.operands().back(), loop, depth + 1);
    const auto line = a && b ? combined(negates ? Op::subtract : operation.op, *a, *b) : std::nullopt;
    const auto fits = [](std::int64_t number) { return number == static_cast<std::int32_t>(number); };
    return line && fits(line->first) && fits(line->rate) &&
                   fits(line->first + line->rate * (loop.steps() - 1))
               ? line
               : std::nullopt;
}

}  // namespace

bool SlidingSlice::add_start(const Array& start, int axis, std::int64_t length) {
    const auto loops = OpenLoop::of_this_thread();
    const auto loop = std::ranges::find(loops, node_of(start).open_loop, &OpenLoop::number);
    if (loop == loops.end() || (*loop)->steps() < 2 || place_of(start) != place_of(source_)) return false;
    const auto line = line_of(node_of(start), **loop, 0);
    if (!line || (loop_ != nullptr && loop_ != *loop)) return false;
    const std::int64_t extent = shape_of(source_)[axis];
    loop_ = *loop;
    firsts_[axis] = line->first + (line->first < 0 ? extent : 0);
    rates_[axis] = line->rate;
    const auto [least, greatest] =
        std::minmax({firsts_[axis], firsts_[axis] + line->rate * (loop_->steps() - 1)});
    return least >= 0 && greatest + length <= extent;
}

Array SlidingSlice::positions(const Shape& shape, const ir::AxisMap& map) const {
    const Array all = primitive::iota(shape_of(source_), place_of(source_));
    const auto in_step = [&](int step) {
        ir::AxisMap moved = map;
        for (int axis = 0; axis < max_ndim; ++axis) moved.start[axis] += firsts_[axis] + step * rates_[axis];
        return primitive::view(all, shape, moved);
    };
    const Array first = in_step(0);
    const Array second = in_step(1);
    return primitive::record({.op = Op::slide, .type = type_of(all), .shape = shape}, first, second,
                             primitive::cast(loop_->step(), type_of(all)));
}

}  // namespace vgpu::frontend
