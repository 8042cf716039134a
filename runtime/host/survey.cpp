#include "runtime/host/survey.hpp"

#include <algorithm>
#include <bitset>

namespace vgpu::runtime {
namespace {

using ir::Op;

/// Beyond these, fused kernels repay their planning.
constexpr std::int64_t largest_value = 1 << 14;
constexpr std::int64_t largest_mean_value = 1536;
/// A GPU takes longer rows in a sweep.
constexpr std::int64_t largest_mean_write_on_gpu = 128;
constexpr std::int64_t largest_read_value = 16;
/// Sources are stored, which a plan might have spared. They may take this many bytes, or twice an input's.
constexpr std::int64_t affordable_sources = 16 << 20;

// In parts of arrays that a program has used.
constexpr std::int64_t sign_of_a_loop = 32;
constexpr std::int64_t worth_of_an_evaluation = 8;
constexpr std::int64_t cost_of_a_source = 8;
constexpr std::int64_t bytes_moved_per_part = 32 << 10;

class Surveyor {
public:
    Surveyor(const ir::Trace& trace, const Host& host) : trace_(trace), host_(host), uses_(trace.size()) {}

    /// Says whether the host could do all but the sources.
    bool run() {
        for (int position = trace_.size() - 1; position >= 0; --position) {
            if (trace_.is_required(position) && uses_[position] == Use::none) uses_[position] = Use::whole;
            if (uses_[position] != Use::none && !visit(position)) return false;
            is_read_ |= trace_.is_required(position) && size_of(position) <= largest_read_value;
        }
        std::int64_t affordable = affordable_sources;
        for (const ir::Node* input : trace_.inputs())
            affordable = std::max(affordable, 2 * ir::byte_count(input->operation));
        return elements_ <= largest_mean_value * values_ && source_bytes_ <= affordable;
    }

    bool writes_rows() const { return written_ > largest_mean_write_on_gpu * writes_; }
    bool has_parts() const { return parts_.any(); }

    /// Counts this evaluation, and says whether the host's way pays by now.
    bool is_repaid() {
        // Evaluations that the program does not wait for can share a plan at little cost.
        const std::int64_t worth = is_read_ ? worth_of_an_evaluation : 0;
        std::int64_t earlier = 0;
        bool is_new = true;
        for (Buffer* buffer : picked_) {
            const bool repeats = std::exchange(buffer->last_picker, trace_.key().low) == trace_.key().low;
            buffer->picks = repeats ? 0 : buffer->picks + worth;
            earlier = std::max(earlier, buffer->picks);
            is_new &= !repeats;
        }
        return is_new &&
               earlier + static_cast<std::int64_t>(parts_.count()) > std::max(sign_of_a_loop, cost_);
    }

    bool is_free() const { return cost_ == 0; }

    /// A cheap formula is made again for each evaluation, which the host could do only as a whole.
    bool repeats_formula() const { return repeats_formula_ && sources_.size() == 1; }

    TinyWork result() && { return {std::move(sources_), 2 * single_elements_ > values_}; }

private:
    enum class Use : std::uint8_t { none, in_parts, whole };

    std::int64_t size_of(int position) const {
        return ir::element_count(trace_.node(position).operation.shape);
    }

    bool can_compute(int position) const {
        const ir::Operation& operation = trace_.node(position).operation;
        const auto operands = trace_.operands(position);
        if (operation.op == Op::update) return size_of(operands[1]) <= largest_value;
        if (operation.op == Op::reduce)
            return operation.shape.empty() && size_of(operands[0]) <= Calculator::most_terms;
        if (operation.op == Op::gather && size_of(operands[0]) == 0) return false;
        constexpr std::array moving{Op::scalar,   Op::iota,   Op::view,
                                    Op::restride, Op::gather, Op::materialise};
        return (ir::is_elementwise(operation.op) || std::ranges::count(moving, operation.op) > 0) &&
               size_of(position) <= largest_value;
    }

    void pay_for_transfer(const ir::Node& node) {
        cost_ += cost_of_a_source + ir::byte_count(node.operation) / bytes_moved_per_part;
    }

    bool visit(int position) {
        ir::Node& node = trace_.node(position);
        const bool is_picked = uses_[position] == Use::in_parts;
        if (node.storage) return visit_input(node, is_picked);
        if (node.open_loop != 0) return false;
        if (trace_.operands(position).empty() && is_picked) return true;
        if (!can_compute(position)) {
            if (!is_picked || ir::is_view(node.operation.op)) return false;
            sources_.emplace_back(&node);
            source_bytes_ += ir::byte_count(node.operation);
            repeats_formula_ |= node.computed_before && trace_.is_cheap_formula(position);
            host_.is_of_gpu ? pay_for_transfer(node) : void(cost_ += cost_of_a_source);
            return true;
        }
        visit_operation(position);
        return true;
    }

    bool visit_input(const ir::Node& node, bool is_picked) {
        Buffer& buffer = buffer_of(node);
        if (is_picked) picked_.push_back(&buffer);
        if (host_.data_of(buffer) != nullptr) return true;
        pay_for_transfer(node);
        return !buffer.spoiled && buffer.home != nullptr && !buffer.allocation.is_borrowed();
    }

    void visit_operation(int position) {
        const ir::Operation& operation = trace_.node(position).operation;
        const auto operands = trace_.operands(position);
        const bool writes = operation.op == Op::update;
        const std::int64_t size = size_of(writes ? operands[1] : position);
        const bool picks = (writes || ir::is_view(operation.op) || operation.op == Op::gather) &&
                           size < size_of(operands[0]);
        for (std::size_t k = 0; k < operands.size(); ++k)
            uses_[operands[k]] = std::max(uses_[operands[k]], picks && k == 0 ? Use::in_parts : Use::whole);
        if (picks) {
            auto place = static_cast<std::uint64_t>(size);
            for (const std::int64_t start : operation.map.start) place = place * 1009 + start;
            parts_.set(place % parts_.size());
        }
        ++values_;
        elements_ += size;
        single_elements_ += size <= 1 ? 1 : 0;
        writes_ += writes ? 1 : 0;
        written_ += writes ? size : 0;
    }

    const ir::Trace& trace_;
    const Host& host_;
    std::vector<Use> uses_;
    std::vector<ir::NodeRef> sources_;
    std::vector<Buffer*> picked_;
    std::bitset<1021> parts_;  ///< By a hash of their places, modulo a prime.
    bool is_read_ = false;
    bool repeats_formula_ = false;
    std::int64_t source_bytes_ = 0;
    std::int64_t cost_ = 0;
    std::int64_t values_ = 0;
    std::int64_t elements_ = 0;
    std::int64_t single_elements_ = 0;
    std::int64_t writes_ = 0;
    std::int64_t written_ = 0;
};

}  // namespace

std::vector<ir::NodeRef> ends_of_small_writes(const ir::Trace& trace) {
    constexpr std::size_t most_ends = 8;
    std::vector<bool> is_end(trace.size());
    std::int64_t writes = 0;
    for (int position = 0; position < trace.size(); ++position) {
        const ir::Node& node = trace.node(position);
        if (node.storage || node.operation.op != Op::update || node.open_loop != 0) continue;
        const auto operands = trace.operands(position);
        if (ir::element_count(trace.node(operands[1]).operation.shape) > largest_value) continue;
        is_end[operands[0]] = false;
        is_end[position] = true;
        ++writes;
    }
    std::vector<ir::NodeRef> ends;
    for (int position = 0; position < trace.size() && writes >= sign_of_a_loop; ++position) {
        if (is_end[position]) ends.emplace_back(&trace.node(position));
    }
    if (ends.size() > most_ends) ends.clear();
    return ends;
}

std::optional<TinyWork> survey(const ir::Trace& trace, const Host& host, Evidence evidence) {
    if (!host.calculator || (evidence == Evidence::needed && !trace.has_parts())) return std::nullopt;
    Surveyor surveyor(trace, host);
    if (!surveyor.run() || (host.is_of_gpu && surveyor.writes_rows())) return std::nullopt;
    const bool pays = evidence == Evidence::given
                          ? surveyor.is_free()
                          : surveyor.has_parts() && (surveyor.is_repaid() || surveyor.repeats_formula());
    return pays ? std::optional(std::move(surveyor).result()) : std::nullopt;
}

}  // namespace vgpu::runtime
