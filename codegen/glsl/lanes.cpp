#include "codegen/glsl/lanes.hpp"

#include <algorithm>

#include "codegen/expression.hpp"
#include "codegen/glsl/buffers.hpp"

namespace vgpu::codegen::glsl {

Lanes::Lanes(Source& source, const ir::Kernel& body, const std::string& name, Known known)
    : source_(source),
      kernel_(source.kernel),
      body_(define_body(source, body, name,
                        [&](const ir::Statement& leaf) { return leaf_name(source.kernel, leaf); })),
      known_(std::move(known)) {}

bool Lanes::needs_position() const {
    return std::ranges::count(kernel_.accesses, ir::Walk::dense, &ir::Access::walk) > 0;
}

bool Lanes::needs_coordinates() const {
    return std::ranges::any_of(kernel_.accesses, glsl::needs_coordinates) ||
           std::ranges::count(body_.leaves, ir::Op::inside, &ir::Statement::op) > 0;
}

Point Lanes::point(int lane) const {
    const std::string offset = lane == 0 ? "" : fmt::format(" + {}", lane);
    Point point{"i" + offset, coordinate_names(kernel_.rank)};
    if (kernel_.ragged) {
        for (std::string& coordinate : point.coordinates) coordinate = lane_of(coordinate, lane);
    } else {
        point.coordinates.back() += offset;
    }
    return point;
}

std::string Lanes::holder_type(DType type) const {
    return kernel_.lanes == 1 ? type_name(type) : vector_name(type);
}

void Lanes::declare(DType type, const std::string& name, const std::string& initial) {
    const std::string holder = holder_type(type);
    if (initial.empty()) return source_.main.line("{} {};", holder, name);
    source_.main.line("{} {} = {};", holder, name,
                      kernel_.lanes == 1
                          ? initial
                          : fmt::format("{}({})", holder, list(Names(is_pair(type) ? 4 : 1, initial))));
}

std::string Lanes::lane_of(const std::string& variable, int lane) const {
    return kernel_.lanes == 1 ? variable : fmt::format("{}[{}]", variable, lane);
}

bool Lanes::is_same_in_all_lanes(const ir::Statement& leaf) const {
    if (kernel_.lanes == 1 || leaf.op == ir::Op::inside || leaf.op == ir::Op::state)
        return kernel_.lanes == 1;
    const ir::Walk walk = kernel_.accesses[leaf.ref].walk;
    return walk == ir::Walk::fixed || walk == ir::Walk::repeated;
}

std::string Lanes::leaf_value(const ir::Statement& leaf, int lane) {
    if (leaf.op == ir::Op::inside) return box_test(source_, leaf.ref, point(lane));
    const auto known = known_.find(kernel_.accesses[leaf.ref].buffer);
    return known != known_.end() ? known->second : value_at(source_, leaf.ref, leaf.type, point(lane));
}

bool Lanes::is_fixed(const ir::Statement& leaf) const {
    return leaf.op == ir::Op::load && kernel_.accesses[leaf.ref].walk == ir::Walk::fixed;
}

void Lanes::load_fixed_leaves() {
    for (const ir::Statement& leaf : body_.leaves) {
        if (is_fixed(leaf))
            source_.main.line("{} {} = {};", type_name(leaf.type), leaf_name(kernel_, leaf),
                              leaf_value(leaf, 0));
    }
    has_fixed_leaves_ = true;
}

void Lanes::load_leaves() {
    for (const ir::Statement& leaf : body_.leaves) {
        if (has_fixed_leaves_ && is_fixed(leaf)) continue;
        const std::string name = leaf_name(kernel_, leaf);
        const std::string vector = vector_name(leaf.type);
        if (leaf.op == ir::Op::state) {
            source_.main.line("{} {} = terms[turn];", holder_type(leaf.type), name);
        } else if (is_same_in_all_lanes(leaf)) {
            source_.main.line("{} {} = {};", type_name(leaf.type), name, leaf_value(leaf, 0));
        } else if (leaf.op == ir::Op::load && is_vector_access(kernel_, kernel_.accesses[leaf.ref])) {
            source_.main.line(
                "{} {} = {};", vector, name,
                load_vector(source_, kernel_.accesses[leaf.ref], address_at(source_, leaf.ref, point(0))));
        } else {
            source_.main.line("{0} {1} = {0}(", vector, name);
            for (int lane = 0; lane < kernel_.lanes; ++lane)
                source_.main.line("    {}{}", leaf_value(leaf, lane), lane + 1 < kernel_.lanes ? "," : ");");
        }
    }
}

void Lanes::compute(const Names& results) {
    for (int lane = 0; lane < kernel_.lanes; ++lane) {
        Names arguments;
        for (const ir::Statement& leaf : body_.leaves) {
            const std::string name = leaf_name(kernel_, leaf);
            arguments.push_back(is_same_in_all_lanes(leaf) ? name : lane_of(name, lane));
        }
        Names targets;
        for (const std::string& result : results) targets.push_back(lane_of(result, lane));
        source_.main.line("{}", body_.call(arguments, targets));
    }
}

void Lanes::store(const ir::Store& target, const std::string& variable) {
    const std::string address = address_at(source_, target.access, point(0));
    source_.main.line(
        "{}", (kernel_.lanes == 1 ? glsl::store : store_vector)(source_, target.buffer, address, variable));
}

}  // namespace vgpu::codegen::glsl
