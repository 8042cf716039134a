#include <numeric>

#include "codegen/gpu/parts/buffers.hpp"
#include "codegen/gpu/parts/groups.hpp"
#include "codegen/gpu/parts/library.hpp"
#include "codegen/gpu/parts/routines.hpp"
#include "codegen/gpu/schedules/list.hpp"

namespace vgpu::codegen::gpu {
namespace {

constexpr int buckets = ir::Radix::buckets;
constexpr int band = ir::Radix::band;

/// Counts keys by bucket, in the order of a band's invocations.
class BandCounter {
public:
    BandCounter(Writer& w, Expr counts, Expr start)
        : w_(w),
          counts_(std::move(counts)),
          start_(std::move(start)),
          own_bit_(w.let("own_bit", Expr(uint32, 1) << w.local() % band)) {
        if (has_ballots()) return;
        flags_ = w.global({"flags", uint32, StorageClass::shared, counts_->variable->extents});
        w.loop("k", buckets / band,
               [&](const Expr& k) { w.set(flags_[start_ + k * band + w.local() % band], Expr(uint32, 0)); });
        w.barrier();
    }

    /// Gives the count so far.
    Expr count_in(const Expr& bucket) const {
        const Expr at = w_.let("at", start_ + bucket);
        const Expr peers = has_ballots() ? peers_by_ballot(bucket) : peers_in_memory(at);
        const Expr earlier = w_.let("earlier", bit_count(peers & (own_bit_ - Expr(uint32, 1))));
        if (has_ballots()) {
            const Expr before = w_.variable("before", 0);
            w_.when(earlier == 0, [&] {
                w_.set(before, built_in("atomicAdd", {counts_[at], bit_count(peers)}));
            });
            return Exchange::take_directly(w_, before, built_in("findLSB", int32, {peers})) + earlier;
        }
        const Expr before = w_.let("before", counts_[at]);
        w_.barrier();
        w_.when(earlier == 0, [&] {
            w_.set(counts_[at], before + bit_count(peers));
            w_.set(flags_[at], Expr(uint32, 0));
        });
        w_.barrier();
        return before + earlier;
    }

private:
    bool has_ballots() const { return w_.target.limits.subgroup_size == band; }
    static Expr bit_count(const Expr& bits) { return built_in("bitCount", int32, {bits}); }

    Expr peers_by_ballot(const Expr& bucket) const {
        Expr peers = w_.variable("peers", Expr(uint32, ~0U));
        for (int bit = 1; bit < buckets; bit *= 2) {
            const Expr is_set = w_.let("is_set", (bucket & bit) != 0);
            const Expr others =
                w_.let("others", lane_of(built_in("subgroupBallot", {uint32, 4}, {is_set}), 0));
            w_.set(peers, peers & choose(is_set, others, prefix("~", others)));
        }
        return peers;
    }

    Expr peers_in_memory(const Expr& at) const {
        w_.run(built_in("atomicOr", {flags_[at], own_bit_}));
        w_.barrier();
        return w_.let("peers", flags_[at]);
    }

    Writer& w_;
    Expr counts_;
    Expr start_;
    Expr own_bit_;
    Expr flags_;
};

class RadixWriter {
public:
    RadixWriter(Writer& w, const ir::Radix& radix)
        : w_(w),
          keys_(radix.keys()),
          type_(w.kernel.buffers[keys_]),
          word_(ir::bytes_of(type_) == 4 ? uint32 : uint64),
          share_(ir::Radix::keys_per_invocation(type_, w.target.limits)),
          bands_(radix.moves ? w.invocations / band : 1),
          counts_(w.global({"counts", int32, StorageClass::shared, {bands_ * buckets}})) {
        w.comment("A group takes a tile. Places past the end of the row count for the last bucket.");
        tiles_ = w.let("tiles", ceil_div(w.extent(1), share_ * w.invocations));
        row_ = w.let("row", w.group() / tiles_);
        tile_ = w.let("tile", w.group() - row_ * tiles_);
        row_start_ = w.let("row_start", row_ * w.extent(1));
        first_ = w.let("first", tile_ * (share_ * w.invocations));
        size_ = w.let("size", min(w.extent(1) - first_, share_ * w.invocations));
        own_ = load_own("own", keys_, word_);
        clear(counts_);
        w.barrier();
    }

    void write_count() {
        for_each_key([&](const Expr& k) { w_.run(built_in("atomicAdd", {counts_[own_bucket(k)], 1})); });
        w_.barrier();
        for (int k = 0; k < buckets_each(); ++k) store(w_, 1, in_table(bucket(k), tile_), counts_[bucket(k)]);
    }

    void write_move() {
        const Expr places = declare_each("places", int32);
        const Expr band_start = w_.let("band_start", w_.local() / band * buckets);
        w_.comment("Each key learns how many before it in its band share its bucket.");
        const BandCounter counter(w_, counts_, band_start);
        for_each_key([&](const Expr& k) { w_.set(places[k], counter.count_in(own_bucket(k))); });
        w_.barrier();
        const Expr shifts = find_starts();

        w_.comment("The tile is sorted in shared memory, so that neighbouring invocations write neighbours.");
        for_each_key([&](const Expr& k) {
            w_.set(places[k], places[k] + counts_[band_start + own_bucket(k)]);
            w_.set(sorted_[places[k]], own_[k]);
        });
        w_.barrier();
        const Expr targets = declare_each("targets", int32);
        for_each_slot([&](const Expr& k, const Expr& slot) {
            const Expr key = w_.let("key", reinterpretation(w_, type_, sorted_[slot]));
            w_.set(targets[k], row_start_ + slot + shifts[bucket_of(key)]);
            store(w_, w_.kernel.input_count, targets[k], key);
        });
        if (std::ssize(w_.kernel.buffers) > w_.kernel.input_count + 1) move_order(places, targets);
    }

private:
    int buckets_each() const { return buckets / w_.invocations; }
    Expr bucket(int k) const { return w_.local() * buckets_each() + k; }
    Expr in_table(const Expr& bucket, const Expr& tile) const {
        return (row_ * buckets + bucket) * tiles_ + tile;
    }

    /// A band's keys are consecutive, and it takes them one row of `band` after another.
    Expr slot_of(const Expr& k) const {
        return w_.local() / band * (band * share_) + k * band + w_.local() % band;
    }
    Expr declare_each(std::string name, DType type) {
        return w_.declare({.name = std::move(name), .type = type, .extents = {share_}});
    }
    void for_each_key(const std::function<void(const Expr&)>& visit) { w_.loop("k", share_, visit); }
    void for_each_slot(const std::function<void(const Expr& k, const Expr& slot)>& visit) {
        for_each_key([&](const Expr& k) {
            const Expr slot = w_.let("slot", k * w_.invocations + w_.local());
            w_.when(slot < size_, [&] { visit(k, slot); });
        });
    }
    void clear(const Expr& table) {
        w_.loop("k", bands_ * buckets_each(),
                [&](const Expr& k) { w_.set(table[k * w_.invocations + w_.local()], 0); });
    }

    Expr load_own(std::string name, int buffer, DType type) {
        Expr values = declare_each(std::move(name), type);
        for_each_key([&](const Expr& k) {
            const Expr value = load(w_, buffer, row_start_ + first_ + min(slot_of(k), size_ - 1));
            w_.set(values[k], reinterpretation(w_, type, value));
        });
        return values;
    }

    Expr bucket_of(const Expr& key) {
        return w_.call("bucket_of", {{"key", key}}, [&](const Exprs& x) {
            const Expr shift = w_.integer(
                "shift", [](const ir::Launch& launch) { return 8 * launch.of<ir::Radix>().digit; });
            const Expr rank = w_.let("rank", sort_rank(w_, type_, x[0]));
            const Expr word = word_ == uint32 ? rank : choose(shift < 32, word_of(rank, 0), word_of(rank, 1));
            return as(int32, word >> (shift & 31)) & (buckets - 1);
        });
    }
    Expr own_bucket(const Expr& k) {
        return w_.let("bucket", choose(slot_of(k) < size_, bucket_of(reinterpretation(w_, type_, own_[k])),
                                       buckets - 1));
    }

    /// Turns each band's counts into places in the sorted tile. Gives what takes those to places in the row.
    Expr find_starts() {
        w_.comment("An invocation takes a bucket, and finds where it starts in the tile and in the row.");
        Exprs in_tile;
        Exprs in_row;
        Exprs up_to_here;
        for (int k = 0; k < buckets_each(); ++k) {
            in_row.push_back(w_.let("in_row", load(w_, 0, in_table(bucket(k), tiles_ - 1))));
            up_to_here.push_back(w_.let("up_to_here", load(w_, 0, in_table(bucket(k), tile_))));
            in_tile.push_back(w_.variable("in_tile", 0));
            w_.loop("band", bands_, [&](const Expr& number) {
                w_.set(in_tile.back(), in_tile.back() + counts_[number * buckets + bucket(k)]);
            });
        }
        const auto start_of = [&](const std::string& name, const Exprs& sizes) {
            return w_.variable(
                name, team_scan(w_, ir::Op::add, 0, std::reduce(sizes.begin(), sizes.end(), Expr(0))).before);
        };
        const Expr place = start_of("place", in_tile);
        const Expr in_order = start_of("row_place", in_row);
        Expr shifts = w_.global({"shifts", int32, StorageClass::shared, {buckets}});
        for (int k = 0; k < buckets_each(); ++k) {
            w_.loop("band", bands_, [&](const Expr& number) {
                const Expr count = w_.let("count", counts_[number * buckets + bucket(k)]);
                w_.set(counts_[number * buckets + bucket(k)], place);
                w_.set(place, place + count);
            });
            w_.set(shifts[bucket(k)], in_order + up_to_here[k] - place);
            w_.set(in_order, in_order + in_row[k]);
        }
        w_.barrier();
        return shifts;
    }

    void move_order(const Expr& places, const Expr& targets) {
        w_.comment("The keys' order takes the same way.");
        const bool has_order = w_.kernel.input_count > keys_ + 1;
        const Expr order = has_order ? load_own("order", keys_ + 1, uint32) : Expr();
        const auto word_at = [&](const Expr& slot) {
            return word_ == uint32 ? sorted_[slot] : word_of(sorted_[slot], 0);
        };
        w_.barrier();
        for_each_key([&](const Expr& k) {
            w_.set(word_at(places[k]), has_order ? order[k] : as(uint32, first_ + slot_of(k)));
        });
        w_.barrier();
        for_each_slot([&](const Expr& k, const Expr& slot) {
            store(w_, w_.kernel.input_count + 1, targets[k], as(int32, word_at(slot)));
        });
    }

    Writer& w_;
    int keys_;  ///< Their buffer.
    DType type_;
    DType word_;  ///< That a key's bits are kept in.
    int share_;   ///< The keys of one invocation.
    int bands_;
    Expr counts_;
    Expr sorted_ = w_.global({"sorted", word_, StorageClass::shared, {share_ * w_.invocations}});
    Expr tiles_;
    Expr row_;
    Expr tile_;
    Expr row_start_;
    Expr first_;  ///< The tile's first column.
    Expr size_;   ///< The keys in this tile.
    Expr own_;
};

}  // namespace

void build(Writer& w, const ir::Radix& radix) {
    radix.moves ? RadixWriter(w, radix).write_move() : RadixWriter(w, radix).write_count();
}

}  // namespace vgpu::codegen::gpu
