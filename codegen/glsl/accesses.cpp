#include "codegen/glsl/accesses.hpp"

#include "codegen/expression.hpp"
#include "codegen/glsl/buffers.hpp"
#include "codegen/glsl/library.hpp"

namespace vgpu::codegen::glsl {
namespace {

std::string coordinate_parameters(int rank) {
    return fmt::format("int {}", fmt::join(coordinate_names(rank), ", int "));
}

}  // namespace

Names coordinate_names(int rank) {
    Names names;
    for (int d = 0; d < rank; ++d) names.push_back(fmt::format("i{}", d));
    return names;
}

void declare_coordinates(Source& source, std::string_view type, const std::string& position, int first,
                         int last) {
    if (first == last) return;
    source.main.line("{} i{} = {};", type, last - 1, position);
    for (int d = last - 1; d > first; --d) {
        source.main.line("{} i{} = i{} / {};", type, d - 1, d, source.extent(d));
        source.main.line("i{} -= i{} * {};", d, d - 1, source.extent(d));
    }
}

bool needs_coordinates(const ir::Access& access) {
    return access.walk != ir::Walk::dense && access.walk != ir::Walk::fixed;
}

std::string address_at(Source& source, int access, const Point& point) {
    const ir::Access& pattern = source.kernel.accesses[access];
    const bool by_position = pattern.walk == ir::Walk::dense && !point.position.empty();
    if (by_position && pattern.aligned && !pattern.clamped) return point.position;

    const std::string name =
        leaf_name(source.kernel, {.op = pattern.buffer < 0 ? ir::Op::iota : ir::Op::load, .ref = access});
    std::string offset = source.integer(
        name + "_offset", [=](const ir::Launch& launch) { return launch.addresses[access].offset; });
    if (pattern.walk == ir::Walk::fixed) return offset;
    if (by_position) return fmt::format("{} + {}", point.position, offset);

    const int rank = source.kernel.rank;
    source.function(name + "_at", [&](Code& code) {
        Names terms{offset};
        for (int d = 0; d < rank; ++d) {
            if (d < rank - 1 || pattern.walk == ir::Walk::strided) {
                const auto stride = [=](const ir::Launch& launch) {
                    return launch.addresses[access].strides[d];
                };
                terms.push_back(
                    fmt::format("i{} * {}", d, source.integer(fmt::format("{}_stride{}", name, d), stride)));
            } else if (pattern.walk != ir::Walk::repeated) {
                terms.push_back(fmt::format("i{}", d));
            }
        }
        code.open("int {}_at({})", name, coordinate_parameters(rank));
        code.line("return {};", fmt::join(terms, " + "));
        code.close();
    });
    return fmt::format("{}_at({})", name, list(point.coordinates));
}

std::string value_at(Source& source, int access, DType type, const Point& point) {
    const ir::Access& pattern = source.kernel.accesses[access];
    const std::string address = address_at(source, access, point);
    if (pattern.buffer < 0)
        return is_pair(type) ? fmt::format("{}({})", library(source, "wide_from_int"), address) : address;
    return load(source, pattern.buffer,
                pattern.clamped ? clamped_address(source, pattern.buffer, address) : address);
}

std::string box_low(Source& source, int box, int axis) {
    return source.integer(fmt::format("box{}_low{}", box, axis),
                          [=](const ir::Launch& launch) { return launch.boxes[box].low[axis]; });
}

std::string box_high(Source& source, int box, int axis) {
    return source.integer(fmt::format("box{}_high{}", box, axis),
                          [=](const ir::Launch& launch) { return launch.boxes[box].high[axis]; });
}

std::string box_test(Source& source, int box, const Point& point) {
    const std::string name = fmt::format("box{}_has", box);
    source.function(name, [&](Code& code) {
        Names tests;
        for (int d = 0; d < source.kernel.rank; ++d) {
            const std::string low = box_low(source, box, d);
            tests.push_back(fmt::format("i{0} >= {1} && i{0} < {2}", d, low, box_high(source, box, d)));
        }
        code.open("bool {}({})", name, coordinate_parameters(source.kernel.rank));
        code.line("return {};", fmt::join(tests, " &&\n           "));
        code.close();
    });
    return fmt::format("{}({})", name, list(point.coordinates));
}

}  // namespace vgpu::codegen::glsl
