#include "codegen/glsl/buffers.hpp"
#include "codegen/glsl/kinds.hpp"
#include "codegen/glsl/lanes.hpp"
#include "codegen/glsl/library.hpp"
#include "codegen/glsl/scalars.hpp"
#include "codegen/text/expression.hpp"
#include "ir/kernel/geometry.hpp"

namespace vgpu::codegen::glsl {
namespace {

void compute_and_scatter(Source& source, Lanes& lanes) {
    const ir::Store& target = source.kernel.stores.front();
    const DType type = source.kernel.buffers[target.buffer];
    const DType position_type = source.kernel.body[target.position].type;
    lanes.declare(type, "value");
    lanes.declare(position_type, "position");
    lanes.compute({"value", "position"});
    Code& main = source.main;
    main.line("int at = {};",
              is_pair(position_type) ? library(source, "wide_position") + "(position)" : "position");
    main.line("if (at < 0 || at > {}) continue;", last_address(source, target.buffer));
    if (target.combine != ir::Op::add) return main.line("{}", store(source, target.buffer, "at", "value"));
    if (type == int32 || type == uint32)
        return main.line("{}", add_atomically(source, target.buffer, "at", "value"));
    // The planner has made the positions distinct.
    main.line("value = {}({}, value);", define_combiner(source, ir::Op::add, type),
              load(source, target.buffer, "at"));
    main.line("{}", store(source, target.buffer, "at", "value"));
}

/// Runs the body for the row of lane 0, and again if a later lane starts another row.
void compute_row_by_row(Source& source, Lanes& lanes, const Names& results) {
    const ir::Kernel& kernel = source.kernel;
    Code& main = source.main;
    main.open("for (int lane = 0; lane < 4;)");
    lanes.locate("i + lane", 0);
    main.line("i{} -= lane;", kernel.rank - 1);
    lanes.load_leaves();
    Names parts;
    for (const ir::Store& target : kernel.stores)
        lanes.declare(kernel.buffers[target.buffer], parts.emplace_back(fmt::format("part{}", parts.size())));
    lanes.compute(parts);
    for (std::size_t k = 0; k < results.size(); ++k) {
        for (int lane = 0; lane < kernel.lanes; ++lane)
            main.line("if (lane <= {0}) {1}[{0}] = {2}[{0}];", lane, results[k], parts[k]);
    }
    main.line("lane = {} - i{};", source.extent(kernel.rank - 1), kernel.rank - 1);
    main.close();
}

void compute_and_store(Source& source, Lanes& lanes) {
    const ir::Kernel& kernel = source.kernel;
    Names results;
    for (const ir::Store& target : kernel.stores) {
        results.push_back(target.feeds >= 0 ? leaf_name(kernel, kernel.body[target.feeds])
                                            : buffer_name(kernel, target.buffer));
        if (target.feeds < 0) lanes.declare(kernel.buffers[target.buffer], results.back());
    }
    if (kernel.kind == ir::KernelKind::repeat) open_step_loop(source);
    kernel.row_by_row ? compute_row_by_row(source, lanes, results) : lanes.compute(results);
    if (kernel.kind == ir::KernelKind::repeat) source.main.close();
    for (std::size_t k = 0; k < results.size(); ++k)
        source.main.line("{}", lanes.store(kernel.stores[k], results[k]));
}

/// Opens a loop whose turns have the position `i`. A group takes one contiguous run.
void open_run(Source& source) {
    Code& main = source.main;
    const int lanes = source.kernel.lanes;
    main.open("for (int turn = 0; turn < {}; ++turn)", source.integer("run", &ir::Launch::run));
    const std::string first =
        fmt::format("(group * run + turn) * {} + local", ir::group_size(source.target.limits));
    main.line("int i = {};", lanes == 1 ? first : fmt::format("({}) * {}", first, lanes));
    main.line("if (i >= {}) break;", source.count("count", 0, source.kernel.rank));
}

/// Opens a block for the position `i`. A group takes a tile, so that it uses all that it fetches of a
/// transposed array.
void open_tile(Source& source) {
    using ir::MapTile;
    const ir::Kernel& kernel = source.kernel;
    const MapTile tile(kernel, source.target.limits);
    const std::string rows = source.extent(kernel.tiled_axis);
    const std::string columns = source.extent(kernel.rank - 1);
    const std::string between = source.count("between", kernel.tiled_axis + 1, kernel.rank - 1);
    Code& main = source.main;
    main.line("int across = ({} + {}) / {};", columns,
              MapTile::columns - 1 + (kernel.ragged ? kernel.lanes - 1 : 0), MapTile::columns);
    main.line("int down = ({} + {}) / {};", rows, tile.rows - 1, tile.rows);
    main.line("int row = group / across % down * {} + local / {};", tile.rows, tile.invocations_across);
    main.line("int matrix = group / across / down;");
    main.line("int row_start = ((matrix / {0} * {1} + row) * {0} + matrix % {0}) * {2};", between, rows,
              columns);
    main.line("int row_end = row_start + {};", columns);
    if (kernel.ragged) {
        main.line("// A vector belongs to the row in which it ends.");
        main.line("row_start &= ~3;");
        main.line("if (row_end < {}) row_end &= ~3;", source.count("count", 0, kernel.rank));
    }
    main.line("int column = group % across * {} + local % {} * {};", MapTile::columns,
              tile.invocations_across, kernel.lanes);
    main.line("int i = row_start + column;");
    main.open("if (row < {} && i < row_end)", rows);
}

}  // namespace

void print_map(Source& source) {
    const ir::Kernel& kernel = source.kernel;
    Code& main = source.main;
    Lanes lanes(source);
    lanes.load_fixed_leaves();
    (kernel.tiled_axis < 0 ? open_run : open_tile)(source);
    if (!kernel.row_by_row) {
        lanes.locate("i", 0);
        lanes.load_leaves();
    }
    (kernel.kind == ir::KernelKind::scatter ? compute_and_scatter : compute_and_store)(source, lanes);
    main.close();
}

}  // namespace vgpu::codegen::glsl
