#include "runtime/pins.hpp"

#include <algorithm>
#include <vector>

#include "runtime/device.hpp"

namespace vgpu::runtime {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

/// A value is small beside an array of this many times its size.
constexpr std::int64_t least_ratio = 64;
constexpr std::int64_t least_source_bytes = 4 << 10;

// Evaluating early costs fusion, so it takes this many bytes in this many arrays, or a great many values.
constexpr std::int64_t most_bytes = 64 << 20;
constexpr std::size_t most_sources = 8;
constexpr std::size_t most_pins = 512;

struct Source {
    const ir::Node* node;  ///< Kept only to be compared.
    std::int64_t bytes;
};

struct Pin {
    ir::NodeRef value;
    std::vector<Source> sources;    ///< Less those that an earlier pin has.
    std::int64_t source_bytes = 0;  ///< Of the largest, whichever pin has it.
};

using Pins = std::vector<Pin>;

thread_local constinit bool thread_has_ended = false;

/// Null for global arrays that are used after the thread's own objects are gone.
Pins* own_pins() {
    if (thread_has_ended) return nullptr;
    thread_local struct Owner {
        ~Owner() { thread_has_ended = true; }
        Pins pins;
    } owner;
    return &owner.pins;
}

bool is_idle(const Pin& pin) {
    return pin.value->references.load(relaxed) == 1 || pin.value->backlog.total.load(relaxed) == 0;
}

bool has_source(const Pin& pin, const ir::Node* node) {
    return std::ranges::find(pin.sources, node, &Source::node) != pin.sources.end();
}

bool pin_too_much(const Pins& pins, const Device& device) {
    std::size_t values = 0;
    std::size_t sources = 0;
    std::int64_t bytes = 0;
    for (const Pin& pin : pins) {
        if (pin.value->place != &device) continue;
        ++values;
        sources += pin.sources.size();
        for (const Source& source : pin.sources) bytes += std::min(source.bytes, most_bytes);
    }
    return (sources >= most_sources && bytes >= most_bytes) || std::max(sources, values) >= most_pins;
}

void evaluate(Pins& pins, Device& device) {
    std::vector<ir::NodeRef> roots;
    roots.reserve(pins.size());
    for (Pin& pin : pins) {
        if (pin.value->place == &device) roots.push_back(std::move(pin.value));
    }
    std::erase_if(pins, [](const Pin& pin) { return !pin.value; });
    device.evaluate(roots, ir::Occasion::overflow);
}

/// A value that is used pins nothing more by itself: its user takes its sources over.
void inherit(Pin& heir, ir::Node& operand, Pins& pins) {
    operand.pins.store(false, relaxed);
    const auto old = std::ranges::find(pins, &operand, [](const Pin& pin) { return pin.value.get(); });
    if (old == pins.end()) return;
    heir.sources.insert(heir.sources.end(), old->sources.begin(), old->sources.end());
    heir.source_bytes = std::max(heir.source_bytes, old->source_bytes);
    pins.erase(old);
}

/// `history(k) = v` makes a view of the variable, and drops it unused.
bool may_be_target(const ir::Node& node, const ir::Node& operand) {
    return node.operation.op == ir::Op::view && operand.assigned.load(relaxed) &&
           ir::byte_count(node.operation) <= ir::byte_count(operand.operation);
}

void add_source(Pin& pin, const Source& source, Pins& pins) {
    std::erase_if(pins, is_idle);
    if (Device& device = device_of(*source.node); pin_too_much(pins, device)) evaluate(pins, device);
    pin.source_bytes = std::max(pin.source_bytes, source.bytes);
    if (std::ranges::none_of(pins, [&](const Pin& other) { return has_source(other, source.node); }))
        pin.sources.push_back(source);
}

}  // namespace

void watch_pins(const ir::NodeRef& node, std::span<ir::Node* const> operands) {
    const std::int64_t bytes = ir::byte_count(node->operation);
    const auto is_large = [&](std::int64_t source) {
        return source >= least_source_bytes && source / least_ratio >= bytes;
    };
    Pin pin;
    for (ir::Node* operand : operands) {
        // A broadcast may be far larger than anything that is stored for it.
        const Source source{operand,
                            std::min(ir::byte_count(operand->operation), ir::largest_source_of(*operand))};
        if (!operand->pins.load(relaxed) && !is_large(source.bytes)) continue;
        Pins* const pins = own_pins();
        if (pins == nullptr) return;
        if (!may_be_target(*node, *operand)) inherit(pin, *operand, *pins);
        if (is_large(source.bytes)) add_source(pin, source, *pins);
    }
    if (!is_large(pin.source_bytes) || node->open_loops != 0 || ir::has_results(node->operation.op)) return;
    node->pins.store(true, relaxed);
    pin.value = node;
    own_pins()->push_back(std::move(pin));
}

void drop_idle_pins() {
    if (Pins* const pins = own_pins()) std::erase_if(*pins, is_idle);
}

}  // namespace vgpu::runtime
