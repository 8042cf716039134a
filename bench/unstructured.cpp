#include "unstructured.hpp"

#include "timing.hpp"

namespace bench {
namespace {

namespace vg = vgpu;
using vg::Array, vg::newaxis, vg::slice;

Array stored(const Array& a) {
    vg::eval({a});
    return a;
}

/// Between 0 and 1.
Array scattered(const vg::Shape& shape, std::uint32_t seed) {
    return stored(vg::array(noise(vg::zeros(shape).size(), seed), shape) - 0.1F);
}

/// How far the nodes that share a triangle with one are from it.
Array neighbour_offsets(std::int64_t side) {
    const auto n = static_cast<int>(side);
    return vg::array(std::vector{-n, 1 - n, -1, 0, 1, n - 1, n});
}

struct PaddedRows {
    explicit PaddedRows(std::int64_t side) {
        const Array offsets = neighbour_offsets(side);
        const Array wanted = vg::arange(side * side)(slice(), newaxis) + offsets;
        columns = stored(clip(wanted, 0, side * side - 1));
        values = stored(where(offsets == 0, 6.001, where(columns == wanted, -1.0, 0.0)).astype(vg::float32));
    }

    Array columns;
    Array values;
};

Solver cg_with(std::int64_t rows, const std::function<Array(const Array&)>& times_matrix) {
    const Array load = pattern({rows}, 0);
    return without_clock({vg::zeros({rows}), load, load, dot(load, load)}, [=](const Arrays& s) {
        const Array q = times_matrix(s[2]);
        const Array alpha = s[3] / dot(s[2], q);
        const Array residual = s[1] - alpha * q;
        const Array norm = dot(residual, residual);
        return Arrays{s[0] + alpha * s[2], residual, residual + norm / s[3] * s[2], norm};
    });
}

/// A picture's neighbour at a distance of up to one, with the border repeated.
auto neighbours_of(const Array& picture) {
    return [padded = pad(picture, 1, vg::Pad::edge), shape = picture.shape()](int down, int right) {
        return padded(slice(1 + down, 1 + down + shape[0]), slice(1 + right, 1 + right + shape[1]));
    };
}

}  // namespace

Solver k_means(std::int64_t points, std::int64_t /*steps*/) {
    constexpr int clusters = 32;
    const Array centres = 4 * scattered({clusters, 16}, 0);
    const Array x =
        stored(centres((scattered({points}, 1) * 31.9).astype(vg::int32)) + scattered({points, 16}, 2));
    return without_clock({centres}, [=](const Arrays& s) {
        const Array difference = x(slice(), newaxis) - s[0];
        const Array label = argmin(sum(difference * difference, 2), 1);
        const Array sums = scatter_add(vg::zeros({clusters, 16}), label, x);
        const Array counts = scatter_add(vg::zeros({clusters}), label, 1.0);
        return Arrays{sums / maximum(counts, 1)(slice(), newaxis)};
    });
}

Solver assembly(std::int64_t side, std::int64_t /*steps*/) {
    const auto n = static_cast<int>(side);
    const Array node = vg::arange(side * side);
    const Array corner = vg::reshape(node, {side, side})(slice(0, -1), slice(0, -1), newaxis);
    const Array triangles =
        stored(vg::reshape(corner + vg::array(std::vector{0, 1, n, 1, n + 1, n}), {-1, 3}));
    const Array rows = triangles(slice(), slice(), newaxis);
    const Array slots =
        stored(7 * rows + searchsorted(neighbour_offsets(side), triangles(slice(), newaxis) - rows));
    const Array node_x = stored((node % side).astype(vg::float32) + 0.125 * sign(pattern({side * side}, 0)));
    const Array node_y = stored(floor_divide(node, side).astype(vg::float32));
    return without_clock({vg::zeros({7 * side * side}), node_x}, [=](const Arrays& s) {
        const Array x = s[1](triangles);
        const Array y = node_y(triangles);
        const Array b = roll(y, -1, 1) - roll(y, -2, 1);
        const Array c = roll(x, -2, 1) - roll(x, -1, 1);
        const Array area = 0.5 * abs(b(slice(), 0) * c(slice(), 1) - b(slice(), 1) * c(slice(), 0));
        const auto products = [](const Array& v) {
            return v(slice(), slice(), newaxis) * v(slice(), newaxis);
        };
        const Array stiffness = (products(b) + products(c)) / (4 * area)(slice(), newaxis, newaxis);
        return Arrays{scatter_add(vg::zeros({7 * side * side}), slots, stiffness), s[1] + 0.125};
    });
}

Solver cg_by_scatter(std::int64_t side, std::int64_t /*steps*/) {
    const PaddedRows matrix(side);
    const Array rows = stored(floor_divide(vg::arange(7 * side * side), 7));
    const Array columns = stored(ravel(matrix.columns));
    const Array values = stored(ravel(matrix.values));
    return cg_with(side * side, [=](const Array& p) {
        return scatter_add(vg::zeros({side * side}), rows, values * p(columns));
    });
}

Solver cg_by_padded_rows(std::int64_t side, std::int64_t /*steps*/) {
    return cg_with(side * side, [matrix = PaddedRows(side)](const Array& p) {
        return sum(matrix.values * p(matrix.columns), 1);
    });
}

Solver particles(std::int64_t count, std::int64_t /*steps*/) {
    const std::int64_t cells = std::max<std::int64_t>(count / 2048, 2);
    return without_clock({scattered({count}, 0) * cells, scattered({count}, 1) - 0.5}, [=](const Arrays& s) {
        const Array left = floor(s[0]).astype(vg::int32) % cells;
        const Array right = (left + 1) % cells;
        const Array share = s[0] - floor(s[0]);
        const Array charge = scatter_add(scatter_add(vg::zeros({cells}), left, 1 - share), right, share);
        const Array field = cumsum(charge / mean(charge) - 1);
        const Array force = field - mean(field);
        const Array speed = s[1] + 1e-3 * (force(left) * (1 - share) + force(right) * share);
        return Arrays{(s[0] + speed) % cells, speed};
    });
}

Solver frame(std::int64_t width, std::int64_t /*steps*/) {
    const std::int64_t height = width * 9 / 16;
    const Array colours = stored((scattered({height, width, 3}, 0) * 255).astype(vg::uint8));
    return without_clock(
        {vg::zeros({height, width}, vg::uint8), vg::ones({}, vg::uint8)}, [=](const Arrays& s) {
            const Array lit = (colours + s[1]).astype(vg::int32);
            const auto grey = neighbours_of(
                (77 * lit(vg::ellipsis, 0) + 150 * lit(vg::ellipsis, 1) + 29 * lit(vg::ellipsis, 2)) >> 8);
            const auto across = neighbours_of(grey(0, -1) + 2 * grey(0, 0) + grey(0, 1));
            const Array blurred = ((across(-1, 0) + 2 * across(0, 0) + across(1, 0)) >> 4).astype(vg::uint8);
            const Array below = cumsum(scatter_add(vg::zeros({256}, vg::int32), blurred, 1));
            const Array table = floor_divide(below, height * width / 255 + 1).astype(vg::uint8);
            const auto even = neighbours_of(table(blurred).astype(vg::int32));
            const Array slope_x =
                even(-1, 1) + 2 * even(0, 1) + even(1, 1) - even(-1, -1) - 2 * even(0, -1) - even(1, -1);
            const Array slope_y =
                even(1, -1) + 2 * even(1, 0) + even(1, 1) - even(-1, -1) - 2 * even(-1, 0) - even(-1, 1);
            const auto edge = neighbours_of(((abs(slope_x) + abs(slope_y)) >> 3).astype(vg::uint8));
            Array thick = edge(0, 0);
            for (int k = 0; k < 9; ++k) thick = maximum(thick, edge(k / 3 - 1, k % 3 - 1));
            return Arrays{thick, s[1] + 1};
        });
}

}  // namespace bench
