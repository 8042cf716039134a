#include "codegen/gpu/parts/accesses.hpp"

#include <fmt/format.h>

#include <bit>

#include "codegen/gpu/parts/buffers.hpp"
#include "codegen/gpu/parts/library.hpp"

namespace vgpu::codegen::gpu {
namespace {

Expr over_extent(Writer& w, const Expr& position, int axis) {
    const Expr inverse =
        w.uniform(fmt::format("extent{}_inverse", axis), uint64, [axis](const Arguments& arguments) {
            const auto extent =
                static_cast<std::uint64_t>(std::max<std::int64_t>(arguments.launch.extents[axis], 1));
            const std::uint64_t shift = std::bit_width(extent - 1);
            return ((std::uint64_t{1} << (31 + shift)) + extent - 1) / extent | shift << 32;
        });
    return w.call("over", {{"position", position}, {"inverse", inverse}}, [&](const Exprs& x) {
        w.comment("Divides by a factor and a shift, since most GPUs take some 25 instructions for `/`.");
        const Type words(uint32, position->type.lanes);
        const Expr high = w.declare({"high", words});
        w.run(built_in("umulExtended", {as(uint32, x[0]) << 1, spread(word_of(x[1], 0), words.lanes), high,
                                        w.declare({"low", words})}));
        return as(int32, high >> word_of(x[1], 1));
    });
}

Expr box_size(Writer& w, int box, int axis) {
    return w.uniform(fmt::format("box{}_size{}", box, axis), uint32, [=](const Arguments& arguments) {
        const ir::Box& bounds = arguments.launch.boxes[box];
        return std::max<std::int64_t>(bounds.high[axis] - bounds.low[axis], 0);
    });
}

/// The test for the first `axes` coordinates. One below the box wraps around to a huge distance.
Expr within_box(Writer& w, int box, const Exprs& coordinates, int axes) {
    Expr test(bool_, 1);
    for (int d = 0; d < axes; ++d)
        test = test && as(uint32, coordinates[d] - box_low(w, box, d)) < box_size(w, box, d);
    return test;
}

}  // namespace

std::vector<Argument> arguments_of(const Exprs& coordinates) {
    std::vector<Argument> arguments;
    for (const Expr& coordinate : coordinates)
        arguments.push_back({fmt::format("i{}", arguments.size()), coordinate});
    return arguments;
}

Exprs locate(Writer& w, Exprs earlier, const Expr& position, int last) {
    const auto first = static_cast<int>(earlier.size());
    earlier.resize(last);
    Expr rest = last - first > 1 ? w.let("position", position) : position;
    for (int d = last - 1; d > first; --d) {
        const Expr outer =
            w.let(d - 1 == first ? fmt::format("i{}", first) : "rest", over_extent(w, rest, d));
        earlier[d] = w.let(fmt::format("i{}", d), rest - outer * w.extent(d));
        rest = outer;
    }
    if (first < last) earlier[first] = w.let(fmt::format("i{}", first), rest);
    return earlier;
}

Expr address_at(Writer& w, int access, const Point& point) {
    const ir::Access& pattern = w.kernel.accesses[access];
    const bool by_position = pattern.walk == ir::Walk::dense && point.position.exists();
    if (by_position && pattern.aligned && !pattern.clamped) return point.position;
    const auto number = [&](std::string_view suffix, auto of) {
        return w.integer(fmt::format("{}_{}", w.access_name(access), suffix),
                         [=](const ir::Launch& launch) { return of(launch.addresses[access]); });
    };
    Expr address = number("offset", [](const ir::Affine& affine) { return affine.offset; });
    if (pattern.steps)
        address = address + point.step * number("rate", [](const ir::Affine& affine) {
                                return affine.rates[ir::step_index];
                            });
    if (by_position || pattern.walk == ir::Walk::fixed)
        return by_position ? address + point.position : address;
    const int last = w.kernel.rank - 1;
    for (int d = 0; d < last + int{pattern.walk == ir::Walk::strided}; ++d)
        address = address +
                  point.coordinates[d] * number(fmt::format("stride{}", d),
                                                [d](const ir::Affine& affine) { return affine.strides[d]; });
    return pattern.walk == ir::Walk::strided || pattern.walk == ir::Walk::repeated
               ? address
               : address + point.coordinates[last];
}

Expr value_at(Writer& w, int access, DType type, const Point& point) {
    if (point.coordinates.back()->type.lanes == 4) {
        std::vector<Argument> arguments = arguments_of(point.coordinates);
        arguments.push_back({"step", point.step});
        if (point.position.exists()) arguments.push_back({"i", point.position});
        return w.call_in_lanes(w.access_name(access) + "_at", arguments, [&](const Exprs& x) {
            const auto rest = x.begin() + w.kernel.rank;
            return value_at(w, access, type,
                            {{x.begin(), rest}, point.position.exists() ? x.back() : Expr(), *rest});
        });
    }
    const ir::Access& pattern = w.kernel.accesses[access];
    const Expr address = address_at(w, access, point);
    if (pattern.buffer < 0) return is_pair(type) ? library(w, "wide_from_int", type, {address}) : address;
    return load(w, pattern.buffer, pattern.clamped ? clamped_address(w, pattern.buffer, address) : address);
}

Expr box_low(Writer& w, int box, int axis) {
    return w.integer(fmt::format("box{}_low{}", box, axis),
                     [=](const ir::Launch& launch) { return launch.boxes[box].low[axis]; });
}

Expr box_high(Writer& w, int box, int axis) {
    return w.integer(fmt::format("box{}_high{}", box, axis),
                     [=](const ir::Launch& launch) { return launch.boxes[box].high[axis]; });
}

Expr box_test(Writer& w, int box, const Point& point, int lanes) {
    const int last = w.kernel.rank - 1;
    return w.call_in_lanes(
        fmt::format("box{}_has", box), arguments_of(point.coordinates), [&](const Exprs& at) {
            if (lanes == point.coordinates.back()->type.lanes) return within_box(w, box, at, last + 1);
            const Expr size =
                w.let("size", last > 0 ? box_size(w, box, last) * as(uint32, within_box(w, box, at, last))
                                       : box_size(w, box, last));
            return built_in("lessThan", {bool_, 4},
                            {as(uint32, and_next_three(at[last] - box_low(w, box, last))), spread(size, 4)});
        });
}

}  // namespace vgpu::codegen::gpu
