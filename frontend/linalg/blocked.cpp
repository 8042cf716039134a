#include "frontend/linalg/blocked.hpp"

#include "frontend/array/views.hpp"
#include "frontend/linalg/batch.hpp"
#include "frontend/linalg/unrolled.hpp"
#include "vgpu/algebra.hpp"
#include "vgpu/complex.hpp"
#include "vgpu/iterate.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"
#include "vgpu/reductions.hpp"

namespace vgpu::frontend {
namespace {

constexpr std::int64_t block_side = 32;

Array numbers_along(int axis, std::int64_t count, const Array& beside) {
    return coordinates(with_extent({1, 1, 1}, axis, count), only(axis), place_of(beside));
}
Array row_numbers(const Array& a) { return numbers_along(1, shape_of(a)[1], a); }
Array column_numbers(const Array& a) { return numbers_along(2, shape_of(a)[2], a); }

/// The elements of each matrix at these rows and columns. One outside the matrix is anything.
Array entries(const Array& a, const Operand& rows, const Operand& columns) {
    const Array matrices = numbers_along(0, shape_of(a)[0], a).astype(a.size() > INT32_MAX ? int64 : int32);
    return primitive::gather(a, (matrices * shape_of(a)[1] + rows) * shape_of(a)[2] + columns);
}

/// The block whose corner is at `first` on the diagonal.
struct DiagonalBlock {
    DiagonalBlock(const Array& number, const Array& a)
        : first(number * block_side),
          rows(first + numbers_along(1, block_side, a)),
          columns(first + numbers_along(2, block_side, a)) {}

    /// Chooses by whether a row or a column comes before the block, lies in it or comes after it.
    Array choose(const Array& numbers, const Array& before, const Array& within, const Array& after) const {
        return where(numbers < first, before, where(numbers < first + block_side, within, after));
    }

    Array first;
    Array rows;
    Array columns;
};

std::int64_t blocks_in(const Array& a) { return ir::ceil_div(shape_of(a)[1], block_side); }
Array with_whole_blocks(const Array& b) {
    return pad(b, {{0, 0}, {0, blocks_in(b) * block_side - shape_of(b)[1]}, {0, 0}});
}

/// Extends the diagonal of square matrices with ones.
Array square_of_whole_blocks(const Array& a) {
    const std::int64_t side = blocks_in(a) * block_side;
    const Array ones =
        identity_like(primitive::constant(0, type_of(a), {shape_of(a)[0], side, side}, place_of(a)));
    return primitive::overlay(ones, a, ir::AxisMap::identity(3));
}

Array corner_of(const Array& a, std::int64_t rows, std::int64_t columns) {
    return a(slice(), slice(rows), slice(columns));
}

/// Gives the panel with the factors below its pivots, the row that each of its rows was, and the new sign.
std::tuple<Array, Array, Array> eliminate_panel(const Array& given, const Operand& first_row,
                                                std::int64_t columns, const Array& sign) {
    const Array row = row_numbers(given);
    const Array column = column_numbers(given);
    const auto clear_column = [&](const Array& k, const Array& panel, const Array& order,
                                  const Array& old_sign) {
        const Array top = first_row + k;
        const Array best = argmax(where(row >= top, pivot_size(entries(panel, row, k)), -1), 1, keepdims);
        const Array source = where(row == top, best, where(row == best, top, row));
        const Array swapped = entries(panel, source, column);
        const Array factor = entries(panel, source, k) / as_divisor(entries(panel, best, k));
        const Array cleared = where(column == k, factor, swapped - factor * entries(panel, best, column));
        return std::tuple{where((row > top) & (column >= k), cleared, swapped), entries(order, source, 0),
                          where(best == top, old_sign, -old_sign)};
    };
    return iterate_indexed(columns, clear_column, given, broadcast(row, with_extent(shape_of(given), 2, 1)),
                           sign);
}

Array substitute_forward(const Array& a, const Array& b) {
    const Array row = row_numbers(b);
    const auto find_row = [&](const Array& k, const Array& x) {
        const Array found = entries(x, k, column_numbers(b)) / entries(a, k, k);
        return where(row < k, x, where(row == k, found, x - entries(a, row, k) * found));
    };
    return iterate_indexed(shape_of(a)[1], find_row, b);
}

Array cholesky_by_columns(const Array& given) {
    const Array row = row_numbers(given);
    const Array column = column_numbers(given);
    const auto find_column = [&](const Array& k, const Array& a) {
        const Array root = sqrt(real(entries(a, k, k)));
        const Array found = where(row == k, root, entries(a, row, k) / root);
        return where(column < k, a,
                     where(column == k, found, a - found * conj(entries(a, column, k) / root)));
    };
    return iterate_indexed(shape_of(given)[1], find_column, given);
}

}  // namespace

Eliminated eliminate_in_blocks(const Array& a) {
    const std::int64_t n = shape_of(a)[1];
    const Array plus = primitive::constant(1, int32, {shape_of(a)[0], 1, 1}, place_of(a));
    if (n <= block_side) {
        auto [rows, order, sign] = eliminate_panel(a, 0, n - 1, plus);
        return {std::move(rows), std::move(sign)};
    }
    const Array whole = concatenate(
        {square_of_whole_blocks(corner_of(a, n, n)), with_whole_blocks(a(ellipsis, slice(n, {})))}, 2);
    const Array row = row_numbers(whole);
    const Array column = column_numbers(whole);
    const auto clear_block = [&](const Array& number, const Array& now, const Array& old_sign) {
        const DiagonalBlock block(number, now);
        const auto [panel, order, sign] =
            eliminate_panel(entries(now, row, block.columns), block.first, block_side, old_sign);
        const Array factors = entries(panel, block.rows, column_numbers(panel));
        const Array top = substitute_forward(where(on_diagonal(factors), 1, factors),
                                             entries(now, entries(order, block.rows, 0), column));
        const Array moved = entries(now, order, column);
        const Array rest =
            block.choose(row, moved, entries(top, row - block.first, column), moved - matmul(panel, top));
        return std::pair{block.choose(column, moved, entries(panel, row, column - block.first), rest), sign};
    };
    const auto [rows, sign] = iterate_indexed(blocks_in(a), clear_block, whole, plus);
    return {concatenate({corner_of(rows, n, n), rows(slice(), slice(n), slice(shape_of(whole)[1], {}))}, 2),
            sign};
}

Array solve_lower_in_blocks(const Array& a, const Array& b) {
    if (blocks_in(a) == 1) return substitute_forward(a, b);
    const Array whole = square_of_whole_blocks(a);
    const Array row = row_numbers(whole);
    const Array column = column_numbers(b);
    const auto find_block = [&](const Array& number, const Array& x) {
        const DiagonalBlock block(number, x);
        const Array found =
            substitute_forward(entries(whole, block.rows, block.columns), entries(x, block.rows, column));
        return block.choose(row, x, entries(found, row - block.first, column),
                            x - matmul(entries(whole, row, block.columns), found));
    };
    return corner_of(iterate_indexed(blocks_in(a), find_block, with_whole_blocks(b)), shape_of(b)[1],
                     shape_of(b)[2]);
}

Array cholesky_in_blocks(const Array& a) {
    if (blocks_in(a) == 1) return cholesky_by_columns(a);
    const Array whole = square_of_whole_blocks(a);
    const Array row = row_numbers(whole);
    const Array column = column_numbers(whole);
    const auto find_block = [&](const Array& number, const Array& now) {
        const DiagonalBlock block(number, now);
        const Array corner = cholesky_by_columns(entries(now, block.rows, block.columns));
        const Array below = substitute_forward(corner, conj(entries(now, column, block.rows)));
        const Array found =
            where(row < block.first + block_side, entries(corner, row - block.first, column - block.first),
                  conj(entries(below, column - block.first, row)));
        return block.choose(column, now, found, now - matmul(adjoint(below), below));
    };
    return corner_of(iterate_indexed(blocks_in(a), find_block, whole), shape_of(a)[1], shape_of(a)[1]);
}

}  // namespace vgpu::frontend
