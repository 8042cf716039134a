#include <algorithm>
#include <cstring>

#include "backend_cpu/blocks/element_types.hpp"
#include "backend_cpu/blocks/job.hpp"
#include "backend_cpu/kernels/butterflies.hpp"

namespace vgpu::cpu {
namespace {

template <class T>
class FourierPass {
public:
    FourierPass(const Job& job, const ir::Fourier& pass) : job_(job), pass_(pass) {}

    void run(Threads& threads) const {
        threads.parallel_for(ir::ceil_div(lines_, lanes),
                             std::int64_t{lanes} * pass_.length * (pass_.own_flops + 8),
                             [&](std::int64_t begin, std::int64_t end, Scratch& scratch) {
                                 const auto points = scratch.array<Points<T>>(pass_.length);
                                 const auto spare = scratch.array<Points<T>>(pass_.length);
                                 for (std::int64_t block = begin; block < end; ++block)
                                     run_block(block * lanes, points, spare);
                             });
    }

private:
    static constexpr int lanes = Points<T>::lanes;
    using PerLane = std::array<std::int64_t, lanes>;
    using Part = std::array<T, lanes> Points<T>::*;

    /// The lines of a block. Lanes beyond the last line repeat it.
    struct Lines {
        std::array<ir::PerAxis, lanes> coordinates{};
        PerLane j{};
        PerLane k{};
    };

    /// Where the first point of each line is, and the distance to the next.
    struct Walk {
        T* data = nullptr;
        PerLane starts{};
        std::int64_t stride = 0;
        bool is_side_by_side = true;
    };

    Lines lines_from(std::int64_t first) const {
        Lines lines;
        ir::PerAxis at{};
        const auto extent = [&](int d) { return d == pass_.axis ? spacing_ : job_.launch.extents[d]; };
        std::int64_t rest = first;
        for (int d = job_.kernel.rank - 1; d >= 0; rest /= extent(d--)) at[d] = rest % extent(d);
        for (int lane = 0; lane < lanes; ++lane) {
            lines.coordinates[lane] = at;
            lines.j[lane] = at[pass_.axis];
            lines.k[lane] = pass_.is_last ? at[pass_.axis] : at[pass_.axis] % done_;
            for (int d = job_.kernel.rank - 1; first + lane + 1 < lines_ && ++at[d] == extent(d); --d)
                at[d] = 0;
        }
        return lines;
    }

    Walk walk_of(std::size_t access, const Lines& lines, const PerLane& firsts, std::int64_t step) const {
        const ir::Affine& address = job_.launch.addresses[access];
        Walk walk{.data = elements<T>(job_.buffers[job_.kernel.accesses[access].buffer].data),
                  .stride = step * address.strides[pass_.axis]};
        for (int lane = 0; lane < lanes; ++lane) {
            walk.starts[lane] = address.offset;
            for (int d = 0; d < job_.kernel.rank; ++d)
                walk.starts[lane] +=
                    address.strides[d] * (d == pass_.axis ? firsts[lane] : lines.coordinates[lane][d]);
            walk.is_side_by_side &= walk.starts[lane] == walk.starts[0] + lane;
        }
        return walk;
    }

    /// Calls `move(in memory, in the block, count)` for the first `counts` points of each line.
    template <class Move>
    static void for_each_piece(const Walk& walk, const PerLane& counts, std::span<Points<T>> points,
                               Part part, const Move& move) {
        const auto [fewest, most] = std::ranges::minmax(counts);
        const std::int64_t together = walk.is_side_by_side ? fewest : 0;
        for (std::int64_t r = 0; r < together; ++r)
            move(walk.data + walk.starts[0] + r * walk.stride, (points[r].*part).data(), lanes);
        // Squares of points stay in the cache while they are turned round.
        for (std::int64_t first = together; first < most; first += 2 * lanes) {
            for (int lane = 0; lane < lanes; ++lane) {
                T* const line = walk.data + walk.starts[lane];
                const std::int64_t stride = walk.stride;
                for (std::int64_t r = first, end = std::min(first + 2 * lanes, counts[lane]); r < end; ++r)
                    move(line + r * stride, &(points[r].*part)[lane], 1);
            }
        }
    }

    void turn(std::span<Points<T>> points, const PerLane& k) const {
        const bool are_alike = std::ranges::count(k, k[0]) == lanes;
        for (std::int64_t r = 1; r < pass_.length; ++r) {
            Points<T> roots;
            RootsOfUnity::Root root{};
            for (int lane = 0; lane < lanes; ++lane) {
                if (lane == 0 || !are_alike) root = (*pass_roots_)[r * k[lane]];
                roots.re[lane] = static_cast<T>(root.re);
                roots.im[lane] = static_cast<T>(root.im);
            }
            const Points<T> x = points[r];
            for (int lane = 0; lane < lanes; ++lane) {
                points[r].re[lane] = x.re[lane] * roots.re[lane] - x.im[lane] * roots.im[lane];
                points[r].im[lane] = x.re[lane] * roots.im[lane] + x.im[lane] * roots.re[lane];
            }
        }
    }

    void run_block(std::int64_t first_line, std::span<Points<T>> points, std::span<Points<T>> spare) const {
        constexpr std::array<Part, 2> parts{&Points<T>::re, &Points<T>::im};
        const std::vector<ir::Access>& accesses = job_.kernel.accesses;
        const Lines lines = lines_from(first_line);
        PerLane counts;
        counts.fill(pass_.length);
        std::size_t access = 0;
        for (; accesses[access].buffer < job_.kernel.input_count; ++access) {
            for_each_piece(walk_of(access, lines, lines.j, spacing_), counts, points, parts[access],
                           [](const T* from, T* to, int count) { std::memcpy(to, from, count * sizeof(T)); });
        }
        if (access == 1) {
            for (Points<T>& each : points) each.im = {};
        }
        if (!pass_.is_first) turn(points, lines.k);
        const std::span<Points<T>> terms = transform_lines(points, spare, *line_roots_);

        PerLane firsts;
        for (int lane = 0; lane < lanes; ++lane) {
            firsts[lane] = (lines.j[lane] - lines.k[lane]) * pass_.length + lines.k[lane];
            if (pass_.drops_terms)
                counts[lane] = ir::ceil_div(job_.launch.of<ir::Fourier>().kept - firsts[lane], done_);
        }
        for (std::size_t part = 0; access < accesses.size(); ++access, ++part) {
            for_each_piece(walk_of(access, lines, firsts, done_), counts, terms, parts[part],
                           [](T* to, const T* from, int count) { std::memcpy(to, from, count * sizeof(T)); });
        }
    }

    const Job& job_;
    const ir::Fourier& pass_;
    const std::int64_t lines_ = ir::point_count(job_.launch) / pass_.length;
    const std::int64_t spacing_ = job_.launch.extents[pass_.axis] / pass_.length;
    const std::int64_t done_ = job_.launch.of<ir::Fourier>().done;
    const std::shared_ptr<const RootsOfUnity> line_roots_ = RootsOfUnity::of(pass_.length);
    const std::shared_ptr<const RootsOfUnity> pass_roots_ = RootsOfUnity::of(done_ * pass_.length);
};

}  // namespace

void run(const Job& job, const ir::Fourier& pass, Threads& threads) {
    pass.type == float64 ? FourierPass<double>(job, pass).run(threads)
                         : FourierPass<float>(job, pass).run(threads);
}

}  // namespace vgpu::cpu
