#include "backend_gl/hazards.hpp"

#include <algorithm>
#include <utility>

namespace vgpu::gl {
namespace {

/// Past this many buffers, a barrier costs less than searching them.
constexpr std::size_t most_tracked = 128;

bool overlap(Hazards::Buffers a, Hazards::Buffers b) { return std::ranges::find_first_of(a, b) != a.end(); }

}  // namespace

bool Hazards::before_dispatch(Buffers reads, Buffers writes) {
    const bool barrier = overlap(reads, written_) || overlap(writes, written_) || overlap(writes, read_) ||
                         read_.size() + written_.size() > most_tracked;
    if (barrier) {
        read_.clear();
        written_.clear();
    }
    read_.insert(read_.end(), reads.begin(), reads.end());
    written_.insert(written_.end(), writes.begin(), writes.end());
    dispatched_since_copy_ = true;
    return barrier;
}

bool Hazards::before_copy() { return std::exchange(dispatched_since_copy_, false); }

}  // namespace vgpu::gl
