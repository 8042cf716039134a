// What a device leaves to the host, since it is too small for a plan.

#include "runtime/execute/device_state.hpp"
#include "runtime/host/elements.hpp"

namespace vgpu::runtime {

bool Device::State::evaluate_on_host(std::span<const ir::NodeRef> wanted, ir::Occasion occasion,
                                     Evidence evidence) {
    std::optional<TinyWork> work = survey(trace, host, evidence);
    if (!work) return false;
    if (!work->sources.empty()) {
        evaluate(std::exchange(work->sources, {}), ir::Occasion::request);
        if (!flatten(wanted, occasion)) return true;
    }
    unplanned.run(trace);
    ++unplanned_evaluations;
    constexpr int most_catch_ups = 8;
    if (evidence == Evidence::needed) catch_ups = work->is_by_elements ? most_catch_ups : 0;
    return true;
}

bool Device::State::start_on_host(ir::Occasion occasion) {
    const std::vector<ir::NodeRef> ends = ends_of_small_writes(trace);
    if (!ends.empty() && flatten(ends, occasion)) evaluate_on_host(ends, occasion, Evidence::needed);
    return !ends.empty();
}

std::optional<ir::Bits> Device::known_element(ir::Node& array, std::int64_t position) {
    if (!state_->can_fold()) return std::nullopt;
    const std::scoped_lock lock(state_->mutex);
    const auto bits = read_element(state_->host, array, position);
    if (bits || state_->catch_ups == 0) return bits;
    --state_->catch_ups;
    const std::array wanted{ir::NodeRef(&array)};
    if (state_->flatten(wanted, ir::Occasion::request))
        state_->evaluate_on_host(wanted, ir::Occasion::request, Evidence::given);
    return read_element(state_->host, array, position);
}

std::optional<ir::Bits> Device::calculate(ir::Op op, DType from, DType to,
                                          const std::array<ir::Bits, 3>& operands) {
    if (!state_->can_fold()) return std::nullopt;
    const std::scoped_lock lock(state_->mutex);
    return state_->host.calculator->apply(op, from, to, operands);
}

std::optional<ir::Bits> Device::short_total(const ir::Operation& reduction, ir::Node& terms) {
    if (state_->unplanned_evaluations == 0 || !state_->can_fold()) return std::nullopt;
    const std::scoped_lock lock(state_->mutex);
    return state_->short_totals(reduction, terms);
}

ir::NodeRef Device::overwrite(ir::Node& array, std::int64_t position, ir::Bits bits) {
    if (!state_->can_fold()) return {};
    const auto lock = state_->lock_graph();
    // Whatever else a node says of its elements would no longer be true.
    const bool is_bare =
        array.operation.op == ir::Op::input && array.identity == 0 && !array.nonzero && !array.name;
    ir::NodeRef changed =
        is_bare || !array.storage
            ? ir::NodeRef()
            : ir::make_leaf(ir::input_of(array.operation.shape, array.operation.type), this);
    if (!overwrite_element(state_->host, array, position, bits)) return {};
    if (is_bare) return ir::NodeRef(&array);
    changed->storage = std::move(array.storage);
    return changed;
}

}  // namespace vgpu::runtime
