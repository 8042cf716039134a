#include <cmath>
#include <numbers>
#include <vgpu/vgpu.hpp>

#include "shell.hpp"

namespace vgpu::test {
namespace {

using doctest::Contains;

TEST_CASE_FIXTURE(Shell, "the options that all examples share") {
    const std::string help = run("heat --help");
    for (const char* option : {"--device", "--dump-glsl", "--output", "--size"})
        CHECK(help.c_str() == Contains(option));

    const std::string output = run("heat --size 20 --steps 9 --device gles --dump-glsl --output plate.png");
    CHECK(output.c_str() == Contains("device: gles"));
    CHECK(output.c_str() == Contains("#version 310 es"));
    CHECK(load_image(folder / "plate.png").shape() == Shape{20, 20, 3});
}

TEST_CASE_FIXTURE(Shell, "VGPU_DUMP gets a file for each shader") {
    default_device();  // This process reads its own settings first.
    setenv("VGPU_DUMP", "shaders/new", 1);
    run("heat --size 20 --steps 9 --device gl");
    unsetenv("VGPU_DUMP");
    REQUIRE_FALSE(std::filesystem::is_empty(folder / "shaders/new"));
    for (const auto& file : std::filesystem::directory_iterator(folder / "shaders/new")) {
        CHECK(file.path().extension() == ".comp");
        CHECK(read_file(file.path()).starts_with("#version 430"));
    }
}

TEST_CASE_FIXTURE(Shell, "a mistaken option is named") {
    check_fails("heat --size 3", "'3' is not a whole number of at least 8");
    check_fails("heat --steps many", "--steps");
    check_fails("heat --dt nan", "'nan' is not a positive number");
    check_fails("heat --device quantum", "quantum");
    check_fails("heat --output nowhere/heat.png", "nowhere");
    check_fails("heat --input missing.npy", "missing.npy");
}

TEST_CASE_FIXTURE(Shell, "von_mises takes the user's fields, of any type and with holes") {
    save(folder / "xx.npy", array({{100.0, 0.0}, {std::nan(""), 50.0}}));
    save(folder / "yy.npy", array({{0, 0}, {0, 50}}));
    save(folder / "xy.npy", array<std::uint8_t>({{0, 200}, {0, 0}}));
    const std::string fields = "von_mises --sxx xx.npy --syy yy.npy";
    CHECK(run(fields + " --sxy xy.npy --save out.npy").c_str() == Contains("346.41 at index (0, 1)"));
    const Array expected = array({{100.0, 200 * std::numbers::sqrt3}, {std::nan(""), 50.0}});
    CHECK(allclose(load(folder / "out.npy"), expected, 1e-6, 0, true));

    save(folder / "row.npy", ones({2}));
    check_fails(fields + " --sxy row.npy", "syy is (2, 2) and sxy is (2,)");
    check_fails(fields, "all three");
    CHECK(run("von_mises --sxx row.npy --syy row.npy --sxy row.npy").c_str() == Contains("peak stress: 2 "));
}

TEST_CASE_FIXTURE(Shell, "von_mises takes a table") {
    write_file(folder / "stress.csv", "Node;SXX;SYY;S12\r\nn1;1,5;0;0\r\nn2;7,5;7,5;0\r\nn3;;9;9\r\n");
    CHECK(run("von_mises --table stress.csv --sxy s12").c_str() ==
          Contains("peak stress: 7.5 at index (1,)"));
    check_fails("von_mises --table stress.csv", "S12");
}

TEST_CASE_FIXTURE(Shell, "heat makes the user's sine wave fade as the heat equation says") {
    constexpr double pi = std::numbers::pi;
    const Array mode = outer(sin(linspace(0, pi, 41)), sin(linspace(0, pi, 61)));
    save(folder / "start.npy", 20 + mode);
    run("heat --input start.npy --diffusivity 2 --spacing 1 --dt 0.1 --steps 500 --save end.npy");
    const double fade = std::exp(-2 * 50 * (pi * pi / (40 * 40) + pi * pi / (60 * 60)));
    CHECK(allclose(load(folder / "end.npy"), 20 + fade * mode, 0, 1e-3));
}

TEST_CASE_FIXTURE(Shell, "heat refuses an unstable step, and a plate that is none") {
    const std::string units = "heat --size 16 --steps 50 --diffusivity 1 --spacing 1";
    run(units + " --dt 0.25");
    check_fails(units + " --dt 0.251", "unstable: it must be at most 0.25 s");
    save(folder / "rod.npy", ones({9}));
    check_fails("heat --input rod.npy", "(9,)");
    save(folder / "nan.npy", full({9, 9}, NAN));
    check_fails("heat --input nan.npy", "NaN");
}

TEST_CASE_FIXTURE(Shell, "the pendulums diverge, and too long a step fails the check of their energy") {
    run("pendulum --count 64 --spread 0.001 --dt 0.005 --frames 12");
    const Array lit = max(load_image(folder / "pendulum.png"), 2) > 20;
    CHECK(sum(lit(slice(), 0)).item<int>() <= 2);
    CHECK(sum(lit(slice(), -1)).item<int>() > 20);
    check_fails("pendulum --count 2 --dt 0.1 --frames 10", "FAILED");
}

TEST_CASE_FIXTURE(Shell, "image finds the edge in a photo with any number of channels") {
    for (const int channels : {1, 2, 3, 4}) {
        Array photo = zeros({30, 40, channels}, uint8);
        photo(slice(), slice(20, {})) = 255;
        save_image(folder / "photo.png", photo);
        CHECK(run("image --input photo.png").c_str() == Contains("contrast: 30 pixels"));
        CHECK(load_image(folder / "image.png").shape()[1] == 3 * 40);
    }
}

}  // namespace
}  // namespace vgpu::test
