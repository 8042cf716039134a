#include "frontend/autodiff/rules.hpp"

#include <algorithm>

#include "frontend/array/primitives.hpp"
#include "frontend/complex/pair.hpp"
#include "ir/graph/custom.hpp"
#include "vgpu/grad.hpp"

namespace vgpu::frontend {
namespace {

/// One node has all the results, one below another, so that the rule runs once. Their views fuse away.
struct RuledFunction : ir::Custom {
    ir::AxisMap place_of_part(std::size_t part) const {
        ir::AxisMap map = ir::AxisMap::identity(3);
        for (const Shape& shape : std::span(part_shapes).first(part)) map.start[1] += shape[1];
        return map;
    }

    Array packed(const Arrays& parts) const {
        if (parts.size() == 1) return parts.front();
        Shape shape{part_shapes.front()[0], place_of_part(parts.size()).start[1], 0};
        for (const Shape& each : part_shapes) shape[2] = std::max(shape[2], each[2]);
        Array all = primitive::constant(0, type_of(parts[0]), shape, place_of(parts[0]));
        for (std::size_t k = 0; k < parts.size(); ++k)
            rebind(all, primitive::overlay(all, parts[k], place_of_part(k)));
        return all;
    }

    Arrays unpacked(const Array& all) const {
        Arrays parts;
        for (const Shape& shape : part_shapes)
            parts.push_back(
                shape == shape_of(all) ? all : primitive::view(all, shape, place_of_part(parts.size())));
        return from_real_parts(parts, result_types);
    }

    Rule rule;
    std::vector<DType> argument_types;
    std::vector<DType> result_types;
    std::vector<Shape> part_shapes;
};

}  // namespace

Arrays with_rule(const Arrays& arguments, const std::function<Arrays(const Arrays&)>& compute, Rule rule) {
    // A body is traced before any tape sees it.
    const auto may_need_gradient = [](const Array& a) {
        return node_of(a).open_loop != 0 || Tape::any_has(a);
    };
    if (std::ranges::none_of(arguments, may_need_gradient)) return compute(arguments);

    Arrays constants(arguments.size());
    std::ranges::transform(arguments, constants.begin(), stop_gradient);
    const Arrays results = compute(constants);
    const Arrays parts = real_parts(results);
    const auto function = std::make_shared<RuledFunction>(
        RuledFunction{{}, std::move(rule), types_of(arguments), types_of(results)});
    for (const Array& part : parts) function->part_shapes.push_back(shape_of(part));
    const Array all = function->packed(parts);
    std::vector<ir::Node*> operands{&node_of(all)};
    for (const Array& a : real_parts(arguments)) operands.push_back(&node_of(a));
    return function->unpacked(primitive::record(
        {.op = Op::with_rule, .type = type_of(all), .shape = shape_of(all), .custom = function}, operands));
}

Arrays apply_rule(const Tape::Entry& entry, const Array& g) {
    const auto& function = static_cast<const RuledFunction&>(*entry.operation.custom);
    Arrays gradients =
        function.rule({from_real_parts(std::span(entry.operands).subspan(1), function.argument_types),
                       function.unpacked(entry.result), function.unpacked(g)});
    for (std::size_t k = 0; k < gradients.size(); ++k)
        rebind(gradients[k], gradients[k].astype(function.argument_types[k]));
    return real_parts(gradients);
}

}  // namespace vgpu::frontend
