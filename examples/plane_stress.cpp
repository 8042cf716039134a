// Pulls a plate with a hole, by linear finite elements on triangles, and shows the von Mises stress.
// A quarter of the plate stands for the whole. The hole's radius, the load and Young's modulus are 1.

#include <cmath>
#include <numbers>

#include "support/program.hpp"

using vg::Array, vg::newaxis, vg::slice;

constexpr double half_width = 20;
constexpr double poisson_ratio = 0.3;
constexpr double right_angle = std::numbers::pi / 2;

/// Rings of nodes grow from the hole to the plate's edge, so that the triangles are smallest where it
/// matters.
struct Mesh {
    explicit Mesh(int sectors)
        : around(sectors),
          rings(2 * sectors),
          nodes(reshape(vg::arange((rings + 1) * (around + 1)), {rings + 1, -1})) {
        const Array angle = vg::linspace(0, right_angle, around + 1);
        const Array radius = pow(distance_to_edge(angle), vg::linspace(0, 1, rings + 1)(slice(), newaxis));
        points = reshape(vg::stack({radius * cos(angle), radius * sin(angle)}, -1), {-1, 2});
        const auto low = slice(-1), high = slice(1, {});
        const Array a = nodes(low, low), b = nodes(high, low), c = nodes(high, high), d = nodes(low, high);
        corners = reshape(vg::stack({a, b, c, a, c, d}, -1), {-1, 3});
        vg::eval(points, corners);
    }

    static Array distance_to_edge(const Array& angle) { return half_width / maximum(cos(angle), sin(angle)); }

    /// The place of points in the mesh, in rings and in sectors.
    std::pair<Array, Array> place_of(const Array& x, const Array& y) const {
        const Array angle = atan2(y, x);
        return {log(hypot(x, y)) / log(distance_to_edge(angle)) * rings, angle / right_angle * around};
    }

    int around, rings;
    Array nodes;    ///< By ring and angle.
    Array points;   ///< (nodes, 2)
    Array corners;  ///< (triangles, 3)
};

/// For each triangle, the matrix from its corners' displacements to its strains, and its area.
std::pair<Array, Array> strain_matrices(const Mesh& mesh) {
    const Array p = mesh.points(mesh.corners);
    const Array sides = roll(p, -1, 1) - roll(p, 1, 1);
    const Array dx = sides(vg::ellipsis, 1), dy = -sides(vg::ellipsis, 0), zero = zeros_like(dx);
    const Array twice_area = sum(p(vg::ellipsis, 0) * dx, 1);
    const auto row = [](const Array& of_u, const Array& of_v) {
        return reshape(vg::stack({of_u, of_v}, -1), {-1, 6});
    };
    return {vg::stack({row(dx, zero), row(zero, dy), row(dy, dx)}, 1) / twice_area(slice(), newaxis, newaxis),
            twice_area / 2};
}

/// The pull along x on the plate's right edge, shared among its nodes.
Array loads_on(const Mesh& mesh) {
    const Array edge = mesh.nodes(-1, slice(mesh.around / 2 + 1));
    const Array halves = diff(mesh.points(edge, 1)) / 2;
    return scatter_add(vg::zeros({mesh.points.size()}), 2 * vg::stack({edge(slice(-1)), edge(slice(1, {}))}),
                       halves);
}

/// The stresses xx, yy and xy in each triangle.
Array solve_for_stresses(example::Program& program, const Mesh& mesh) {
    constexpr double nu = poisson_ratio;
    const Array hooke =
        vg::array({{1.0, nu, 0.0}, {nu, 1.0, 0.0}, {0.0, 0.0, (1 - nu) / 2}}, vg::float32) / (1 - nu * nu);
    const auto [strain, area] = strain_matrices(mesh);
    const Array unknowns = reshape(2 * mesh.corners(vg::ellipsis, newaxis) + vg::arange(2), {-1, 6});
    const Array rows = unknowns(vg::ellipsis, newaxis), columns = unknowns(slice(), newaxis);

    // No node leaves a line of symmetry.
    const std::int64_t n = mesh.points.size();
    Array is_free = vg::ones({n}, vg::bool_);
    is_free(2 * mesh.nodes(slice(), 0) + 1) = false;
    is_free(2 * mesh.nodes(slice(), -1)) = false;
    const Array entries = vg::einsum("t,tki,kl,tlj->tij", area, strain, hooke, strain);
    const auto stiffness = vg::sparse::from_coo(
        rows, columns, where(is_free(rows) & is_free(columns), entries, rows == columns), {n, n});

    const Array loads = loads_on(mesh);
    vg::eval(loads, matmul(stiffness, loads));
    program.dump_glsl(matmul(stiffness, loads));
    const auto [displacements, info] = vg::sparse::cg(stiffness, loads, {.rtol = 1e-6});
    if (info != 0) example::refuse("no convergence in {} iterations", info.item<int>());
    return vg::einsum("kl,tlj,tj->kt", hooke, strain, displacements(unknowns));
}

void analyse(example::Program& program, int sectors) {
    const Mesh mesh(sectors + sectors % 2);
    const Array stress = solve_for_stresses(program, mesh);
    const Array xx = stress(0), yy = stress(1), xy = stress(2);
    const Array von_mises = sqrt(xx * xx - xx * yy + yy * yy + 3 * xy * xy);

    // A triangle's stress is that of its middle, a little off the rim.
    program.check_near("peak stress, which Kirsch found to be 3", max(von_mises).item<double>(), 3,
                       0.03 + 2.0 / mesh.around);
    program.check_near("stress far from the hole", von_mises(-1).item<double>(), 1, 0.02);

    const Array x = abs(vg::linspace(-5, 5, 512));
    const auto [ring, sector] = mesh.place_of(x, x(slice(), newaxis));
    const Array cell =
        maximum(ring, 0).astype(vg::int32) * mesh.around + minimum(sector.astype(vg::int32), mesh.around - 1);
    program.save_picture(where(ring < 0, NAN, von_mises(2 * cell + (sector % 1 > ring % 1))),
                         {.colormap = vg::Colormap::inferno});
}

int main(int argc, char** argv) {
    int sectors = 96;
    example::Program program("plane_stress", "Finds the stress around a hole by finite elements.");
    program.option("--size", sectors, "Elements along a quarter of the hole's rim", 8);
    return program.run(argc, argv, [&] { analyse(program, sectors); });
}
