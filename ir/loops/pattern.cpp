#include "ir/loops/pattern.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <unordered_map>

namespace vgpu::ir {
namespace {

constexpr int fewest_steps = 4;
/// A shorter chain of elementwise ops is better off fused with its neighbours.
constexpr int longest_plain_chain = 64;
/// Fewer steps with moving slices are better off unrolled, and so are more that only read such slices of
/// other arrays, as the taps of a filter do.
constexpr int fewest_moving_steps = 16;
constexpr int fewest_sliding_steps = 128;
constexpr std::int64_t large_grid = 1 << 18;
constexpr int deepest_history = 3;  ///< In steps.
constexpr int most_periods_tried = 256;
/// A step of this many values or more is looked for only where a phrase of three times as many comes again.
constexpr int shortest_phrased_period = 4;
constexpr int phrase_length = (fewest_steps - 1) * shortest_phrased_period;
/// The size that a custom kernel counts for, so that no step begins between it and its results. So does a
/// value whose shape changes.
constexpr std::int64_t no_state = std::int64_t{1} << 44;
// In comparisons of tokens.
constexpr std::int64_t effort_per_value = 400;
constexpr std::int64_t effort_of_links = 16;

bool is_formula(const Value& value) { return value.op == Op::scalar || value.op == Op::iota; }

Placement change_between(const Value& a, const Value& b) {
    return advanced(placement_of(b), placement_of(a), -1);
}

/// Whether a value is what `like` becomes in some steps. An extent that changes must not vanish.
bool follows(const Value& value, const Value& like, const Placement& change, int steps) {
    const Placement placement = placement_of(value);
    for (int d = 0; d < max_ndim; ++d) {
        if (change.extents[d] != 0 && placement.extents[d] < 1) return false;
    }
    return same_but_for_placement(value, like) && placement == advanced(placement_of(like), change, steps);
}

std::uint64_t token_of(const Value& value, Slices slices) {
    if (slices == Slices::still) return fingerprint(value);
    return fingerprint(Operation{
               .op = value.op, .type = value.type, .axes = value.axes, .map = {.step = value.map.step}}) +
           value.shape.size();
}

/// A number that changes steadily if a value's placement does.
std::uint64_t place_of(const Value& value) {
    std::uint64_t place = 0;
    const auto [starts, extents] = placement_of(value);
    for (int d = 0; d < max_ndim; ++d) place = (place * 1000003 + starts[d]) * 1000003 + extents[d];
    return place;
}

class Finder {
public:
    Finder(const Graph& graph, Slices slices, Ties ties)
        : graph_(graph),
          slices_(slices),
          ties_(ties),
          tokens_(graph.values.size()),
          places_(graph.values.size()),
          next_alike_(graph.values.size(), graph.size()),
          last_use_(graph.values.size(), -1),
          effort_(effort_per_value * graph.size()) {
        for (int id = 0; id < graph.size(); ++id) {
            if (graph[id].operands.empty()) first_ = id + 1;
            for (const int operand : graph[id].operands) last_use_[operand] = id;
            tokens_[id] = token_of(graph[id], slices);
            places_[id] = place_of(graph[id]);
        }
        std::unordered_map<std::uint64_t, int> latest(graph.values.size());
        for (int id = first_; id + phrase_length <= graph.size(); ++id) {
            std::uint64_t phrase = 0;
            for (const std::uint64_t token : std::span(tokens_).subspan(id, phrase_length))
                phrase = phrase * 1000003 + token;
            const auto [entry, is_new] = latest.try_emplace(phrase, id);
            if (!is_new) next_alike_[std::exchange(entry->second, id)] = id;
        }
        for (const Output& output : graph.outputs) {
            if (output.required) last_use_[output.value] = graph.size();
        }
    }

    std::vector<Pattern> run() {
        std::vector<Pattern> patterns;
        for (int id = first_; id < graph_.size() && effort_ > 0; ++id) {
            if (auto pattern = find_from(id)) {
                id = pattern->end() - 1;
                patterns.push_back(std::move(*pattern));
            }
        }
        return patterns;
    }

private:
    std::optional<Pattern> find_from(int from) {
        for (int period = 1; period < shortest_phrased_period; ++period) {
            if (auto pattern = try_period(from, period)) return pattern;
        }
        int alike = next_alike_[from];
        for (int tries = 0; tries < most_periods_tried && effort_ > 0 &&
                            from + fewest_steps * (alike - from) <= graph_.size();
             ++tries) {
            if (auto pattern = try_period(from, alike - from)) return pattern;
            alike = next_alike_[alike];
        }
        return std::nullopt;
    }

    std::optional<Pattern> try_period(int from, int period) {
        // The model is a step that is late enough to take all its states from earlier steps.
        const int wanted = std::min(graph_.size(), from + (deepest_history + 2) * period);
        int end = from + period;
        const auto repeats = [&](int id) {
            return tokens_[id] == tokens_[id - period] &&
                   (id - 2 * period < from ||
                    places_[id] + places_[id - 2 * period] == 2 * places_[id - period]);
        };
        while (end < wanted && repeats(end)) ++end;
        effort_ -= end - from - period + 1;
        if (end - from < fewest_steps * period) return std::nullopt;
        const int model = from + ((end - from) / period - 2) * period;
        Pattern pattern{.start = model, .period = period};
        const bool is_regular = learn_links(pattern);
        effort_ -= effort_of_links * std::ssize(pattern.changes);
        if (!is_regular) return std::nullopt;

        for (end = model; end < graph_.size() && conforms(pattern, model, end, nullptr);) ++end;
        effort_ -= effort_of_links / 2 * (end - model);
        rotate(pattern, best_phase(pattern, end));
        const int regular = pattern.start;
        for (pattern.start -= (regular - from) / period * period; pattern.start <= regular;
             pattern.start += period) {
            pattern.steps = (end - pattern.start) / period;
            if (pattern.steps < fewest_steps || !bind_states(pattern, regular)) continue;
            shorten_to_what_escapes(pattern);
            break;
        }
        if (pattern.start > regular || !is_worthwhile(pattern)) return std::nullopt;
        return pattern;
    }

    Placement change_of(const Value& value, const Value& later) const {
        return slices_ == Slices::moving ? change_between(value, later) : Placement{};
    }

    /// Compares the step at the pattern's start with the next one.
    bool learn_links(Pattern& pattern) const {
        for (int id = pattern.start; id < pattern.start + pattern.period; ++id) {
            const Value& later = graph_[id + pattern.period];
            pattern.changes.push_back(change_of(graph_[id], later));
            if (!follows(later, graph_[id], pattern.changes.back(), 1)) return false;
            std::vector<Link>& links = pattern.links.emplace_back();
            for (std::size_t k = 0; k < later.operands.size(); ++k) {
                const int a = graph_[id].operands[k];
                const int b = later.operands[k];
                if (a == b) {
                    links.push_back({Link::Kind::fixed, a});
                } else if (is_formula(graph_[a])) {
                    links.push_back({Link::Kind::fresh, a, change_of(graph_[a], graph_[b])});
                } else if (a >= first_ && b - a == pattern.period &&
                           id - a <= deepest_history * pattern.period) {
                    links.push_back({Link::Kind::relative, id - a});
                } else {
                    return false;
                }
            }
        }
        return true;
    }

    /// Whether a value does what its like in the step at `model` does. With `states`, an operand that would
    /// lie before the pattern's start may be any earlier value, if it is always the same one.
    bool conforms(const Pattern& pattern, int model, int id, std::map<int, int>* states) const {
        const int place = (id - pattern.start) % pattern.period;
        const Value& like = graph_[model + place];
        const int steps = (id - model - place) / pattern.period;
        // What moves with the step of an enclosing loop cannot move with this one's.
        if (!follows(graph_[id], like, pattern.changes[place], steps) || moves_with(like, step_index))
            return false;
        for (std::size_t k = 0; k < like.operands.size(); ++k) {
            const auto& [kind, number, change] = pattern.links[place][k];
            const int operand = graph_[id].operands[k];
            const Value& expected = graph_[like.operands[k]];
            if (graph_[operand].type != expected.type || moves_with(graph_[operand], step_index))
                return false;
            const int position = id - number - pattern.start;
            if (kind == Link::Kind::fresh) {
                if (expected.op != graph_[number].op || !follows(graph_[operand], expected, change, steps))
                    return false;
            } else if (kind == Link::Kind::fixed) {
                if (operand != number || operand >= pattern.start) return false;
            } else if (states != nullptr && position < 0) {
                if (operand >= pattern.start || graph_[operand].shape != expected.shape ||
                    graph_[operand].motion.extents != expected.motion.extents ||
                    states->try_emplace(position, operand).first->second != operand)
                    return false;
            } else if (operand != id - number) {
                return false;
            }
        }
        return true;
    }

    /// Where in the step to begin, so that the states are smallest and no views.
    int best_phase(const Pattern& pattern, int end) const {
        const int period = pattern.period;
        std::vector<int> lifetimes(period);
        for (int place = 0; place < period; ++place) {
            for (const auto& [kind, distance, change] : pattern.links[place]) {
                if (kind != Link::Kind::relative) continue;
                int& lifetime = lifetimes[(place - distance + deepest_history * period) % period];
                lifetime = std::max(lifetime, distance);
            }
        }
        std::vector<std::int64_t> changes(period * (deepest_history + 1) + 1);
        for (int place = 0; place < period; ++place) {
            const Value& value = graph_[pattern.start + place];
            const bool can_be_state = !has_results(value.op) && pattern.changes[place].extents == PerAxis{};
            const std::int64_t bytes = !can_be_state ? no_state : byte_count(value);
            const std::int64_t weight =
                (bytes + 1) * (is_view(value.op) ? 4 : 1) * (value.op == Op::update ? 1 : 2);
            changes[place + 1] += weight;
            changes[place + 1 + lifetimes[place]] -= weight;
        }
        std::vector<std::int64_t> weights(period);
        std::int64_t weight = 0;
        for (std::size_t k = 0; k < changes.size(); ++k) weights[k % period] += weight += changes[k];

        if (ties_ == Ties::earliest_start)
            return static_cast<int>(std::ranges::min_element(weights) - weights.begin());
        int best = (end - pattern.start) % period;
        for (int back = 1, last = best; back < period; ++back) {
            const int phase = (last - back + period) % period;
            if (weights[phase] < weights[best]) best = phase;
        }
        return best;
    }

    static void rotate(Pattern& pattern, int phase) {
        std::rotate(pattern.links.begin(), pattern.links.begin() + phase, pattern.links.end());
        std::rotate(pattern.changes.begin(), pattern.changes.begin() + phase, pattern.changes.end());
        pattern.start += phase;
    }

    /// Checks the first steps, given that those from `regular` on conform.
    bool bind_states(Pattern& pattern, int regular) {
        pattern.states.clear();
        const int last = std::max(regular, pattern.start + deepest_history * pattern.period);
        effort_ -= effort_of_links / 2 * (last - pattern.start);
        for (int id = pattern.start; id < last; ++id) {
            if (!conforms(pattern, regular, id, &pattern.states)) return false;
        }
        const auto is_unfit = [&](const auto& state) {
            const int place = (state.first + deepest_history * pattern.period) % pattern.period;
            return has_results(graph_[state.second].op) || pattern.changes[place].extents != PerAxis{};
        };
        return !pattern.states.empty() && std::ranges::none_of(pattern.states, is_unfit);
    }

    /// Ends the pattern at the first value that is needed after it and is not a final state.
    void shorten_to_what_escapes(Pattern& pattern) const {
        for (int id = pattern.start; id < pattern.end(); ++id) {
            if (last_use_[id] < pattern.end() || pattern.states.contains(id - pattern.end())) continue;
            const int step = (id - pattern.start) / pattern.period;
            pattern.steps = std::min(step + 1, pattern.steps - 1);
            id = std::max(pattern.start, pattern.end() - (deepest_history + 2) * pattern.period) - 1;
        }
    }

    bool moves_over_own_values(const Pattern& pattern) const {
        for (int place = 0; place < pattern.period; ++place) {
            const bool moves =
                has_map(graph_[pattern.start + place].op) && pattern.changes[place] != Placement{};
            if (moves && pattern.links[place][0].kind == Link::Kind::relative) return true;
        }
        return false;
    }

    /// Whether a step works on a large grid, and moves only such small parts as a source or receivers.
    bool is_solver_with_moving_details(const Pattern& pattern) const {
        std::int64_t largest = 0;
        std::int64_t largest_moving = 0;
        for (int k = 0; k < pattern.period; ++k) {
            const Value& value = graph_[pattern.start + k];
            const std::int64_t size =
                element_count((is_update(value.op) ? graph_[value.operands[1]] : value).shape);
            largest = std::max(largest, size);
            if (pattern.changes[k] != Placement{}) largest_moving = std::max(largest_moving, size);
        }
        return largest >= large_grid && 32 * largest_moving <= largest;
    }

    bool is_worthwhile(const Pattern& pattern) const {
        if (pattern.steps < fewest_steps) return false;
        if (slices_ == Slices::moving && !is_solver_with_moving_details(pattern))
            return pattern.steps >=
                   (moves_over_own_values(pattern) ? fewest_moving_steps : fewest_sliding_steps);
        const auto step = std::span(graph_.values).subspan(pattern.start, pattern.period);
        const auto gains_from_a_loop = [](const Value& value) {
            return is_update(value.op) || (value.op == Op::scatter && value.combine == Op::add);
        };
        return pattern.steps * pattern.period > longest_plain_chain ||
               std::ranges::any_of(step, gains_from_a_loop);
    }

    const Graph& graph_;
    Slices slices_;
    Ties ties_;
    std::vector<std::uint64_t> tokens_;
    std::vector<std::uint64_t> places_;
    std::vector<int> next_alike_;  ///< Where the phrase that starts at each value comes again.
    std::vector<int> last_use_;
    int first_ = 0;        ///< The first value that is no leaf.
    std::int64_t effort_;  ///< The comparisons left before the search gives up.
};

}  // namespace

std::vector<Pattern> find_patterns(const Graph& graph, Slices slices, Ties ties) {
    if (slices == Slices::moving &&
        std::ranges::count_if(graph.values, has_map, &Value::op) < fewest_moving_steps)
        return {};
    return Finder(graph, slices, ties).run();
}

}  // namespace vgpu::ir
