#include "codegen/gpu/parts/buffers.hpp"
#include "codegen/gpu/parts/groups.hpp"
#include "codegen/gpu/parts/library.hpp"
#include "codegen/gpu/schedules/list.hpp"

namespace vgpu::codegen::gpu {
namespace {

/// The invocations that search together for one end of a tile.
constexpr int searchers = 64;

/// A merge sort of a tile in shared memory, which holds the ranks of its keys, and then their columns.
class SortWriter {
public:
    using OfSlot = std::function<Expr(const Expr& slot)>;

    SortWriter(Writer& w, const ir::Sort& sort)
        : w_(w),
          is_first_pass_(!sort.merges),
          type_(w.kernel.buffers.front()),
          rank_(ir::bytes_of(type_) == 4 ? uint32 : uint64),
          share_(ir::Sort::keys_per_invocation(type_, w.target.limits)),
          keys_(share_ * w.invocations),
          team_(w, false) {
        w.comment("A team of invocations takes a tile, or a row that is shorter.");
        const Expr tiles = w.let("tiles", ceil_div(length_, keys_));
        const Expr item = w.let("item", w.group() * team_.count + team_.number);
        base_ = w.let("base", (w.local() - team_.member) * share_);
        row_start_ = w.let("row_start", min(item / tiles, w.extent(0) - 1) * length_);
        tile_ = w.let("tile", item % tiles);
        size_ = w.let("size", choose(item < w.extent(0) * tiles, min(keys_, length_ - tile_ * keys_), 0));
    }

    void write_tile_sort() {
        const auto column_of = [&](const Expr& slot) { return min(tile_ * keys_ + slot, length_ - 1); };
        fetch(column_of);
        w_.comment("Each invocation sorts its own keys by swapping neighbours, which is stable.");
        w_.loop("k", share_, [&](const Expr& k) {
            w_.set(own_ranks_[k], ranks_[w_.local() * share_ + k]);
            w_.set(own_columns_[k], column_of(team_.member * share_ + k));
        });
        w_.loop("pass", (share_ + 1) / 2, [&](const Expr& /*pass*/) {
            for (const int parity : {0, 1})
                w_.loop(
                    "k", parity,
                    [&](const Expr& k) {
                        return Exprs{k < share_ - 1, k + 2};
                    },
                    [&](const Expr& k) { swap_if_needed(k); });
        });
        w_.comment("Sorted runs merge in pairs, until one is left.");
        w_.loop(
            "width", 1,
            [&](const Expr& width) {
                return Exprs{width < team_.size, width * 2};
            },
            [&](const Expr& width) {
                publish();
                const Expr first = w_.let("first", (w_.local() & -(2 * width)) * share_);
                merge(first, first + width * share_, first + 2 * width * share_, w_.local() * share_ - first);
            });
        publish();
        put([&](const Expr& slot) { return columns_[base_ + slot]; });
    }

    void write_merge() {
        const Expr run = w_.integer(
            "tiles_per_run", [](const ir::Launch& launch) { return launch.of<ir::Sort>().tiles_per_run; });
        w_.comment("The tile is a part of what two sorted runs merge into.");
        const Expr pair = w_.let("pair", (tile_ & -(2 * run)) * keys_);
        const Expr first_size = w_.let("first_size", min(run * keys_, length_ - pair));
        const Expr second_size = w_.let("second_size", min(run * keys_, length_ - pair - first_size));
        const Expr skipped = w_.let("skipped", tile_ * keys_ - pair);
        const Expr lows = find_ends(run * keys_, pair, first_size, second_size, skipped);
        const Expr from_first = w_.let("from_first", lows[1] - lows[0]);
        const Expr first_start = w_.let("first_start", pair + lows[0]);
        const Expr gap = w_.let("gap", first_size + skipped - lows[0] - lows[1]);
        const auto column_of = [&](const Expr& slot) {
            return min(first_start + slot + as(int32, slot >= from_first) * gap, length_ - 1);
        };
        fetch(column_of);
        merge(0, from_first, keys_, w_.local() * share_);
        w_.comment("The columns take the place of the ranks, since less shared memory lets more groups run.");
        w_.loop("k", share_,
                [&](const Expr& k) { w_.set(own_ranks_[k], as(rank_, column_of(own_columns_[k]))); });
        publish();
        put([&](const Expr& slot) { return as(int32, ranks_[base_ + slot]); });
    }

private:
    Expr rank_at(const Expr& column) { return sort_rank(w_, type_, load(w_, 0, row_start_ + column)); }

    Expr precedes(const Expr& a, const Expr& b) {
        return rank_ == uint32 ? a < b : library(w_, "wide_below", bool_, {a, b});
    }

    void merge(const Expr& from, const Expr& second, const Expr& to, const Expr& before) {
        w_.run(w_.call("merge", {{"first", from}, {"middle", second}, {"end", to}, {"skipped", before}},
                       [&](const Exprs& x) {
                           w_.comment(
                               "Takes the results after the first `skipped`, of merging [first, middle) and "
                               "[middle, end).");
                           merge_runs(x[0], x[1], x[2], x[3]);
                           return Expr();
                       }));
    }

    void merge_runs(const Expr& first, const Expr& middle, const Expr& end, const Expr& skipped) {
        const Expr low = w_.variable("low", max(0, skipped - (end - middle)));
        const Expr high = w_.variable("high", min(skipped, middle - first));
        w_.repeat_while(low < high, 10, [&] {
            const Expr probe = w_.let("probe", (low + high) >> 1);
            w_.when(
                precedes(ranks_[middle + skipped - 1 - probe], ranks_[first + probe]),
                [&] { w_.set(high, probe); }, [&] { w_.set(low, probe + 1); });
        });
        const Expr a = w_.variable("a", first + low);
        const Expr b = w_.variable("b", middle + skipped - low);
        const Expr rank_a = w_.variable("rank_a", ranks_[min(a, end - 1)]);
        const Expr rank_b = w_.variable("rank_b", ranks_[min(b, end - 1)]);
        w_.loop("k", share_, [&](const Expr& k) {
            const Expr is_b_less = w_.let("is_b_less", precedes(rank_b, rank_a));
            const Expr takes_b = w_.let("takes_b", b < end && (a >= middle || is_b_less));
            const Expr taken = w_.let("taken", choose(takes_b, b, a));
            w_.when(
                takes_b, [&] { w_.set(b, b + 1); }, [&] { w_.set(a, a + 1); });
            if (is_first_pass_) w_.set(own_ranks_[k], choose(takes_b, rank_b, rank_a));
            w_.set(own_columns_[k], is_first_pass_ ? columns_[taken] : taken);
            const Expr next = w_.let("next", ranks_[min(taken + 1, end - 1)]);
            w_.set(rank_a, choose(takes_b, rank_a, next));
            w_.set(rank_b, choose(takes_b, next, rank_b));
        });
    }

    Expr find_ends(const Expr& longest, const Expr& pair, const Expr& first_size, const Expr& second_size,
                   const Expr& skipped) {
        w_.comment("How many of the merged keys before each end of the tile come from the first run?");
        Expr lows = w_.global({"lows", int32, StorageClass::shared, {2}});
        const Expr highs = w_.global({"highs", int32, StorageClass::shared, {2}});
        const Expr side = w_.let("side", w_.local() / searchers & 1);
        const Expr before = w_.let("before", skipped + side * size_);
        w_.when(w_.local() == side * searchers, [&] {
            w_.set(lows[side], max(0, before - second_size));
            w_.set(highs[side], min(before, first_size));
        });
        w_.barrier();
        w_.loop(
            "span", longest,
            [&](const Expr& span) {
                return Exprs{span > 0, span / searchers};
            },
            [&](const Expr& /*span*/) {
                const Expr low = w_.let("low", lows[side]);
                const Expr width = w_.let("width", highs[side] - low);
                const Expr ahead =
                    w_.let("ahead", (width / searchers + 1) * (w_.local() % searchers + 1) - 1);
                w_.barrier();
                w_.when(w_.local() < 2 * searchers && ahead < width, [&] {
                    const Expr probe = w_.let("probe", low + ahead);
                    const Expr rank_a = w_.let("rank_a", rank_at(pair + probe));
                    const Expr rank_b = w_.let("rank_b", rank_at(pair + first_size + (before - 1 - probe)));
                    w_.when(
                        precedes(rank_b, rank_a),
                        [&] {
                            w_.run(built_in("atomicMin", {highs[side], probe}));
                        },
                        [&] {
                            w_.run(built_in("atomicMax", {lows[side], probe + 1}));
                        });
                });
                w_.barrier();
            });
        return lows;
    }

    /// Neighbouring invocations take neighbouring slots.
    void for_each_slot(const std::function<void(const Expr& k, const Expr& slot)>& visit) {
        w_.loop("k", share_, [&](const Expr& k) { visit(k, w_.let("slot", k * team_.size + team_.member)); });
    }

    void fetch(const OfSlot& column_of) {
        w_.comment(
            "The ranks of the keys go to shared memory. Slots past the end get the greatest, and stay last.");
        for_each_slot(
            [&](const Expr& k, const Expr& slot) { w_.set(own_ranks_[k], rank_at(column_of(slot))); });
        for_each_slot([&](const Expr& k, const Expr& slot) {
            w_.set(ranks_[base_ + slot], own_ranks_[k] | -as(uint32, slot >= size_));
        });
        w_.barrier();
    }

    void swap_if_needed(const Expr& index) {
        w_.run(w_.call("swap_if_needed", {{"k", index}}, [&](const Exprs& x) {
            const Expr& k = x[0];
            const Expr swaps = w_.let("swaps", precedes(own_ranks_[k + 1], own_ranks_[k]));
            for (const Expr& own : {own_ranks_, own_columns_}) {
                const Expr held = w_.let("held", own[k]);
                w_.set(own[k], choose(swaps, own[k + 1], held));
                w_.set(own[k + 1], choose(swaps, held, own[k + 1]));
            }
            return Expr();
        }));
    }

    void publish() {
        w_.run(w_.call("publish", {}, [&](const Exprs& /*none*/) {
            w_.comment("Puts each invocation's own keys in their place in the tile.");
            w_.barrier();
            w_.loop("k", share_, [&](const Expr& k) {
                w_.set(ranks_[w_.local() * share_ + k], own_ranks_[k]);
                if (is_first_pass_) w_.set(columns_[w_.local() * share_ + k], own_columns_[k]);
            });
            w_.barrier();
            return Expr();
        }));
    }

    void put(const OfSlot& column_of) {
        const int inputs = w_.kernel.input_count;
        for (int moved = 0; inputs + moved < std::ssize(w_.kernel.buffers); ++moved) {
            w_.comment(moved == 0 ? "The keys move to their places." : "So does their order.");
            const Expr held = w_.declare({.name = moved == 0 ? "keys" : "order",
                                          .type = w_.kernel.buffers[inputs + moved],
                                          .extents = {share_}});
            for_each_slot([&](const Expr& k, const Expr& slot) {
                w_.set(held[k],
                       moved < inputs ? load(w_, moved, row_start_ + column_of(slot)) : column_of(slot));
            });
            for_each_slot([&](const Expr& k, const Expr& slot) {
                w_.when(slot < size_,
                        [&] { store(w_, inputs + moved, row_start_ + tile_ * keys_ + slot, held[k]); });
            });
        }
    }

    Writer& w_;
    bool is_first_pass_;
    DType type_;
    DType rank_;
    int share_;  ///< The keys of one invocation.
    int keys_;   ///< Of a tile.
    Team team_;
    Expr length_ = w_.extent(1);
    Expr ranks_ = w_.global({"ranks", rank_, StorageClass::shared, {keys_}});
    Expr columns_ = w_.global({"columns", int32, StorageClass::shared, {keys_}});
    Expr own_ranks_ = w_.global({"own_ranks", rank_, StorageClass::global, {share_}});
    Expr own_columns_ = w_.global({"own_columns", int32, StorageClass::global, {share_}});
    Expr base_;  ///< Of the team's slots.
    Expr row_start_;
    Expr tile_;
    Expr size_;  ///< The keys in this tile.
};

}  // namespace

void build(Writer& w, const ir::Sort& sort) {
    sort.merges ? SortWriter(w, sort).write_merge() : SortWriter(w, sort).write_tile_sort();
}

}  // namespace vgpu::codegen::gpu
