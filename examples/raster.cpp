// A GPU's drawing pipeline in arrays: matrices carry a tetrahedron to the screen, barycentric weights blend
// the colours of its corners, and a depth buffer keeps the nearest face.

#include <cmath>
#include <numbers>

#include "support/program.hpp"

using vg::Array, vg::slice, vg::newaxis;

/// Turns axis `from` toward axis `to`.
Array rotation(int from, int to, double degrees) {
    const double angle = degrees * std::numbers::pi / 180;
    Array matrix = vg::eye(4);
    matrix(from, from) = std::cos(angle);
    matrix(from, to) = -std::sin(angle);
    matrix(to, from) = std::sin(angle);
    matrix(to, to) = std::cos(angle);
    return matrix;
}

/// Where the four corners land: x, y and depth from -1 to 1, and then 1 / distance.
Array project(const Array& corners, int turn) {
    const Array model = rotation(2, 0, turn);
    Array camera = rotation(1, 2, 20);
    camera(2, 3) = -5;
    constexpr float zoom = 2.6f, near = 1, far = 10;
    const Array perspective =
        vg::array<float>({{zoom, 0, 0, 0},
                          {0, zoom, 0, 0},
                          {0, 0, (near + far) / (near - far), 2 * near * far / (near - far)},
                          {0, 0, -1, 0}});
    const Array clip = vg::matmul(corners, vg::transpose(vg::matmul(perspective, vg::matmul(camera, model))));
    const Array distance = clip(slice(), slice(3, 4));
    return vg::hstack({clip(slice(), slice(0, 3)) / distance, 1 / distance});
}

/// The area of the triangle from a to b to (x, y), which is negative if that goes clockwise.
Array signed_area(const Array& a, const Array& b, const Array& x, const Array& y) {
    return ((b(0) - a(0)) * (y - a(1)) - (b(1) - a(1)) * (x - a(0))) / 2;
}

void solve(example::Program& program, int size, int turn) {
    const Array corners = vg::array<float>({{1, 1, 1, 1}, {1, -1, -1, 1}, {-1, 1, -1, 1}, {-1, -1, 1, 1}});
    const Array colours =
        vg::array<float>({{1, 0.1f, 0.1f}, {0.1f, 1, 0.1f}, {0.1f, 0.2f, 1}, {1, 0.9f, 0.1f}});
    const int faces[4][3] = {
        {0, 1, 2}, {0, 3, 1}, {0, 2, 3}, {1, 3, 2}};  // Anticlockwise, seen from outside.
    const Array screen = project(corners, turn);
    vg::eval(screen);

    const Array line = (2 * vg::arange(size) + 1) / size - 1;
    const Array x = line(slice(), newaxis), y = -line(slice(), newaxis, newaxis);
    Array picture = vg::full({size, size, 3}, 0.08), depth = vg::ones({size, size, 1});
    Array shows_back = vg::zeros_like(depth, vg::bool_), front_area = vg::zeros({});
    for (const auto& [i, j, k] : faces) {
        const Array a = screen(i), b = screen(j), c = screen(k);
        const Array area = signed_area(a, b, c(0), c(1));
        const Array u = signed_area(b, c, x, y) / area, v = signed_area(c, a, x, y) / area, w = 1 - u - v;
        const Array z = u * a(2) + v * b(2) + w * c(2);
        const Array wins = (u >= 0) & (v >= 0) & (w >= 0) & (z < depth);

        // Weighted by 1 / distance, colours blend evenly on the face rather than on the screen.
        const Array blend = (u * a(3) * colours(i) + v * b(3) * colours(j) + w * c(3) * colours(k)) /
                            (u * a(3) + v * b(3) + w * c(3));
        const Array shade =
            0.45 + 0.55 * vg::minimum(vg::abs(area), 1);  // A face that is turned away is dim.
        picture = vg::where(wins, shade * blend, picture);
        depth = vg::where(wins, z, depth);
        shows_back = vg::where(wins, area < 0, shows_back);
        front_area += vg::relu(area);
    }
    program.dump_glsl(picture);

    program.check_at_least("area of the front faces", front_area.item<double>(), 0.5);
    // A convex body shows all of its front faces, and they hide the others.
    program.check_near("area drawn", 4 * vg::mean(depth < 1).item<double>(), front_area.item<double>(),
                       2.0 / size);
    program.check_at_most("area of back faces drawn", 4 * vg::mean(shows_back).item<double>(), 0.1 / size);
    program.save_picture(picture);
}

int main(int argc, char** argv) {
    int size = 512;
    int turn = 345;
    example::Program program("raster", "Rasterises a tetrahedron, with blended colours and a depth buffer.");
    program.option("--size", size, "Pixels along each side", 16);
    program.option("--turn", turn, "About the upright axis, in degrees", 0);
    return program.run(argc, argv, [&] { solve(program, size, turn); });
}
