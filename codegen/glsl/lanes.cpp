#include "codegen/glsl/lanes.hpp"

#include <algorithm>

#include "codegen/glsl/buffers.hpp"
#include "codegen/text/expression.hpp"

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
    if (lanes_part_ways(kernel_)) {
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
    if (kernel_.lanes == 1 || leaf.op == ir::Op::inside || leaf.op == ir::Op::term) return kernel_.lanes == 1;
    const ir::Walk walk = kernel_.accesses[leaf.ref].walk;
    return walk == ir::Walk::fixed || walk == ir::Walk::repeated;
}

std::string Lanes::leaf_value(const ir::Statement& leaf, const Point& at) {
    if (leaf.op == ir::Op::inside) return box_test(source_, leaf.ref, at);
    const auto known = known_.find(kernel_.accesses[leaf.ref].buffer);
    return known != known_.end() ? known->second : value_at(source_, leaf.ref, leaf.type, at);
}

bool Lanes::is_fixed(const ir::Statement& leaf) const {
    if (leaf.op != ir::Op::load) return false;
    const ir::Walk walk = kernel_.accesses[leaf.ref].walk;
    return walk == ir::Walk::fixed || (walk == ir::Walk::repeated && kernel_.inner_rank == 1);
}

void Lanes::load_fixed_leaves() {
    for (const ir::Statement& leaf : body_.leaves) {
        if (!is_fixed(leaf)) continue;
        Point start{.coordinates = coordinate_names(kernel_.rank - 1)};
        start.coordinates.emplace_back("0");
        source_.main.line("{} {} = {};", type_name(leaf.type), leaf_name(kernel_, leaf),
                          leaf_value(leaf, start));
    }
    has_fixed_leaves_ = true;
}

std::string Lanes::vector_value(const ir::Statement& leaf, std::set<std::string>& loaded) {
    const ir::Access& access = kernel_.accesses[leaf.ref];
    if (access.first_tap < 0) return load_vector(source_, access, address_at(source_, leaf.ref, point(0)));
    const std::string start = address_at(source_, access.first_tap, point(0));
    const auto declared = [&](std::string_view stem, int number, const std::string& value) {
        std::string name = fmt::format("{}{}_{}", stem, access.first_tap, number);
        if (loaded.insert(name).second) source_.main.line("{} {} = {};", vector_name(leaf.type), name, value);
        return name;
    };
    const auto whole_vector = [&](int number) {
        const std::string address = number == 0 ? start : fmt::format("{} + {}", start, 4 * number);
        return declared("taps", number, load_whole_vector(source_, access.buffer, address));
    };
    const auto shared_vector = [&](int number) {
        std::string vector = whole_vector(number);
        if (!access.drifts) return vector;
        return declared("window", number,
                        shifted(source_, leaf.type, vector, whole_vector(number + 1), start));
    };
    std::string low = shared_vector(access.lead / 4);
    const int shift = access.lead % 4;
    if (shift == 0) return low;
    constexpr std::string_view components = "xyzw";
    return fmt::format("{}({}.{}, {}.{})", vector_name(leaf.type), low, components.substr(shift),
                       shared_vector(access.lead / 4 + 1), components.substr(0, shift));
}

std::string Lanes::holder_of(const ir::Statement& leaf) const {
    return is_same_in_all_lanes(leaf) ? type_name(leaf.type) : holder_type(leaf.type);
}

std::string Lanes::all_lanes(const ir::Statement& leaf, std::set<std::string>& loaded) {
    if (leaf.op == ir::Op::term)
        return fmt::format("terms{}[{}]", leaf.ref, kernel_.batch > 1 ? "part" : "0");
    if (is_same_in_all_lanes(leaf)) return leaf_value(leaf, point(0));
    if (leaf.op == ir::Op::inside && !lanes_part_ways(kernel_)) return box_tests(source_, leaf.ref, point(0));
    if (leaf.op == ir::Op::load && is_vector_access(kernel_, kernel_.accesses[leaf.ref]))
        return vector_value(leaf, loaded);
    Names values;
    for (int lane = 0; lane < kernel_.lanes; ++lane) values.push_back(leaf_value(leaf, point(lane)));
    return fmt::format("{}(\n    {})", vector_name(leaf.type), fmt::join(values, ",\n    "));
}

bool Lanes::is_batched(const ir::Statement& leaf) const {
    return leaf.op == ir::Op::load && !(has_fixed_leaves_ && is_fixed(leaf)) &&
           !known_.contains(kernel_.accesses[leaf.ref].buffer);
}

bool Lanes::declare_batch() {
    for (const ir::Statement& leaf : body_.leaves) {
        if (!is_batched(leaf)) continue;
        source_.main.line("{} {}_batch[{}];", holder_of(leaf), leaf_name(kernel_, leaf), kernel_.batch);
        has_batch_ = true;
    }
    return has_batch_;
}

void Lanes::load_part() {
    std::set<std::string> loaded;
    for (const ir::Statement& leaf : body_.leaves) {
        if (is_batched(leaf))
            source_.main.line("{}_batch[part] = {};", leaf_name(kernel_, leaf), all_lanes(leaf, loaded));
    }
}

void Lanes::load_leaves() {
    std::set<std::string> loaded;
    for (const ir::Statement& leaf : body_.leaves) {
        if (has_fixed_leaves_ && is_fixed(leaf)) continue;
        const std::string name = leaf_name(kernel_, leaf);
        source_.main.line("{} {} = {};", holder_of(leaf), name,
                          has_batch_ && is_batched(leaf) ? name + "_batch[part]" : all_lanes(leaf, loaded));
    }
}

void Lanes::locate(const std::string& position, int first_axis) {
    if (!needs_coordinates()) return;
    const bool by_lane = lanes_part_ways(kernel_);
    declare_coordinates(source_, by_lane ? "ivec4" : "int",
                        by_lane ? position + " + ivec4(0, 1, 2, 3)" : position, first_axis, kernel_.rank);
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

std::string Lanes::store(const ir::Store& target, const std::string& variable) {
    const std::string address = address_at(source_, target.access, point(0));
    std::string statement =
        (kernel_.lanes == 1 ? glsl::store : store_vector)(source_, target.buffer, address, variable);
    if (!kernel_.accesses[target.access].clamped) return statement;
    return fmt::format("if ({} <= {}) {}", address, last_address(source_, target.buffer), statement);
}

}  // namespace vgpu::codegen::glsl
