#include "frontend/loops/open_loop.hpp"

#include <algorithm>

#include "frontend/array/primitives.hpp"
#include "runtime/os/mutex.hpp"
#include "vgpu/operators.hpp"

namespace vgpu::frontend {
namespace {

struct OpenLoops {
    runtime::Mutex mutex;
    std::vector<OpenLoop*> all;
    std::atomic<std::size_t> count = 0;
    std::atomic<std::uint64_t> last_number = 0;
};

/// Never destroyed, since a global's destructor may run a loop.
OpenLoops& open_loops() {
    static OpenLoops& loops = *new OpenLoops;
    return loops;
}

thread_local std::vector<const OpenLoop*> own_loops;
thread_local constinit int own_aparts = 0;

}  // namespace

OpenLoop::Apart::Apart() : hidden_(std::exchange(own_loops, {})) { ++own_aparts; }

OpenLoop::Apart::~Apart() {
    own_loops = std::move(hidden_);
    --own_aparts;
}

bool OpenLoop::Apart::is_active() { return own_aparts > 0; }

OpenLoop::OpenLoop(ir::Place* place, std::int64_t steps, std::optional<std::int64_t> steps_before)
    : place_(place),
      number_(++open_loops().last_number),
      step_(stand_in({}, int32)),
      steps_(steps),
      steps_before_(steps_before) {
    own_loops.reserve(own_loops.size() + 1);
    const std::scoped_lock lock(open_loops().mutex);
    open_loops().all.push_back(this);
    ++open_loops().count;
    own_loops.push_back(this);
}

OpenLoop::~OpenLoop() {
    own_loops.pop_back();
    if (open_loops().mutex.abandoned()) return;
    const std::scoped_lock lock(open_loops().mutex);
    std::erase(open_loops().all, this);
    --open_loops().count;
}

Array OpenLoop::stand_in(const Shape& shape, DType type) const {
    ir::NodeRef node = ir::make_leaf({.op = Op::state, .type = type, .shape = shape}, place_);
    node->open_loop = number_;
    return Access::wrap(std::move(node));
}

Array OpenLoop::varied(const Array& key) const {
    constexpr std::uint32_t golden_ratio = 0x9e3779b9;
    const Array varied = key * golden_ratio + step_.astype(uint32);
    return steps_before_ ? varied + static_cast<std::uint32_t>(*steps_before_) : varied;
}

bool OpenLoop::missed(ir::Node& draw) const {
    const std::scoped_lock lock(open_loops().mutex);
    return missed_draws_.contains(ir::identity_of(draw));
}

bool OpenLoop::is_open(std::uint64_t number) {
    const std::scoped_lock lock(open_loops().mutex);
    return std::ranges::count(open_loops().all, number, &OpenLoop::number_) > 0;
}

std::span<const OpenLoop* const> OpenLoop::of_this_thread() { return own_loops; }

void OpenLoop::announce(ir::Node& draw) {
    if (open_loops().count == own_loops.size()) return;
    const std::scoped_lock lock(open_loops().mutex);
    for (OpenLoop* loop : open_loops().all) {
        if (loop->thread_ == std::this_thread::get_id()) continue;
        loop->missed_draws_.insert(ir::identity_of(draw));
        draw.drawn_during = std::max(draw.drawn_during, loop->number_);
    }
}

}  // namespace vgpu::frontend
