#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "backend_cpu/element_types.hpp"
#include "backend_cpu/job.hpp"

namespace vgpu::cpu {
namespace {

constexpr int digit_bits = 8;
constexpr std::size_t digit_values = std::size_t{1} << digit_bits;
/// Below this length, counting digits costs more than comparing keys.
constexpr std::size_t radix_length = 64;
constexpr std::int64_t cost_per_key = 200;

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

template <class Key>
void sort_rows(const Job& job, std::int64_t begin, std::int64_t end, Scratch& scratch) {
    const auto length = static_cast<std::size_t>(job.launch.extents.back());
    const auto entries = scratch.array<Entry<Key>>(length);
    const auto spare = scratch.array<Entry<Key>>(length);
    for (std::int64_t row = begin; row < end; ++row) {
        const Key* const keys = elements<Key>(job.buffers.front().data) + row * length;
        for (std::size_t k = 0; k < length; ++k) entries[k] = {keys[k], static_cast<std::int32_t>(k)};
        if (length < radix_length) std::sort(entries.begin(), entries.end());
        std::ranges::transform(length < radix_length ? entries : radix_sort(entries, spare),
                               elements<std::int32_t>(job.buffers.back().data) + row * length,
                               &Entry<Key>::position);
    }
}

}  // namespace

void run_sort(const Job& job, Threads& threads) {
    const auto sort =
        job.kernel.buffers.front() == uint64 ? sort_rows<std::uint64_t> : sort_rows<std::uint32_t>;
    threads.parallel_for(
        job.launch.extents.front(), job.launch.extents.back() * cost_per_key,
        [&](std::int64_t begin, std::int64_t end, Scratch& scratch) { sort(job, begin, end, scratch); });
}

}  // namespace vgpu::cpu
