#include "backend_cpu/machine/roots.hpp"

#include <bit>
#include <cmath>
#include <map>
#include <mutex>
#include <numbers>

#include "runtime/os/mutex.hpp"

namespace vgpu::cpu {
namespace {

/// Whole quarters of the circle are taken out in integers, which rounds nothing.
RootsOfUnity::Root root_of_unity(std::int64_t power, std::int64_t n) {
    const std::int64_t quarters = (8 * power + n) / (2 * n);
    const double angle =
        std::numbers::pi / 2 * (static_cast<double>(4 * power - quarters * n) / static_cast<double>(n));
    RootsOfUnity::Root root{std::cos(angle), -std::sin(angle)};
    for (std::int64_t k = 0; k < quarters; ++k) root = {root.im, -root.re};
    return root;
}

}  // namespace

RootsOfUnity::RootsOfUnity(std::int64_t n)
    : shift_(n <= 4096 ? 0 : static_cast<int>(std::bit_width(static_cast<std::uint64_t>(n))) / 2) {
    for (std::int64_t power = 0; power < n; power += std::int64_t{1} << shift_)
        coarse_.push_back(root_of_unity(power, n));
    for (std::int64_t power = 0; power >> shift_ == 0; ++power) fine_.push_back(root_of_unity(power, n));
}

std::shared_ptr<const RootsOfUnity> RootsOfUnity::of(std::int64_t n) {
    constexpr std::size_t most_kept = 64;
    struct Kept {
        runtime::Mutex mutex;
        std::map<std::int64_t, std::shared_ptr<const RootsOfUnity>> tables;
    };
    static Kept& kept = *new Kept;  // Never destroyed, since a global's destructor may use arrays.
    const std::scoped_lock lock(kept.mutex);
    if (kept.tables.size() == most_kept) kept.tables.clear();
    auto& roots = kept.tables[n];
    if (!roots) roots = std::make_shared<const RootsOfUnity>(n);
    return roots;
}

}  // namespace vgpu::cpu
