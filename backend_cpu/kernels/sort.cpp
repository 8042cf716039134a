#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "backend_cpu/blocks/element_types.hpp"
#include "backend_cpu/blocks/job.hpp"

namespace vgpu::cpu {
namespace {

constexpr int digit_bits = 8;
constexpr std::size_t digit_values = std::size_t{1} << digit_bits;
/// Below this length, counting digits costs more than comparing keys.
constexpr std::size_t radix_length = 48;
constexpr std::int64_t cost_per_key = 200;
/// From this length a row outgrows a core's cache, and is dealt into buckets that fit it.
constexpr std::int64_t least_dealt_length = 1 << 17;
constexpr int bucket_bits = 10;
constexpr std::int64_t bucket_count = 1 << bucket_bits;

template <class T>
using Rank = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

/// Ranks compare as the numbers do. NaN is the greatest, and the two zeros are equal.
template <class T>
Rank<T> key_rank(T number) {
    constexpr Rank<T> sign = Rank<T>{1} << (8 * sizeof(T) - 1);
    const auto bits = std::bit_cast<Rank<T>>(number);
    if constexpr (std::is_floating_point_v<T>) {
        constexpr auto infinity = std::bit_cast<Rank<T>>(std::numeric_limits<T>::infinity());
        // By masks, since the sign of a key cannot be predicted.
        const Rank<T> negative = -(bits / sign);
        const Rank<T> magnitude = bits & ~sign;
        return (sign + ((magnitude ^ negative) - negative)) | -Rank<T>{magnitude > infinity};
    } else {
        return std::is_signed_v<T> ? bits ^ sign : bits;
    }
}

/// What a sort moves about if it gives the keys.
template <class T>
struct Bare {
    using Key = T;
    using Result = T;

    static Bare of(T key, std::int64_t /*position*/) { return {key}; }
    Rank<T> rank() const { return key_rank(result); }

    T result;
};

/// The same if it gives their order.
template <class T>
struct Placed {
    using Key = T;
    using Result = std::int32_t;

    static Placed of(T key, std::int64_t position) { return {key_rank(key), static_cast<Result>(position)}; }
    Rank<T> rank() const { return known_rank; }

    Rank<T> known_rank;
    Result result;
};

/// Sorts by one digit after another, the lowest first, and returns whichever array holds the result.
template <class Entry>
std::span<Entry> radix_sort(std::span<Entry> entries, std::span<Entry> spare) {
    constexpr int digits = 8 * sizeof(typename Entry::Key) / digit_bits;
    const auto digit = [](const Entry& entry, int place) {
        return (entry.rank() >> (place * digit_bits)) % digit_values;
    };
    std::array<std::array<std::uint32_t, digit_values>, digits> counts{};
    for (const Entry entry : entries) {
#pragma GCC unroll 8
        for (int place = 0; place < digits; ++place) ++counts[place][digit(entry, place)];
    }
    for (int place = 0; place < digits; ++place) {
        auto& next = counts[place];
        if (next[digit(entries.front(), place)] == entries.size()) continue;  // All keys share this digit.
        std::exclusive_scan(next.begin(), next.end(), next.begin(), std::uint32_t{0});
        for (const Entry entry : entries) spare[next[digit(entry, place)]++] = entry;
        std::swap(entries, spare);
    }
    return entries;
}

template <class Entry>
std::span<Entry> insertion_sort(std::span<Entry> entries) {
    for (std::size_t sorted = 1; sorted < entries.size(); ++sorted) {
        const Entry entry = entries[sorted];
        std::size_t at = sorted;
        for (; at > 0 && entry.rank() < entries[at - 1].rank(); --at) entries[at] = entries[at - 1];
        entries[at] = entry;
    }
    return entries;
}

template <class Entry>
void write_sorted(std::span<Entry> entries, std::span<Entry> spare, typename Entry::Result* results) {
    std::ranges::transform(
        entries.size() < radix_length ? insertion_sort(entries) : radix_sort(entries, spare), results,
        &Entry::result);
}

/// Sorts one row on all threads. Each deals a piece of the row into buckets, and then sorts some buckets.
template <class Entry>
class BucketSort {
public:
    using Key = typename Entry::Key;
    using Result = typename Entry::Result;

    BucketSort(std::int64_t length, Threads& threads)
        : length_(length), threads_(threads), pieces_(threads.count()), memory_(length * sizeof(Entry)) {}

    void run(const Key* keys, Result* results) {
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
                entries()[piece.next[bucket_of(keys[k])]++] = Entry::of(keys[k], k);
        });
        threads_.parallel_for(bucket_count, length_ / bucket_count * cost_per_key,
                              [&](std::int64_t begin, std::int64_t end, Scratch& scratch) {
                                  sort_buckets(begin, end, results, scratch);
                              });
    }

private:
    struct Piece {
        Rank<Key> least;
        Rank<Key> greatest;
        std::array<std::int32_t, bucket_count> next;  ///< Where its next key of each bucket goes.
    };

    Entry* entries() const { return elements<Entry>(memory_.data()); }
    std::size_t bucket_of(Key key) const { return (key_rank(key) - least_) >> shift_; }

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
            Rank<Key> least = key_rank(keys[begin]);
            Rank<Key> greatest = least;
            for (const Key key : std::span(keys + begin, keys + end)) {
                least = std::min(least, key_rank(key));
                greatest = std::max(greatest, key_rank(key));
            }
            piece.least = least;
            piece.greatest = greatest;
        });
        least_ = std::ranges::min_element(pieces_, {}, &Piece::least)->least;
        const Rank<Key> range = std::ranges::max_element(pieces_, {}, &Piece::greatest)->greatest - least_;
        shift_ = std::max(0, static_cast<int>(std::bit_width(range)) - bucket_bits);
    }

    void sort_buckets(std::int64_t begin, std::int64_t end, Result* results, Scratch& scratch) const {
        // Dealing has left the last piece at the end of each bucket.
        const auto start = [&](std::int64_t bucket) {
            return bucket == 0 ? 0 : pieces_.back().next[bucket - 1];
        };
        std::int32_t longest = 0;
        for (std::int64_t k = begin; k < end; ++k) longest = std::max(longest, start(k + 1) - start(k));
        const auto spare = scratch.array<Entry>(longest);
        for (std::int64_t k = begin; k < end; ++k) {
            const std::span bucket(entries() + start(k), entries() + start(k + 1));
            write_sorted(bucket, spare.first(bucket.size()), results + start(k));
        }
    }

    std::int64_t length_;
    Threads& threads_;
    std::vector<Piece> pieces_;
    HostMemory memory_;
    Rank<Key> least_ = 0;
    int shift_ = 0;
};

template <class Entry>
void sort_rows(const Job& job, Threads& threads) {
    const std::int64_t rows = job.launch.extents.front();
    const std::int64_t length = job.launch.extents.back();
    const auto* const keys = elements<typename Entry::Key>(job.buffers.front().data);
    auto* const results = elements<typename Entry::Result>(job.buffers.back().data);
    if (length >= least_dealt_length) {
        BucketSort<Entry> sort(length, threads);
        for (std::int64_t row = 0; row < rows; ++row) sort.run(keys + row * length, results + row * length);
        return;
    }
    threads.parallel_for(rows, length * cost_per_key,
                         [&](std::int64_t begin, std::int64_t end, Scratch& scratch) {
                             const auto entries = scratch.array<Entry>(length);
                             const auto spare = scratch.array<Entry>(length);
                             for (std::int64_t row = begin; row < end; ++row) {
                                 for (std::int32_t k = 0; k < length; ++k)
                                     entries[k] = Entry::of(keys[row * length + k], k);
                                 write_sorted(entries, spare, results + row * length);
                             }
                         });
}

}  // namespace

void run(const Job& job, const ir::Sort& schedule, Threads& threads) {
    with_number_type(job.kernel.buffers.front(), [&]<class T>(T /*zero*/) {
        schedule.gives_order ? sort_rows<Placed<T>>(job, threads) : sort_rows<Bare<T>>(job, threads);
    });
}

}  // namespace vgpu::cpu
