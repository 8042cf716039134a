#include "codegen/gpu/parts/groups.hpp"
#include "codegen/gpu/parts/lanes.hpp"
#include "codegen/gpu/schedules/list.hpp"

namespace vgpu::codegen::gpu {
namespace {

class ScanWriter {
public:
    explicit ScanWriter(Writer& w)
        : w_(w),
          target_(w.kernel.body().stores.front()),
          type_(w.kernel.buffers[target_.buffer]),
          last_(w.kernel.rank - 1),
          rows_(w.count("row_count", 0, last_)),
          length_(w.extent(last_)),
          compute_(w, w.kernel.body(), "point") {}

    void write_serial() {
        w_.comment("Neighbouring invocations take neighbouring lines, each from end to end.");
        take_row(w_.group() * w_.invocations + w_.local());
        w_.when(has_row_, [&] {
            const Expr total = w_.variable("total", identity());
            w_.loop("j", length_, [&](const Expr& j) {
                const Point point = point_in_row(j);
                w_.set(total, join(total, value_at(point)));
                store_at(w_, target_, point, total);
            });
        });
    }

    void write_in_teams(int batch) {
        const int lanes = w_.kernel.lanes.count;
        w_.comment("A team of invocations takes a row, piece by piece.");
        const Team team(w_, false);
        take_row(w_.group() * team.count + team.number);
        const Expr carry = w_.variable("carry", identity());
        const Expr turns = w_.integer("turns", &ir::Launch::turns);
        if (lanes == 1)
            return w_.loop("turn", turns, [&](const Expr& turn) {
                store_in_order(team, turn * batch, scan_run(load_run(team, turn, batch), carry));
            });
        const auto place = [&](const Expr& turn) { return (turn * team.size + team.member) * lanes; };
        // A branch around a load would wait for it. What lies past the end reaches no element of the row.
        const auto fetch = [&](const Expr& turn) {
            return spread(value_at(point_in_row(w_.let("j", min(place(turn), length_ - lanes)))), lanes);
        };
        const Expr ahead = w_.variable("ahead", fetch(0));
        w_.loop("turn", turns, [&](const Expr& turn) {
            w_.comment("The next turn's elements arrive while this one's are scanned.");
            const Expr values = w_.variable("values", ahead);
            w_.set(ahead, fetch(turn + 1));
            scan_run({values}, carry);
            if_in_row(w_.let("j", place(turn)),
                      [&](const Point& point) { store_at(w_, target_, point, values); });
        });
    }

private:
    Exprs load_run(const Team& team, const Expr& turn, int length) {
        const Expr first = w_.let("first", (turn * team.size + team.member) * length);
        Exprs values;
        for (int k = 0; k < length; ++k) {
            values.push_back(w_.variable("value", identity()));
            if_in_row(first + k, [&](const Point& point) { w_.set(values.back(), value_at(point)); });
        }
        return values;
    }

    /// Replaces consecutive values with their running combination, and moves the carry past the team's.
    Exprs scan_run(Exprs values, const Expr& carry) {
        w_.comment("Each member scans its own elements, and puts all that came before in front of them.");
        Exprs elements;
        for (const Expr& value : values) {
            for (int lane = 0; lane < value->type.lanes; ++lane) elements.push_back(lane_of(value, lane));
        }
        for (std::size_t k = 1; k < elements.size(); ++k)
            w_.set(elements[k], join(elements[k - 1], elements[k]));
        const Running running = team_scan(w_, target_.combine, identity(), elements.back());
        const Expr before = w_.let("before", join(carry, running.before));
        w_.set(carry, join(carry, running.all));
        for (const Expr& value : values) w_.set(value, join(before, value));
        return values;
    }

    Expr identity() const { return neutral_of(target_.combine, type_); }

    Expr join(const Expr& earlier, const Expr& later) {
        return combine(w_, target_.combine, type_, earlier, later);
    }
    Point point_in_row(const Expr& j) { return point_at(w_, row_ * length_ + j, outer_, j); }
    Expr value_at(const Point& point) { return compute_(load_leaves(w_, w_.kernel.body(), point, {}))[0]; }

    void take_row(const Expr& row) {
        has_row_ = w_.let("has_row", row < rows_);
        row_ = w_.let("row", min(row, rows_ - 1));
        outer_ = locate(w_, {}, row_, last_);
    }

    void if_in_row(const Expr& j, const std::function<void(const Point&)>& visit) {
        w_.when(has_row_ && j < length_, [&] { visit(point_in_row(j)); });
    }

    void store_in_order(const Team& team, const Expr& first_piece, const Exprs& values) {
        const auto batch = static_cast<int>(values.size());
        if (batch == 1)
            return if_in_row(w_.let("j", first_piece * team.size + team.member),
                             [&](const Point& point) { store_at(w_, target_, point, values[0]); });
        const Expr finished = w_.global({"finished", type_, StorageClass::shared, {w_.invocations * batch}});
        w_.comment("The results change hands, so that neighbouring invocations store neighbouring ones.");
        w_.barrier();
        for (int part = 0; part < batch; ++part) w_.set(finished[w_.local() * batch + part], values[part]);
        w_.barrier();
        w_.loop("part", batch, [&](const Expr& part) {
            const Expr value = finished[(w_.local() - team.member) * batch + part * team.size + team.member];
            if_in_row(w_.let("j", (first_piece + part) * team.size + team.member),
                      [&](const Point& point) { store_at(w_, target_, point, value); });
        });
    }

    Writer& w_;
    const ir::Store& target_;
    DType type_;
    int last_;
    Expr rows_;
    Expr length_;
    BodyFunction compute_;
    Expr has_row_;
    Expr row_;
    Exprs outer_;
};

}  // namespace

void build(Writer& w, const ir::Scan& scan) {
    scan.across ? ScanWriter(w).write_serial() : ScanWriter(w).write_in_teams(scan.batch);
}

}  // namespace vgpu::codegen::gpu
