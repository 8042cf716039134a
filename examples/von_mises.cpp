// The von Mises stress of a plate in plane stress, and its peak. However many named steps a formula has, it
// becomes one kernel with no temporary arrays: --dump-glsl shows it.

#include <cmath>

#include "support/program.hpp"

using vg::Array;

struct Settings {
    int size = 1024;
    double far_stress = 100;
    std::string sxx, syy, sxy, table, save;
};

struct Stress {
    Array xx, yy, xy;
};

Array von_mises(const Stress& s) {
    const Array normal = s.xx * s.xx + s.yy * s.yy - s.xx * s.yy;
    const Array shear = 3 * s.xy * s.xy;
    return vg::sqrt(normal + shear);
}

/// Kirsch's solution for a wide plate that is pulled along x, around a hole of radius 1. The hole is NaN.
Stress plate_with_hole(int size, double far_stress) {
    const int radius = size / 8;  // In grid points, so that some lie on the rim.
    const Array steps = vg::arange(size, vg::float32) - size / 2;
    const auto [x, y] = vg::meshgrid(steps / radius, steps / radius);
    const Array r2 = x * x + y * y, angle = vg::atan2(y, x);
    const Array near = vg::where(r2 > 0.99999, 1 / r2, NAN), nearer = 1.5 * near * near;
    const Array cos2 = vg::cos(2 * angle), cos4 = vg::cos(4 * angle);
    const Array sin2 = vg::sin(2 * angle), sin4 = vg::sin(4 * angle);
    return {.xx = far_stress * (1 - near * (1.5 * cos2 + cos4) + nearer * cos4),
            .yy = far_stress * (-near * (0.5 * cos2 - cos4) - nearer * cos4),
            .xy = far_stress * (-near * (0.5 * sin2 + sin4) + nearer * sin4)};
}

Stress load_table(const Settings& settings) {
    const vg::NamedArrays table = vg::load_csv(settings.table);
    const auto column = [&](const std::string& given, const char* usual) {
        return table[given.empty() ? usual : given];
    };
    return {column(settings.sxx, "sxx"), column(settings.syy, "syy"), column(settings.sxy, "sxy")};
}

Stress load_stress(const Settings& settings) {
    if (!settings.table.empty()) return load_table(settings);
    if (settings.sxx.empty() || settings.syy.empty() || settings.sxy.empty()) {
        example::refuse("give all three of --sxx, --syy and --sxy");
    }
    Stress s{example::load_field(settings.sxx), example::load_field(settings.syy),
             example::load_field(settings.sxy)};
    if (s.xx.shape() != s.yy.shape() || s.xx.shape() != s.xy.shape()) {
        example::refuse("the fields must have one shape, but sxx is {}, syy is {} and sxy is {}",
                        to_string(s.xx.shape()), to_string(s.yy.shape()), to_string(s.xy.shape()));
    }
    if (s.xx.ndim() > 2) {
        example::refuse("the fields must be lists or grids, not {}", to_string(s.xx.shape()));
    }
    return s;
}

void solve(example::Program& program, const Settings& settings) {
    const bool analytic = (settings.sxx + settings.syy + settings.sxy + settings.table).empty();
    const Stress stress =
        analytic ? plate_with_hole(settings.size, settings.far_stress) : load_stress(settings);
    vg::eval(vg::named(stress.xx, "sxx"), vg::named(stress.yy, "syy"), vg::named(stress.xy, "sxy"));

    const Array field = vg::named(von_mises(stress), "stress");  // Nothing is computed yet.
    program.dump_glsl(field);

    const auto peak = vg::nanmax(field).item<double>();
    if (std::isnan(peak)) example::refuse("every point has a NaN");
    const auto place = vg::argmax(vg::fmax(field, -1)).item<std::int64_t>();
    const std::int64_t columns = field.ndim() == 2 ? field.shape()[1] : 0;
    const vg::Shape index = columns > 0 ? vg::Shape{place / columns, place % columns} : vg::Shape{place};
    fmt::print("peak stress: {:.6g} at index {}\n", peak, to_string(index));
    if (analytic) program.check_near("peak / far stress", peak / settings.far_stress, 3, 1e-3);

    if (!settings.save.empty()) vg::save(settings.save, field);
    if (field.ndim() == 2) {
        program.save_picture(field, {.colormap = vg::Colormap::inferno, .low = 0});
    } else {
        fmt::print("no picture: the fields are not grids\n");
    }
}

int main(int argc, char** argv) {
    Settings settings;
    example::Program program("von_mises", "Finds the von Mises stress around a hole, or in your own fields.");
    program.option("--size", settings.size, "Grid points along each side of the plate with a hole", 8);
    program.option("--far-stress", settings.far_stress, "The pull on that plate");
    program.option("--sxx", settings.sxx,
                   "Your normal stress along x (.npy); NaN where there is no material");
    program.option("--syy", settings.syy, "Your normal stress along y (.npy)");
    program.option("--sxy", settings.sxy, "Your shear stress (.npy)");
    program.option("--table", settings.table,
                   "Your CSV file; the three options above may then name its columns");
    program.option("--save", settings.save, "A .npy file for the von Mises stress");
    return program.run(argc, argv, [&] { solve(program, settings); });
}
