#include "backend_cpu/blocks/strided.hpp"

#include <cstring>
#include <utility>

#include "backend_cpu/blocks/element_types.hpp"
#include "backend_cpu/machine/isa.hpp"

namespace vgpu::cpu {
namespace {

constexpr int square_side = 8;

/// A step through a block, in a stream and in a buffer.
struct Stride {
    std::int64_t stream = 1;
    std::int64_t buffer = 1;
    std::int64_t count = 1;
};

/// Evenly spaced points of a block.
struct Line {
    std::int64_t position = 0;  ///< Of the first point, in the stream.
    std::int64_t address = 0;
    Stride stride;
};

/// Covers a block with as few lines as its shape allows.
class Lines {
public:
    Lines(const Block& block, const ir::Affine& address) : first_(Footprint(block, address).first) {
        std::int64_t stream_stride = 1;
        for (int k = block.rank - 1; k >= 0; --k) {
            const auto [axis, extent] = block.spans[k];
            add({stream_stride, address.strides[axis], extent});
            stream_stride *= extent;
        }
        // Short rows, as in an (N, 3) array, go faster column by column.
        constexpr std::int64_t short_row = 8;
        if (strides_[0].count < short_row) {
            std::swap(strides_[0], *std::ranges::max_element(strides_, {}, &Stride::count));
        } else if (rank_ > 1 && std::abs(strides_[0].buffer) >= short_row &&
                   std::abs(strides_[1].buffer) == 1 && strides_[1].count >= short_row) {
            std::swap(strides_[0], strides_[1]);  // A transpose jumps about in the stream, which is in cache.
        }
    }

    template <class Visit>
    void for_each(const Visit& visit) const {
        Line line{0, first_, strides_[0]};
        ir::PerAxis index{};
        for (int k = 0; k < std::max(rank_, 1);) {
            visit(line);
            for (k = 1; k < rank_; ++k) {
                const std::int64_t steps =
                    ++index[k] < strides_[k].count ? 1 : 1 - std::exchange(index[k], 0);
                line.position += steps * strides_[k].stream;
                line.address += steps * strides_[k].buffer;
                if (steps == 1) break;
            }
        }
    }

private:
    void add(const Stride& stride) {
        if (rank_ > 0 && stride.buffer == strides_[rank_ - 1].buffer * strides_[rank_ - 1].count) {
            strides_[rank_ - 1].count *= stride.count;
        } else {
            strides_[rank_++] = stride;
        }
    }

    std::int64_t first_;
    std::array<Stride, max_ndim> strides_{};  ///< Along a line, and then from line to line.
    int rank_ = 0;
};

/// The part of a line whose addresses lie in [0, size).
Line clipped(Line line, std::int64_t size) {
    const std::int64_t step = std::abs(line.stride.buffer);
    const std::int64_t start = line.stride.buffer < 0 ? size - 1 - line.address : line.address;
    const auto points_below = [&](std::int64_t limit) -> std::int64_t {
        if (start >= limit) return 0;
        return step == 0 ? line.stride.count : std::min(ir::ceil_div(limit - start, step), line.stride.count);
    };
    const std::int64_t skipped = points_below(0);
    line.stride.count = points_below(size) - skipped;
    line.position += skipped * line.stride.stream;
    line.address += skipped * line.stride.buffer;
    return line;
}

/// A constant step lets the compiler use whole vectors.
template <int step, class Word>
[[gnu::always_inline]] inline void copy_every(Word* __restrict to, const Word* __restrict from,
                                              std::int64_t count) {
#pragma omp simd
    for (std::int64_t k = 0; k < count; ++k) to[k] = from[step * k];
}

template <class Word>
[[gnu::always_inline]] inline void copy_line(Word* to, std::int64_t to_step, const Word* from,
                                             std::int64_t from_step, std::int64_t count) {
    if (to_step == 1 && from_step == 1) {
        std::copy_n(from, count, to);
    } else if (to_step == 1 && from_step == 0) {
        std::fill_n(to, count, Word{*from});
    } else if (to_step == 1 && from_step == -1) {
        std::reverse_copy(from - count + 1, from + 1, to);
    } else if (to_step == 1 && from_step == 2) {
        copy_every<2>(to, from, count);
    } else if (to_step == 1 && from_step == 3) {
        copy_every<3>(to, from, count);
    } else {
        for (std::int64_t k = 0; k < count; ++k) to[k * to_step] = from[k * from_step];
    }
}

/// Fills a dense matrix from one whose columns are contiguous, in squares that stay in registers.
template <class Word>
[[gnu::always_inline]] inline void copy_transposed(Word* __restrict to, const Word* __restrict from,
                                                   std::int64_t from_step, int rows, int columns) {
    for (std::int64_t column = 0; column < columns; column += square_side) {
        for (std::int64_t row = 0; row < rows; row += square_side) {
            std::array<std::array<Word, square_side>, square_side> square;
#pragma GCC unroll 8
            for (int k = 0; k < square_side; ++k)
                std::copy_n(from + (column + k) * from_step + row, square_side, square[k].begin());
#pragma GCC unroll 8
            for (int i = 0; i < square_side; ++i) {
#pragma GCC unroll 8
                for (int k = 0; k < square_side; ++k) to[(row + i) * columns + column + k] = square[k][i];
            }
        }
    }
}

bool is_transposed(const Block& block, const ir::Affine& address) {
    const auto [down, across] = std::pair(block.spans[0], block.spans[1]);
    return block.rank == 2 && address.strides[down.axis] == 1 && address.strides[across.axis] != 0 &&
           down.extent % square_side == 0 && across.extent % square_side == 0;
}

template <class Word>
[[gnu::always_inline]] inline void count_along_line(Word* stream, Line line) {
    auto value = static_cast<Word>(line.address);
    for (std::int64_t k = 0; k < line.stride.count; ++k) {
        stream[line.position + k * line.stride.stream] = value;
        value = static_cast<Word>(value + static_cast<Word>(line.stride.buffer));
    }
}

}  // namespace

void read_strided(const Block& block, const ir::Affine& address, const codegen::BlockBuffer& buffer,
                  int bytes, std::byte* stream) {
    const Footprint footprint(block, address);
    const bool within = footprint.within(buffer);
    if (within && footprint.contiguous) {
        std::memcpy(stream, buffer.data + footprint.first * bytes,
                    static_cast<std::size_t>(block.count) * bytes);
        return;
    }
    with_word_type(bytes, [&]<class Word>(Word) {
        if (within && is_transposed(block, address)) {
            const auto [down, across] = std::pair(block.spans[0], block.spans[1]);
            return vectorised<&copy_transposed<Word>>()(
                elements<Word>(stream), elements<Word>(buffer.data) + footprint.first,
                address.strides[across.axis], down.extent, across.extent);
        }
        const auto copy = vectorised<&copy_line<Word>>();
        if (!within) std::fill_n(elements<Word>(stream), block.count, Word{0});
        Lines(block, address).for_each([&](const Line& whole) {
            const auto [position, first, stride] = within ? whole : clipped(whole, buffer.size);
            if (stride.count == 0) return;
            copy(elements<Word>(stream) + position, stride.stream, elements<Word>(buffer.data) + first,
                 stride.buffer, stride.count);
        });
    });
}

void write_strided(const Block& block, const ir::Affine& address, const codegen::BlockBuffer& buffer,
                   int bytes, const std::byte* stream) {
    with_word_type(bytes, [&]<class Word>(Word) {
        Lines(block, address).for_each([&](const Line& line) {
            copy_line(elements<Word>(buffer.data) + line.address, line.stride.buffer,
                      elements<Word>(stream) + line.position, line.stride.stream, line.stride.count);
        });
    });
}

void fill_addresses(const Block& block, const ir::Affine& address, int bytes, std::byte* stream) {
    with_word_type(bytes, [&]<class Word>(Word) {
        const auto fill = vectorised<&count_along_line<Word>>();
        Lines(block, address).for_each([&](const Line& line) { fill(elements<Word>(stream), line); });
    });
}

void fill_inside(const Block& block, const ir::Box& box, std::byte* stream) {
    // Starting from one true point, each axis in turn repeats what is there inside the box, and adds zeros.
    stream[0] = std::byte{1};
    std::size_t done = 1;
    for (int k = block.rank - 1; k >= 0; --k) {
        const auto [axis, extent] = block.spans[k];
        const auto low = static_cast<std::size_t>(box.low[axis]);
        const auto high = static_cast<std::size_t>(box.high[axis]);
        if (done == 1) {
            std::memset(stream + low, 1, high - low);
        } else {
            for (std::size_t i = std::max<std::size_t>(low, 1); i < high; ++i)
                std::memcpy(stream + i * done, stream, done);
        }
        std::memset(stream, 0, low * done);
        std::memset(stream + high * done, 0, (extent - high) * done);
        done *= extent;
    }
}

}  // namespace vgpu::cpu
