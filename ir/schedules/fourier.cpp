#include "ir/schedules/fourier.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

#include "ir/schedules/sharing.hpp"

namespace vgpu::ir {
namespace {

constexpr int banks = 32;
/// Lines that lie side by side are read in pieces of at least so many bytes, and of more where that is free.
constexpr int shortest_piece = 64;
constexpr int longest_piece = 128;

/// The fewest factors, of about one size, of which none is above `most` unless it is a prime. The greatest is
/// first.
std::vector<int> even_factors(std::int64_t number, std::int64_t most) {
    const std::vector<std::int64_t> primes = prime_factors(number);
    for (std::size_t count = 1;; ++count) {
        std::vector<std::int64_t> factors(count, 1);
        bool fits = true;
        for (auto prime = primes.rbegin(); prime != primes.rend(); ++prime) {
            std::int64_t& least = *std::ranges::min_element(factors);
            least *= *prime;
            fits = fits && (least <= most || least == *prime);
        }
        std::ranges::sort(factors, std::greater());
        if (fits) return {factors.begin(), factors.end()};
    }
}

int largest_fourier_group(const Limits& limits) {
    return std::min(limits.invocations, limits.family.roomy_group);
}

/// The points that a group can hold. Shared memory takes one part of each at a time, and needs room for gaps.
int group_capacity(DType type, const Limits& limits) {
    return std::min(largest_fourier_group(limits) * Fourier::points_per_invocation(type, limits),
                    limits.shared_bytes / bytes_of(type) * 2 / 3);
}

}  // namespace

std::vector<std::int64_t> prime_factors(std::int64_t number) {
    std::vector<std::int64_t> primes;
    for (std::int64_t prime = 2; prime * prime <= number; ++prime) {
        for (; number % prime == 0; number /= prime) primes.push_back(prime);
    }
    if (number > 1) primes.push_back(number);
    return primes;
}

int Fourier::points_per_invocation(DType type, const Limits& limits) {
    return std::clamp(limits.family.registers / (2 * bytes_of(type)), 4, 16) / 4 * 4;
}

std::vector<int> Fourier::passes(const Shape& domain, int along, DType type, const Limits& limits) {
    const std::int64_t n = domain[along];
    if (!limits.gpu) {
        // The lanes of a vector take different lines, so a single long line is cut into many.
        constexpr std::int64_t longest_in_cache = 4096;
        const bool has_few_lines = element_count(domain) < 8 * n && n > 64;
        return even_factors(n, has_few_lines ? std::min(n - 1, longest_in_cache) : longest_in_cache);
    }
    const int capacity = group_capacity(type, limits);
    const int piece = shortest_piece / bytes_of(type);
    const std::int64_t side_by_side = std::min<std::int64_t>(dense_strides(domain)[along], piece);
    return even_factors(n, n * side_by_side <= capacity ? n : capacity / piece);
}

int Fourier::line_pitch() const {
    const int together = std::max(
        1, loads_across
               ? banks / lines
               : static_cast<int>(std::bit_floor(static_cast<unsigned>(std::min(members, banks / 2)))));
    return static_cast<int>(ceil_div(length + (length - 1) / gap_after(), together) | 1) * together;
}

void Fourier::choose(Step& step, const Limits& limits) {
    own_flops = 5 * static_cast<int>(std::bit_width(static_cast<unsigned>(length - 1)));
    if (!limits.gpu) return;
    // On a small array, more invocations hide more latency than fewer stages spare.
    const bool is_small =
        point_count(step.launch) <= std::int64_t{4} * limits.family.units * 4096 && length <= 2048;
    radices = even_factors(length, std::min(points_per_invocation(type, limits), is_small ? 8 : 16));
    const bool has_later_axes = count_of(step.launch, axis + 1, step.kernel.rank) > 1;
    loads_across = has_later_axes || !is_first || !is_last;
    stores_across = has_later_axes || !is_first || (loads_across && radices.size() == 1);

    const int largest = largest_fourier_group(limits);
    const std::int64_t all_lines = point_count(step.launch) / length;
    const int butterflies = length / radices.front();
    lines = std::max(limits.group_size() / butterflies, loads_across ? longest_piece / bytes_of(type) : 1);
    lines = static_cast<int>(
        std::bit_floor(static_cast<unsigned>(std::clamp(group_capacity(type, limits) / length, 1, lines))));
    const auto leaves_units_idle = [&] {
        return all_lines < std::int64_t{lines} * limits.family.units && lines * butterflies > 128 &&
               lines > (loads_across ? 8 : 1);
    };
    for (;; lines /= 2) {
        members =
            static_cast<int>(ceil_div(butterflies, ceil_div(butterflies, std::max(largest / lines, 1))));
        const bool fits = lines <= largest && lines * line_pitch() * bytes_of(type) < limits.shared_bytes;
        if (lines == 1 || (fits && !leaves_units_idle())) break;
    }
    if (is_small && 2 * lines * line_pitch() * bytes_of(type) < limits.shared_bytes) parts_at_once = 2;
}

void Fourier::share_out(const Kernel& /*kernel*/, const Limits& /*limits*/, TuningParameter /*parameter*/,
                        Launch& launch) const {
    launch.groups = ceil_div(point_count(launch) / length, lines);
}

}  // namespace vgpu::ir
