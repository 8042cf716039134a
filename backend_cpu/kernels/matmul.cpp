#include <algorithm>
#include <array>
#include <vector>

#include "backend_cpu/blocks/element_types.hpp"
#include "backend_cpu/blocks/job.hpp"
#include "backend_cpu/machine/blas.hpp"

namespace vgpu::cpu {
namespace {

/// Any strided view of a matrix.
template <class T>
struct View {
    const T* data;
    int rows;
    int columns;
    std::int64_t row_stride;
    std::int64_t column_stride;

    T at(std::int64_t row, std::int64_t column) const {
        return data[row * row_stride + column * column_stride];
    }
    View transposed() const { return {data, columns, rows, column_stride, row_stride}; }

    /// Whether its rows are dense and do not overlap.
    bool row_major() const {
        return (columns == 1 || column_stride == 1) &&
               (rows == 1 || (row_stride >= columns && row_stride <= blas_limit));
    }
    int leading_dimension() const { return rows == 1 ? columns : static_cast<int>(row_stride); }
};

/// A matrix as BLAS takes it: row-major, perhaps to be transposed.
template <class T>
struct Factor {
    /// Copies the view into `packed` if it is neither row-major nor column-major.
    Factor(const View<T>& view, std::vector<T>& packed) : stored(view) {
        if (view.row_major()) return;
        if (view.transposed().row_major()) {
            stored = view.transposed();
            transpose = CblasTrans;
            return;
        }
        packed.clear();
        for (int row = 0; row < view.rows; ++row) {
            for (int column = 0; column < view.columns; ++column) packed.push_back(view.at(row, column));
        }
        stored = {packed.data(), view.rows, view.columns, view.columns, 1};
    }

    View<T> stored;
    CBLAS_TRANSPOSE transpose = CblasNoTrans;
};

/// Multiplies views, and keeps its room for packing from one product to the next.
template <class T>
class Multiplier {
public:
    void multiply(const View<T>& a, const View<T>& b, T* result, int result_stride) {
        if (std::max({a.rows, a.columns, b.columns}) <= longest_tiny_side)
            return multiply_tiny(a, b, result, result_stride);
        if (b.columns == 1) return multiply_vector(a, b, result, result_stride);
        if (a.rows == 1) return multiply_vector(b.transposed(), a.transposed(), result, 1);
        const Factor<T> left(a, packed_left_);
        const Factor<T> right(b, packed_right_);
        Blas<T>::gemm(CblasRowMajor, left.transpose, right.transpose, a.rows, b.columns, a.columns, 1,
                      left.stored.data, left.stored.leading_dimension(), right.stored.data,
                      right.stored.leading_dimension(), 0, result, result_stride);
    }

private:
    /// Up to this size, a call of BLAS costs more than the arithmetic.
    static constexpr int longest_tiny_side = 12;

    static void multiply_tiny(const View<T>& a, const View<T>& b, T* result, int result_stride) {
        constexpr int width = 4;
        for (int first = 0; first < b.columns; first += width) {
            const int count = std::min(width, b.columns - first);
            std::array<std::array<T, width>, longest_tiny_side> strip;
            for (int k = 0; k < a.columns; ++k) {
                for (int lane = 0; lane < width; ++lane)
                    strip[k][lane] = b.at(k, first + std::min(lane, count - 1));
            }
            for (std::int64_t row = 0; row < a.rows; ++row) {
                std::array<T, width> sums{};
                for (int k = 0; k < a.columns; ++k) {
                    for (int lane = 0; lane < width; ++lane) sums[lane] += a.at(row, k) * strip[k][lane];
                }
                for (int lane = 0; lane < width; ++lane) {
                    if (lane < count) result[row * result_stride + first + lane] = sums[lane];
                }
            }
        }
    }

    void multiply_vector(const View<T>& a, const View<T>& column, T* result, int result_stride) {
        const Factor<T> matrix(a, packed_left_);
        const Factor<T> vector(column, packed_right_);
        // Some versions of BLAS scale the old result by zero, which would keep a NaN.
        for (std::int64_t row = 0; row < a.rows; ++row) result[row * result_stride] = 0;
        Blas<T>::gemv(CblasRowMajor, matrix.transpose, matrix.stored.rows, matrix.stored.columns, 1,
                      matrix.stored.data, matrix.stored.leading_dimension(), vector.stored.data,
                      vector.stored.leading_dimension(), 1, result, result_stride);
    }

    std::vector<T> packed_left_;
    std::vector<T> packed_right_;
};

/// A batch of products, cut into square tiles of the result by its extents alone.
template <class T>
class Products {
public:
    explicit Products(const Job& job) : job_(job) {
        if (std::max(n_, k_) > blas_limit) {
            fail("matmul: the CPU takes rows of at most {} elements, not {}", blas_limit, std::max(n_, k_));
        }

        // Large tiles repack their factors least often. Smaller ones give more threads work.
        constexpr std::int64_t enough_tiles = 16;
        constexpr std::int64_t least_side = 128;
        while (side_ > least_side && tile_count() < enough_tiles) side_ /= 2;
        // A small result of long sums is still worth a second thread.
        constexpr std::int64_t much_work = 1 << 22;
        if (tile_count() == 1 && m_ * n_ * k_ >= much_work) side_ /= 2;
    }

    void run(Threads& threads) const {
        if (k_ == 0) {
            std::fill_n(results(), batch_ * m_ * n_, T{0});
            return;
        }
        [[maybe_unused]] const BlasThreads serial;
        threads.parallel_for(tile_count(), std::min(m_, side_) * std::min(n_, side_) * k_,
                             [this](std::int64_t begin, std::int64_t end, Scratch& /*scratch*/) {
                                 Multiplier<T> multiplier;
                                 for (std::int64_t tile = begin; tile < end; ++tile)
                                     run_tile(tile, multiplier);
                             });
    }

private:
    std::int64_t tile_count() const { return batch_ * ir::ceil_div(m_, side_) * ir::ceil_div(n_, side_); }
    T* results() const { return elements<T>(job_.buffers.back().data); }

    void run_tile(std::int64_t tile, Multiplier<T>& multiplier) const {
        const std::int64_t across = ir::ceil_div(n_, side_);
        const std::int64_t down = ir::ceil_div(m_, side_);
        const std::int64_t column = tile % across * side_;
        const std::int64_t row = tile / across % down * side_;
        const std::int64_t item = tile / across / down;
        multiplier.multiply(strip(0, item, row), strip(1, item, column).transposed(),
                            results() + (item * m_ + row) * n_ + column, static_cast<int>(n_));
    }

    /// One tile's rows of factor 0, or its columns of factor 1, each as a row of k elements.
    View<T> strip(int factor, std::int64_t item, std::int64_t first) const {
        const auto& extents = job_.launch.extents;
        const auto& [offset, strides, rates] = job_.launch.addresses[factor];
        const int axis = m_axis_ + factor;
        std::int64_t address = offset + first * strides[axis];
        for (int batch_axis = m_axis_ - 1; batch_axis >= 0; --batch_axis) {
            address += item % extents[batch_axis] * strides[batch_axis];
            item /= extents[batch_axis];
        }
        return {elements<T>(job_.buffers[job_.kernel.accesses[factor].buffer].data) + address,
                static_cast<int>(std::min(side_, extents[axis] - first)), static_cast<int>(k_), strides[axis],
                strides[m_axis_ + 2]};
    }

    const Job& job_;
    const int m_axis_ = ir::rank_of(job_.launch) - 3;
    const std::int64_t m_ = job_.launch.extents[m_axis_];
    const std::int64_t n_ = job_.launch.extents[m_axis_ + 1];
    const std::int64_t k_ = job_.launch.extents[m_axis_ + 2];
    const std::int64_t batch_ = ir::count_of(job_.launch, 0, m_axis_);
    std::int64_t side_ = 1024;
};

}  // namespace

void run(const Job& job, const ir::Matmul& /*schedule*/, Threads& threads) {
    if (job.kernel.buffers.back() == float64) {
        Products<double>(job).run(threads);
    } else {
        Products<float>(job).run(threads);
    }
}

}  // namespace vgpu::cpu
