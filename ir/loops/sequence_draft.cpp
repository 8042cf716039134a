#include "ir/loops/sequence_draft.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "ir/base/intern.hpp"

namespace vgpu::ir {
namespace {

using Part = Sequence::Part;

/// One way in which the kernels see a buffer of the loop.
struct BufferView {
    enum class Kind : std::uint8_t { constant, state, local };

    Kind kind = Kind::local;
    int buffer = 0;
    DType type = uint32;
    std::int64_t size = 0;

    friend auto operator<=>(const BufferView&, const BufferView&) = default;
};

bool suits_a_sequence(const Step& step) {
    if (point_count(step.launch) == 0) return false;
    if (const auto* const scatter = step.kernel.as<Scatter>())
        return step.kernel.body().stores.front().combine == no_combination &&
               (scatter->unique || point_count(step.launch) == 1);
    return step.kernel.is<Map>() || step.kernel.is<Reduce>();
}

/// The loop's buffers are the slots. Those of its constants stay empty.
class SequenceDrafter {
public:
    explicit SequenceDrafter(const Loop& loop)
        : loop_(loop), states_(static_cast<int>(loop.body.results.size())) {}

    std::optional<SequenceDraft> run() && {
        std::vector<int> slots(loop_.body.buffer_bytes.size());
        std::iota(slots.begin(), slots.end(), 0);
        draft_.family = slots;
        draft_.uses.resize(slots.size());
        draft_.step.launch.extents = {1};
        sequence_.slots.resize(slots.size());
        for (const int slot : slots)
            layout_.sizes.push_back(is_constant(slot) ? 0 : loop_.body.buffer_bytes[slot] / 4);
        layout_.starts.resize(slots.size());

        for (int k = 0; k < states_; ++k) sequence_.parts.push_back(copy_state(k, true));
        sequence_.parts.push_back(add_loop(loop_, slots, 1));
        for (int k = 0; k < states_; ++k) sequence_.parts.push_back(copy_state(k, false));
        if (!is_possible_) return std::nullopt;
        number_buffers();
        kernel_.schedule = std::move(sequence_);
        return std::move(draft_);
    }

private:
    bool is_constant(int slot) const { return slot >= states_ && slot < loop_.body.input_count; }

    Part add_loop(const Loop& loop, const std::vector<int>& slots, double runs) {
        Part part{.loop = static_cast<int>(layout_.steps.size())};
        layout_.steps.push_back(loop.steps);
        const std::size_t outer_series = inner_series_.size();
        for (const Series& series : loop.series) inner_series_.push_back(series.slot);
        for (const Step& step : loop.body.steps) {
            std::vector<int> own;
            for (const int buffer : step.buffers) own.push_back(slots[buffer]);
            part.parts.push_back(step.loop
                                     ? add_loop(*step.loop, own, runs * static_cast<double>(step.loop->steps))
                                     : add_kernel(step, own, runs));
        }
        inner_series_.resize(outer_series);
        for (int k = 0; k < std::ssize(slots); ++k) {
            const int from = slots[loop.handover[k]];
            if (from == slots[k]) continue;
            part.handover.emplace_back(slots[k], from);
            sequence_.slots[from].changes_places = true;
            std::ranges::replace(draft_.family, int{draft_.family[from]}, int{draft_.family[slots[k]]});
        }
        return part;
    }

    Part add_kernel(const Step& step, const std::vector<int>& slots, double runs) {
        is_possible_ &= suits_a_sequence(step);
        if (!is_possible_) return {};
        std::vector<int> buffers;
        for (std::size_t k = 0; k < slots.size(); ++k) {
            const auto kind = is_constant(slots[k]) ? BufferView::Kind::constant : BufferView::Kind::local;
            buffers.push_back(intern(
                views_, BufferView{kind, slots[k], step.kernel.buffers[k], step.launch.buffer_sizes[k]}));
            draft_.uses[slots[k]] += runs * static_cast<double>(point_count(step.launch));
        }
        const auto first_access = static_cast<int>(kernel_.accesses.size());
        for (std::size_t k = 0; k < step.kernel.accesses.size(); ++k) {
            const Access& access = step.kernel.accesses[k];
            const Affine& address = layout_.addresses.emplace_back(step.launch.addresses[k]);
            kernel_.accesses.push_back({.buffer = access.buffer < 0 ? -1 : buffers[access.buffer],
                                        .walk = access.walk,
                                        .clamped = access.clamped,
                                        .steps = address.rates[step_index] != 0});
        }
        Body body = step.kernel.body();
        for (Statement& statement : body.statements) {
            if (statement.access >= 0) statement.access += first_access;
            if (statement.buffer >= 0) statement.buffer = buffers[statement.buffer];
            if (statement.box >= 0) statement.box += static_cast<int>(layout_.boxes.size());
            if (statement.argument >= 0) statement.argument = scalar_for(step.scalars[statement.argument]);
        }
        for (Store& store : body.stores) {
            store.buffer = buffers[store.buffer];
            if (store.access >= 0) store.access += first_access;
        }
        layout_.boxes.insert(layout_.boxes.end(), step.launch.boxes.begin(), step.launch.boxes.end());
        draft_.moves |= moves(step.launch);
        Part part = add_body(std::move(body), Shape(step.launch.extents), step.launch.moving_extents);
        part.inner_rank = step.kernel.is<Reduce>() ? inner_rank_of(step.kernel) : 0;
        return part;
    }

    /// Only the outermost loop has arguments for each of its steps.
    int scalar_for(const ScalarSource& source) {
        is_possible_ &= std::ranges::count(inner_series_, source.slot) == 0;
        return intern(draft_.step.scalars, source);
    }

    Part add_body(Body body, const Shape& bounds, const std::vector<Moving>& extents) {
        kernel_.bodies.push_back(std::move(body));
        layout_.domains.push_back({bounds, extents});
        std::int64_t& largest = draft_.step.launch.extents.front();
        largest = std::max(largest, element_count(bounds));
        return {.body = static_cast<int>(kernel_.bodies.size()) - 1,
                .rank = rank_of(bounds),
                .shrinks = !extents.empty()};
    }

    Part copy_state(int state, bool inwards) {
        const Shape words{layout_.sizes[state]};
        const auto access = [&](bool is_bound) {
            const BufferView view{is_bound ? BufferView::Kind::state : BufferView::Kind::local, state, uint32,
                                  words[0]};
            kernel_.accesses.push_back({.buffer = intern(views_, view), .walk = Walk::dense});
            layout_.addresses.push_back(dense_address(words));
            return static_cast<int>(kernel_.accesses.size()) - 1;
        };
        const int from = access(inwards);
        const int to = access(!inwards);
        return add_body({{{.type = uint32, .access = from}},
                         {{.value = 0, .buffer = kernel_.accesses[to].buffer, .access = to}}},
                        words, {});
    }

    /// Puts the buffers in the order that a kernel has them in.
    void number_buffers() {
        std::vector<BufferView> sorted = views_;
        std::ranges::sort(sorted);
        const auto renumber = [&](int& buffer) {
            if (buffer >= 0) buffer = intern(sorted, views_[buffer]);
        };
        for (Access& access : kernel_.accesses) renumber(access.buffer);
        for (Body& body : kernel_.bodies) {
            for (Statement& statement : body.statements) renumber(statement.buffer);
            for (Store& store : body.stores) renumber(store.buffer);
        }
        for (const auto& [kind, buffer, type, size] : sorted) {
            kernel_.buffers.push_back(type);
            draft_.step.launch.buffer_sizes.push_back(size);
            (kind == BufferView::Kind::local ? sequence_.slot_of : draft_.step.buffers).push_back(buffer);
            kernel_.input_count += kind == BufferView::Kind::constant ? 1 : 0;
        }
    }

    const Loop& loop_;
    int states_;
    SequenceDraft draft_;
    Kernel& kernel_ = draft_.step.kernel;
    SequenceLayout& layout_ = draft_.layout;
    Sequence sequence_;
    std::vector<BufferView> views_;
    std::vector<int> inner_series_;
    bool is_possible_ = true;
};

}  // namespace

std::vector<std::vector<int>> SequenceDraft::slots_by_use() const {
    std::map<int, std::vector<int>> members;
    for (int slot = 0; slot < std::ssize(family); ++slot) members[family[slot]].push_back(slot);
    std::vector<std::vector<int>> families;
    families.reserve(members.size());
    for (auto& entry : members) families.push_back(std::move(entry.second));
    std::ranges::stable_sort(families, std::greater(), [&](const std::vector<int>& slots) {
        double all_uses = 0;
        double words = 1;
        for (const int slot : slots) {
            all_uses += uses[slot];
            words += static_cast<double>(layout.sizes[slot]);
        }
        return all_uses / words;
    });
    return families;
}

std::optional<SequenceDraft> draft_sequence(const Loop& loop) { return SequenceDrafter(loop).run(); }

}  // namespace vgpu::ir
