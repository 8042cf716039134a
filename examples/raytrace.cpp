// Spheres on a chequered floor, with shadows and reflections. One array holds a ray for each pixel, and
// vg::where takes the place of branches.

#include <numbers>

#include "support/program.hpp"

using vg::Array;

/// Each component is an array with an element per pixel, or one that all pixels share.
struct Vec {
    Array x, y, z;
};

Vec vec(float x, float y, float z) { return {vg::full({}, x), vg::full({}, y), vg::full({}, z)}; }
Vec operator+(const Vec& a, const Vec& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
Vec operator-(const Vec& a, const Vec& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
Vec operator*(const vg::Operand& k, const Vec& a) { return {a.x * k, a.y * k, a.z * k}; }
Array dot(const Vec& a, const Vec& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
Vec unit(const Vec& a) { return 1 / vg::sqrt(dot(a, a)) * a; }
Vec choose(const Array& which, const Vec& a, const Vec& b) {
    return {vg::where(which, a.x, b.x), vg::where(which, a.y, b.y), vg::where(which, a.z, b.z)};
}

struct Sphere {
    Vec centre;
    double radius;
    Vec colour;
};

struct Ray {
    Vec origin, direction;
};

struct Hit {
    Array distance;
    Vec normal, colour;
};

constexpr double horizon = 100;
constexpr double focal_length = 1.2;  // In picture widths.

/// How far a ray goes before it meets a sphere, or `horizon`.
Array distance_to(const Sphere& sphere, const Ray& ray) {
    const Vec offset = sphere.centre - ray.origin;
    const Array along = dot(offset, ray.direction);
    const Array distance =
        along - vg::sqrt(along * along - dot(offset, offset) + sphere.radius * sphere.radius);
    return vg::where(distance > 0, distance, horizon);  // A miss gives NaN, which is not above 0.
}

/// The first thing on a ray's way: the floor at y = -1, or a sphere.
Hit trace(const std::vector<Sphere>& spheres, const Ray& ray) {
    const Array to_floor =
        vg::where(ray.direction.y < 0, vg::minimum((-1 - ray.origin.y) / ray.direction.y, horizon), horizon);
    const Vec spot = ray.origin + to_floor * ray.direction;
    const Array shade = 0.3 + 0.5 * ((vg::floor(spot.x) + vg::floor(spot.z)) % 2);
    Hit hit{to_floor, vec(0, 1, 0), {shade, shade, shade}};
    for (const Sphere& sphere : spheres) {
        const Array distance = distance_to(sphere, ray), nearer = distance < hit.distance;
        const Vec normal = 1 / sphere.radius * (ray.origin + distance * ray.direction - sphere.centre);
        hit = {vg::minimum(distance, hit.distance), choose(nearer, normal, hit.normal),
               choose(nearer, sphere.colour, hit.colour)};
    }
    return hit;
}

/// The light that comes back along a ray.
Vec look(const std::vector<Sphere>& spheres, const Ray& ray, int bounces) {
    const Hit hit = trace(spheres, ray);
    const Vec point = ray.origin + hit.distance * ray.direction + 1e-3 * hit.normal;
    const Vec sun = unit(vec(-2, 3, -2));
    const Vec mirrored = ray.direction - 2 * dot(ray.direction, hit.normal) * hit.normal;

    const Array lit = trace(spheres, {point, sun}).distance == horizon;
    const Array diffuse = 0.12 + lit * vg::relu(dot(hit.normal, sun));
    const Array glint = lit * vg::pow(vg::relu(dot(mirrored, sun)), 60);
    Vec light = diffuse * hit.colour + Vec{glint, glint, glint};
    if (bounces > 0) light = 0.8 * light + 0.2 * look(spheres, {point, mirrored}, bounces - 1);

    const Vec sky = vec(0.7f, 0.8f, 0.95f) - vg::relu(ray.direction.y) * vec(0.7f, 0.6f, 0.3f);
    const Array haze = vg::minimum(vg::square(hit.distance / 35), 1);
    return light + haze * (sky - light);
}

void solve(example::Program& program, int size, int bounces) {
    const std::vector<Sphere> spheres{{vec(0, 0, 6), 1, vec(0.9f, 0.1f, 0.08f)},
                                      {vec(-1.35f, -0.5f, 4.8f), 0.5, vec(0.1f, 0.3f, 0.9f)},
                                      {vec(1.15f, -0.6f, 4.4f), 0.4, vec(0.95f, 0.7f, 0.1f)}};
    const Array line = (vg::arange(size) + 0.5) / size - 0.5;
    const auto [x, y] = vg::meshgrid(line, -line);
    const Ray camera{vec(0, 0, 0), unit({x, y, vg::full({}, focal_length)})};

    const Vec light = look(spheres, camera, bounces);
    program.dump_glsl(light.x);
    vg::eval(light.x, light.y, light.z);

    // A sphere straight ahead, of radius 1 and 6 away, looks like a circle.
    const double circle = std::numbers::pi * focal_length * focal_length / (6 * 6 - 1);
    const auto covered = vg::mean(distance_to(spheres[0], camera) < horizon).item<double>();
    program.check_near("share of the picture that the red sphere covers", covered, circle, 0.2 / size);
    program.save_picture(vg::pow(vg::stack({light.x, light.y, light.z}, -1), 1 / 2.2));
}

int main(int argc, char** argv) {
    int size = 768;
    int bounces = 2;
    example::Program program("raytrace", "Traces lit spheres, with shadows and reflections.");
    program.option("--size", size, "Pixels along each side", 16);
    program.option("--bounces", bounces, "Reflections to follow", 0);
    return program.run(argc, argv, [&] { solve(program, size, bounces); });
}
