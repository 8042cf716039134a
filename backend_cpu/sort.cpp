#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>
#include <vector>

#include "backend_cpu/element_types.hpp"
#include "backend_cpu/job.hpp"

namespace vgpu::cpu {
namespace {

constexpr int digit_bits = 8;
constexpr std::size_t digit_values = std::size_t{1} << digit_bits;
/// Below this length, counting digits costs more than comparing keys.
constexpr std::size_t radix_length = 64;
constexpr std::int64_t cost_per_key = 200;
/// From this length a row outgrows a core's cache, and is dealt into buckets that fit it.
constexpr std::int64_t least_dealt_length = 1 << 17;
constexpr int bucket_bits = 10;
constexpr std::int64_t bucket_count = 1 << bucket_bits;

template <class Key>
struct Entry {
    Key key;
    std::int32_t position;

    friend bool operator<(const Entry& a, const Entry& b) {
        return a.key != b.key ? a.key < b.key : a.position < b.position;
    }
};

/// Sorts by one digit after another, the lowest first, and returns whichever array holds the result.
template <class Key>
std::span<Entry<Key>> radix_sort(std::span<Entry<Key>> entries, std::span<Entry<Key>> spare) {
    constexpr int digits = 8 * sizeof(Key) / digit_bits;
    const auto digit = [](const Entry<Key>& entry, int place) {
        return (entry.key >> (place * digit_bits)) % digit_values;
    };
    std::array<std::array<std::uint32_t, digit_values>, digits> counts{};
    for (const auto& entry : entries) {
        for (int place = 0; place < digits; ++place) ++counts[place][digit(entry, place)];
    }
    for (int place = 0; place < digits; ++place) {
        auto& next = counts[place];
        if (next[digit(entries.front(), place)] == entries.size()) continue;  // All keys share this digit.
        std::exclusive_scan(next.begin(), next.end(), next.begin(), std::uint32_t{0});
        for (const auto& entry : entries) spare[next[digit(entry, place)]++] = entry;
        std::swap(entries, spare);
    }
    return entries;
}

/// Writes the positions of some entries in the order of their keys.
template <class Key>
void write_order(std::span<Entry<Key>> entries, std::span<Entry<Key>> spare, std::int32_t* order) {
    if (entries.size() < radix_length) std::sort(entries.begin(), entries.end());
    std::ranges::transform(entries.size() < radix_length ? entries : radix_sort(entries, spare), order,
                           &Entry<Key>::position);
}

/// Sorts one row on all threads. Each deals a piece of the row into buckets, and then sorts some buckets.
template <class Key>
class BucketSort {
public:
    BucketSort(std::int64_t length, Threads& threads)
        : length_(length),
          threads_(threads),
          pieces_(threads.count()),
          memory_(length * sizeof(Entry<Key>)) {}

    void run(const Key* keys, std::int32_t* order) {
        choose_buckets(keys);
        for_each_piece([&](Piece& piece, std::int64_t begin, std::int64_t end) {
            piece.next.fill(0);
            for (std::int64_t k = begin; k < end; ++k) ++piece.next[bucket_of(keys[k])];
        });
        std::int32_t start = 0;
        for (std::int64_t bucket = 0; bucket < bucket_count; ++bucket) {
            for (Piece& piece : pieces_) start += std::exchange(piece.next[bucket], start);
        }
        for_each_piece([&](Piece& piece, std::int64_t begin, std::int64_t end) {
            for (std::int64_t k = begin; k < end; ++k)
                entries()[piece.next[bucket_of(keys[k])]++] = {keys[k], static_cast<std::int32_t>(k)};
        });
        threads_.parallel_for(bucket_count, length_ / bucket_count * cost_per_key,
                              [&](std::int64_t begin, std::int64_t end, Scratch& scratch) {
                                  sort_buckets(begin, end, order, scratch);
                              });
    }

private:
    struct Piece {
        Key least;
        Key greatest;
        std::array<std::int32_t, bucket_count> next;  ///< Where its next key of each bucket goes.
    };

    Entry<Key>* entries() const { return elements<Entry<Key>>(memory_.data()); }
    std::size_t bucket_of(Key key) const { return (key - least_) >> shift_; }

    template <class Visit>
    void for_each_piece(const Visit& visit) {
        const std::int64_t count = std::ssize(pieces_);
        threads_.parallel_for(count, length_ / count * cost_per_key,
                              [&](std::int64_t begin, std::int64_t end, Scratch& /*scratch*/) {
                                  for (std::int64_t k = begin; k < end; ++k)
                                      visit(pieces_[k], k * length_ / count, (k + 1) * length_ / count);
                              });
    }

    void choose_buckets(const Key* keys) {
        for_each_piece([&](Piece& piece, std::int64_t begin, std::int64_t end) {
            Key least = keys[begin];
            Key greatest = least;
            for (const Key key : std::span(keys + begin, keys + end)) {
                least = std::min(least, key);
                greatest = std::max(greatest, key);
            }
            piece.least = least;
            piece.greatest = greatest;
        });
        least_ = std::ranges::min_element(pieces_, {}, &Piece::least)->least;
        const Key range = std::ranges::max_element(pieces_, {}, &Piece::greatest)->greatest - least_;
        shift_ = std::max(0, static_cast<int>(std::bit_width(range)) - bucket_bits);
    }

    void sort_buckets(std::int64_t begin, std::int64_t end, std::int32_t* order, Scratch& scratch) const {
        // Dealing has left the last piece at the end of each bucket.
        const auto start = [&](std::int64_t bucket) {
            return bucket == 0 ? 0 : pieces_.back().next[bucket - 1];
        };
        std::int32_t longest = 0;
        for (std::int64_t k = begin; k < end; ++k) longest = std::max(longest, start(k + 1) - start(k));
        const auto spare = scratch.array<Entry<Key>>(longest);
        for (std::int64_t k = begin; k < end; ++k) {
            const std::span bucket(entries() + start(k), entries() + start(k + 1));
            write_order(bucket, spare.first(bucket.size()), order + start(k));
        }
    }

    std::int64_t length_;
    Threads& threads_;
    std::vector<Piece> pieces_;
    HostMemory memory_;
    Key least_ = 0;
    int shift_ = 0;
};

template <class Key>
void sort_rows(const Job& job, Threads& threads) {
    const std::int64_t rows = job.launch.extents.front();
    const std::int64_t length = job.launch.extents.back();
    const Key* const keys = elements<Key>(job.buffers.front().data);
    std::int32_t* const order = elements<std::int32_t>(job.buffers.back().data);
    if (length >= least_dealt_length) {
        BucketSort<Key> sort(length, threads);
        for (std::int64_t row = 0; row < rows; ++row) sort.run(keys + row * length, order + row * length);
        return;
    }
    threads.parallel_for(rows, length * cost_per_key,
                         [&](std::int64_t begin, std::int64_t end, Scratch& scratch) {
                             const auto entries = scratch.array<Entry<Key>>(length);
                             const auto spare = scratch.array<Entry<Key>>(length);
                             for (std::int64_t row = begin; row < end; ++row) {
                                 for (std::int32_t k = 0; k < length; ++k)
                                     entries[k] = {keys[row * length + k], k};
                                 write_order(entries, spare, order + row * length);
                             }
                         });
}

}  // namespace

void run_sort(const Job& job, Threads& threads) {
    if (job.kernel.buffers.front() == uint64) return sort_rows<std::uint64_t>(job, threads);
    sort_rows<std::uint32_t>(job, threads);
}

}  // namespace vgpu::cpu
