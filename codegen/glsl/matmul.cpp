#include "codegen/glsl/accesses.hpp"
#include "codegen/glsl/buffers.hpp"
#include "codegen/glsl/kinds.hpp"
#include "ir/geometry.hpp"

namespace vgpu::codegen::glsl {
namespace {

using ir::MatmulTile;

/// One factor's part of a tile, which passes through shared memory as vectors along the result's axis.
struct Panel {
    int access;
    std::string name;
    std::string first;  ///< The tile's first row or column.
    int vectors;        ///< For each step along the inner axis.

    int pitch() const { return vectors + 1; }  // Spreads a column over the memory's banks.
};

void fill(Source& source, const Panel& panel, int group_size) {
    const ir::Kernel& kernel = source.kernel;
    const DType type = kernel.buffers.back();
    const int axis = kernel.rank - 3 + panel.access;
    const int inner = kernel.rank - 1;
    const Names coordinates = coordinate_names(kernel.rank);
    const std::string element = source.function(panel.name + "_element", [&](Code& code) {
        code.open("{} {}_element(int {})", type_name(type), panel.name, fmt::join(coordinates, ", int "));
        code.line("if (i{} >= {} || i{} >= {}) return {};", axis, source.extent(axis), inner,
                  source.extent(inner), literal(type, 0));
        code.line("return {};", value_at(source, panel.access, type, {.coordinates = coordinates}));
        code.close();
    });

    // Neighbouring invocations read along the axis that is contiguous in memory.
    const bool along_inner = kernel.accesses[panel.access].walk == ir::Walk::row;
    Code& main = source.main;
    main.open("for (int e = local; e < {}; e += {})", panel.vectors * MatmulTile::depth, group_size);
    main.line("int k = e {} {};", along_inner ? '%' : '/', along_inner ? MatmulTile::depth : panel.vectors);
    main.line("int v = e {} {};", along_inner ? '/' : '%', along_inner ? MatmulTile::depth : panel.vectors);
    main.line("{}[k * {} + v] = {}(", panel.name, panel.pitch(), vector_name(type));
    for (int lane = 0; lane < MatmulTile::block; ++lane) {
        Names at = coordinates;
        at[kernel.rank - 3] = at[kernel.rank - 2] = "0";
        at[axis] = fmt::format("{} + 4 * v + {}", panel.first, lane);
        at[inner] = "first_k + k";
        main.line("    {}({}){}", element, list(at), lane + 1 < MatmulTile::block ? "," : ");");
    }
    main.close();
}

}  // namespace

void print_matmul(Source& source) {
    const ir::Kernel& kernel = source.kernel;
    const DType type = kernel.buffers.back();
    const std::string vector = vector_name(type);
    const int group_size = ir::group_size(source.target.limits);
    const MatmulTile tile(source.target.limits);
    const int batch_rank = kernel.rank - 3;
    const std::string rows = source.extent(batch_rank);
    const std::string columns = source.extent(batch_rank + 1);
    const Panel left{0, "left", "first_row", tile.rows / MatmulTile::block};
    const Panel right{1, "right", "first_column", MatmulTile::columns / MatmulTile::block};

    Code& main = source.main;
    main.line("int across = ({} + {}) / {};", columns, MatmulTile::columns - 1, MatmulTile::columns);
    main.line("int down = ({} + {}) / {};", rows, tile.rows - 1, tile.rows);
    main.line("int first_column = group % across * {};", MatmulTile::columns);
    main.line("int first_row = group / across % down * {};", tile.rows);
    main.line("int matrix = group / across / down;");
    main.line("int chunk = matrix / {};", source.count("batch_count", 0, batch_rank));
    declare_coordinates(source, "int", "matrix % batch_count", 0, batch_rank);
    main.line("int y = local / {0}, x = local % {0};", right.vectors);
    for (int row = 0; row < MatmulTile::block; ++row) main.line("{0} sum{1} = {0}(0.0);", vector, row);

    main.open("for (int turn = 0; turn < {}; ++turn)", source.integer("run", &ir::Launch::run));
    main.line("int first_k = (chunk * run + turn) * {};", MatmulTile::depth);
    for (const Panel& panel : {left, right}) {
        source.shared(vector, panel.name, MatmulTile::depth * panel.pitch(),
                      MatmulTile::block * ir::bytes_of(type));
        fill(source, panel, group_size);
    }
    source.synchronize();
    main.open("for (int k = 0; k < {}; ++k)", MatmulTile::depth);
    main.line("{} p = left[k * {} + y], q = right[k * {} + x];", vector, left.pitch(), right.pitch());
    for (int row = 0; row < MatmulTile::block; ++row) main.line("sum{0} += p[{0}] * q;", row);
    main.close();
    source.synchronize();
    main.close();

    const int buffer = kernel.input_count;
    source.function("put", [&](Code& code) {
        code.open("void put(int matrix, int row, int column, {} sums)", vector);
        code.line("if (row >= {}) return;", rows);
        code.line("int at = (matrix * {} + row) * {} + column;", rows, columns);
        for (int lane = 0; lane < MatmulTile::block; ++lane) {
            code.line("if (column + {} < {}) {}", lane, columns,
                      store(source, buffer, fmt::format("at + {}", lane), fmt::format("sums[{}]", lane)));
        }
        code.close();
    });
    for (int row = 0; row < MatmulTile::block; ++row)
        main.line("put(matrix, first_row + 4 * y + {0}, first_column + 4 * x, sum{0});", row);
}

}  // namespace vgpu::codegen::glsl
