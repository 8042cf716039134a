#include "codegen/glsl/accesses.hpp"

#include <bit>

#include "codegen/glsl/buffers.hpp"
#include "codegen/glsl/library.hpp"
#include "codegen/text/expression.hpp"

namespace vgpu::codegen::glsl {
namespace {

std::string coordinate_parameters(int rank) {
    return fmt::format("int {}", fmt::join(coordinate_names(rank), ", int "));
}

/// A position, or four, over an extent. It multiplies, since most GPUs take some 25 instructions to divide.
std::string over_extent(Source& source, std::string_view type, const std::string& position, int axis) {
    const std::string inverse = source.uniform(
        source.extent(axis) + "_inverse", "uvec2", UniformType::uint2, [axis](const Arguments& arguments) {
            const auto extent = static_cast<std::uint64_t>(arguments.launch.extents[axis]);
            const std::uint64_t shift = std::bit_width(extent - 1);
            return ((std::uint64_t{1} << (31 + shift)) + extent - 1) / extent | shift << 32;
        });
    const std::string name = source.function(type == "int" ? "over" : "over4", [&](Code& code) {
        const std::string_view words = type == "int" ? "uint" : "uvec4";
        code.line("// Divides. The inverse is a factor of 31 more bits than the shift that follows it.");
        code.open("{0} over{1}({0} position, uvec2 inverse)", type, type == "int" ? "" : "4");
        code.line("{} high, low;", words);
        code.line("umulExtended({0}(position) << 1, {0}(inverse.x), high, low);", words);
        code.line("return {}(high >> inverse.y);", type);
        code.close();
    });
    return fmt::format("{}({}, {})", name, position, inverse);
}

std::string box_size(Source& source, int box, int axis) {
    return source.uniform(fmt::format("box{}_size{}", box, axis), "uint", UniformType::uint1,
                          [=](const Arguments& arguments) {
                              const ir::Box& bounds = arguments.launch.boxes[box];
                              return std::max<std::int64_t>(bounds.high[axis] - bounds.low[axis], 0);
                          });
}

/// The test for the first `axes` coordinates. One below the box wraps around to a huge distance.
std::string within_box(Source& source, int box, int axes) {
    Names tests;
    for (int d = 0; d < axes; ++d) {
        const std::string low = box_low(source, box, d);
        tests.push_back(fmt::format("uint(i{} - {}) < {}", d, low, box_size(source, box, d)));
    }
    return fmt::format("{}", fmt::join(tests, " &&\n       "));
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
        source.main.line("{} i{} = {};", type, d - 1, over_extent(source, type, fmt::format("i{}", d), d));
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
        code.open("bool {}({})", name, coordinate_parameters(source.kernel.rank));
        code.line("return {};", within_box(source, box, source.kernel.rank));
        code.close();
    });
    return fmt::format("{}({})", name, list(point.coordinates));
}

std::string box_tests(Source& source, int box, const Point& first) {
    const int last = source.kernel.rank - 1;
    const std::string name = fmt::format("box{}_has4", box);
    source.function(name, [&](Code& code) {
        code.open("bvec4 {}({})", name, coordinate_parameters(last + 1));
        code.line("uint size = {};", box_size(source, box, last));
        if (last > 0) code.line("size *= uint({});", within_box(source, box, last));
        code.line("return lessThan(uvec4(i{} - {} + ivec4(0, 1, 2, 3)), uvec4(size));", last,
                  box_low(source, box, last));
        code.close();
    });
    return fmt::format("{}({})", name, list(first.coordinates));
}

}  // namespace vgpu::codegen::glsl
