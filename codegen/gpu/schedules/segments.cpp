#include "codegen/gpu/parts/buffers.hpp"
#include "codegen/gpu/parts/groups.hpp"
#include "codegen/gpu/parts/runs.hpp"
#include "codegen/gpu/schedules/list.hpp"

namespace vgpu::codegen::gpu {
namespace {

class SegmentWriter {
public:
    explicit SegmentWriter(Writer& w)
        : w_(w), layout_(w.kernel.input_count - 1), sums_(w.kernel.input_count) {}

    void write_tiles() {
        w_.comment("A group takes a tile of the list of the segments' headings and terms.");
        const Expr tile = w_.group();
        const Expr first_segment = w_.let("first_segment", headings_before(tile));
        const Expr end_segment = w_.let("end_segment", headings_before(tile + 1));
        const Expr first = w_.let("first", tile * tile_ - first_segment);
        const Expr end = w_.let("end", (tile + 1) * tile_ - end_segment);
        compute_terms(first, max(min(end, w_.extent(0)) - 1, 0));

        w_.comment("An invocation sums a segment. The one before the first is the lead.");
        w_.loop("turn", share_ + 1, [&](const Expr& turn) {
            const Expr segment = w_.let("segment", first_segment - 1 + turn * w_.invocations + w_.local());
            w_.leave_if(segment >= end_segment);
            const Expr sum = sum_between(max(start_of(max(segment, 0)), first) - first,
                                         min(start_of(segment + 1), end) - first);
            store(w_, sums_, choose(segment < first_segment, segments_ + tile, segment), sum);
        });
    }

    void write_leads() {
        w_.comment("A team takes a tile's last segment, and the leads of the later tiles that it reaches.");
        const Team team(w_, false);
        const Expr tile = w_.let("tile", w_.group() * team.count + team.number);
        const Expr segment = w_.variable("segment", 0);
        const Expr last_tile = w_.variable("last_tile", -1);
        w_.when(segments_ + tile <= last_address(w_, sums_), [&] {
            w_.set(segment, headings_before(tile + 1) - 1);
            w_.when(segment >= headings_before(tile),
                    [&] { w_.set(last_tile, (start_of(segment + 1) + segment) / tile_); });
        });
        const Expr sum = w_.variable("sum", nothing());
        const Expr later = w_.variable("later", tile + 1 + team.member);
        w_.repeat_while(later <= last_tile, 1, [&] {
            w_.set(sum, sum + load(w_, sums_, segments_ + later));
            w_.set(later, later + team.size);
        });
        w_.set(sum, team_total(w_, ir::Op::add, type_, sum, false));
        w_.when(team.member == 0 && last_tile > tile,
                [&] { store(w_, sums_, segment, w_.let("whole", load(w_, sums_, segment) + sum)); });
    }

private:
    static constexpr int runs_per_block = 16;

    Expr start_of(const Expr& segment) const { return load(w_, layout_, segment); }
    Expr headings_before(const Expr& tile) const { return load(w_, layout_, segments_ + 1 + tile); }
    Expr nothing() const { return neutral_of(ir::Op::add, type_); }

    void compute_terms(const Expr& first, const Expr& last) {
        const Leaves fixed = load_fixed_leaves(w_, w_.kernel.body(), {});
        const Expr own = w_.declare({.name = "own", .type = type_, .extents = {share_}});
        const Expr last_term = w_.let("last_term", last);
        w_.loop("k", share_, [&](const Expr& k) {
            const Expr i = w_.let("i", min(first + k * w_.invocations + w_.local(), last_term));
            w_.set(own[k], compute(w_, point_at(w_, i, {}, i), fixed)[0]);
        });
        w_.loop("k", share_, [&](const Expr& k) { w_.set(terms_[k * w_.invocations + w_.local()], own[k]); });
        w_.barrier();
        w_.comment("Long segments take whole runs of terms at once, and whole blocks of runs.");
        const Expr run = w_.variable("run", terms_[w_.local() * share_]);
        for (int k = 1; k < share_; ++k) w_.set(run, run + terms_[w_.local() * share_ + k]);
        w_.set(runs_[w_.local()], run);
        w_.barrier();
        w_.when(w_.local() < w_.invocations / runs_per_block, [&] {
            const Expr block = w_.variable("block", runs_[w_.local() * runs_per_block]);
            for (int k = 1; k < runs_per_block; ++k)
                w_.set(block, block + runs_[w_.local() * runs_per_block + k]);
            w_.set(blocks_[w_.local()], block);
        });
        w_.barrier();
    }

    Expr sum_between(const Expr& first, const Expr& last) {
        const Expr k = w_.variable("k", first);
        const Expr end = w_.let("stop", last);
        Expr sum = w_.variable("sum", nothing());
        const auto add_while = [&](const Expr& condition, const Expr& sums, int length) {
            w_.repeat_while(condition, 1, [&] {
                w_.set(sum, sum + sums[k / length]);
                w_.set(k, k + length);
            });
        };
        const int block = share_ * runs_per_block;
        w_.when(end - k > 2 * share_, [&] {
            add_while(k % share_ != 0, terms_, 1);
            add_while(k % block != 0 && k + share_ <= end, runs_, share_);
            add_while(k + block <= end, blocks_, block);
            add_while(k + share_ <= end, runs_, share_);
        });
        add_while(k < end, terms_, 1);
        return sum;
    }

    Writer& w_;
    int layout_;
    int sums_;
    DType type_ = w_.kernel.buffers.back();
    int tile_ = ir::Segments::tile;
    int share_ = tile_ / w_.invocations;
    Expr segments_ =
        w_.integer("segments", [](const ir::Launch& launch) { return launch.of<ir::Segments>().segments; });
    Expr terms_ = w_.global({"terms", type_, StorageClass::shared, {tile_}});
    Expr runs_ = w_.global({"runs", type_, StorageClass::shared, {w_.invocations}});
    Expr blocks_ = w_.global({"blocks", type_, StorageClass::shared, {w_.invocations / runs_per_block}});
};

}  // namespace

void build(Writer& w, const ir::Segments& /*schedule*/) {
    w.kernel.bodies.empty() ? SegmentWriter(w).write_leads() : SegmentWriter(w).write_tiles();
}

}  // namespace vgpu::codegen::gpu
