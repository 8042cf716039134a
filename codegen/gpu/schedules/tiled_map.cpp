#include "codegen/gpu/parts/buffers.hpp"
#include "codegen/gpu/parts/runs.hpp"
#include "codegen/gpu/schedules/list.hpp"

namespace vgpu::codegen::gpu {
namespace {

/// A transposed array on its way through a tile.
struct TurnedLoad {
    int statement;
    int lanes;  ///< The elements of a column that an invocation loads at once.
    Expr held;
    Expr tile;  ///< By column and row.
};

class TransposeWriter {
public:
    TransposeWriter(Writer& w, const ir::TiledMap& tiles)
        : w_(w),
          tiles_(tiles),
          between_(w.count("between", tiles.axis + 1, last_)),
          known_(load_fixed_leaves(w, body_, {})) {
        w.comment("A group takes some square tiles that lie side by side.");
        const Expr across = w.let("across", (columns_ - 1) / (turns_ * side_) + 1);
        const Expr down = w.let("down", ceil_div(rows_, side_));
        const Expr matrix = w.let("matrix", w.group() / across / down);
        top_ = w.let("top", w.group() / across % down * side_);
        left_ = w.variable("left", w.group() % across * turns_ * side_);
        corner_ = w.let("corner", (matrix / between_ * rows_ * between_ + matrix % between_) * columns_);
        outer_ = locate(w, {}, corner_, w.kernel.rank);
        for (const int k : tiles.turned) {
            const ir::Statement& leaf = body_.statements[k];
            const int lanes = w.kernel.accesses[leaf.access].by_columns ? 4 : 1;
            // The spare element spreads a row over the memory's banks.
            loads_.push_back(
                {k, lanes,
                 w.declare({.name = leaf_name(w, leaf) + "_held",
                            .type = {leaf.type, lanes},
                            .extents = {parts(lanes)}}),
                 w.global(
                     {leaf_name(w, leaf) + "_tile", leaf.type, StorageClass::shared, {side_, side_ + 1}})});
        }
    }

    void write() {
        const bool fetches_ahead = !w_.target.limits.family.is_short_of_registers();
        if (fetches_ahead) fetch(left_);
        w_.loop("turn", turns_, [&](const Expr& turn) {
            if (!fetches_ahead) fetch(left_);
            for (const TurnedLoad& load : loads_)
                for_each_part(load.lanes, [&](const Expr& part, const Expr& x, const Expr& y) {
                    for (int lane = 0; lane < load.lanes; ++lane)
                        w_.set(load.tile[x][y + lane], lane_of(load.held[part], lane));
                });
            w_.barrier();
            if (fetches_ahead) w_.when(turn + 1 < turns_, [&] { fetch(left_ + side_); });
            map_tile();
            w_.barrier();
            w_.set(left_, left_ + side_);
        });
    }

private:
    int parts(int lanes) const { return side_ * side_ / lanes / w_.invocations; }

    /// Goes through an invocation's parts of a tile. Its neighbours have the next ones along the same line.
    void for_each_part(
        int lanes, const std::function<void(const Expr& part, const Expr& line, const Expr& along)>& visit) {
        const int per_line = side_ / lanes;
        w_.loop("part", parts(lanes), [&](const Expr& part) {
            visit(part, w_.let("line", part * (w_.invocations / per_line) + w_.local() / per_line),
                  w_.let("along", w_.local() % per_line * lanes));
        });
    }

    Point point_of(const Expr& row, const Expr& column) {
        Point point{outer_};
        point.coordinates[tiles_.axis] = w_.let("row", row);
        point.coordinates[last_] = w_.let("column", column);
        point.position = w_.let(
            "i", corner_ + point.coordinates[tiles_.axis] * between_ * columns_ + point.coordinates[last_]);
        return point;
    }

    void fetch(const Expr& left) {
        w_.comment("A transposed array is loaded down its columns, which lie in order in memory.");
        for (const TurnedLoad& load : loads_) {
            const ir::Statement& leaf = body_.statements[load.statement];
            for_each_part(load.lanes, [&](const Expr& part, const Expr& x, const Expr& y) {
                const Point point = point_of(min(top_ + y, rows_ - load.lanes), min(left + x, columns_ - 1));
                w_.set(load.held[part], load.lanes == 1
                                            ? value_at(w_, leaf.access, leaf.type, point)
                                            : load_aligned(w_, w_.kernel.accesses[leaf.access].buffer,
                                                           address_at(w_, leaf.access, point)));
            });
        }
    }

    void map_tile() {
        const int lanes = w_.kernel.lanes.count;
        for_each_part(lanes, [&](const Expr& /*part*/, const Expr& y, const Expr& x) {
            w_.when(top_ + y < rows_ && left_ + x < columns_, [&] {
                for (const TurnedLoad& load : loads_)
                    known_[load.statement] =
                        w_.let(leaf_name(w_, body_.statements[load.statement]),
                               vector_of([&](int lane) { return load.tile[x + lane][y]; }, lanes));
                const Point point = point_of(top_ + y, left_ + x);
                store_results(w_, point, compute(w_, point, known_));
            });
        });
    }

    Writer& w_;
    const ir::TiledMap& tiles_;
    const ir::Body& body_ = w_.kernel.body();
    int side_ = tiles_.side;
    int last_ = w_.kernel.rank - 1;
    Expr rows_ = w_.extent(tiles_.axis);
    Expr columns_ = w_.extent(last_);
    Expr turns_ = w_.integer("turns", &ir::Launch::turns);
    Expr between_;  ///< The points of the axes between those two.
    Leaves known_;
    Expr top_;
    Expr left_;
    Expr corner_;  ///< The position of the matrix's first point.
    Exprs outer_;
    std::vector<TurnedLoad> loads_;
};

}  // namespace

void build(Writer& w, const ir::TiledMap& tiles) { TransposeWriter(w, tiles).write(); }

}  // namespace vgpu::codegen::gpu
