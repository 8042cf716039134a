#include <cmath>
#include <numeric>

#include "support.hpp"

using namespace vgpu;
using namespace vgpu::test;

namespace {

const std::string jpeg_path = VGPU_TEST_FOLDER "/two_colours.jpg";

Array through_png(const Array& a, const ImageOptions& options = {}) {
    const ScratchFolder folder;
    save_image(folder / "a.png", a, options);
    return load_image(folder / "a.png");
}

std::vector<int> levels(const Array& a, const ImageOptions& options = {}) {
    return through_png(a, options).to_vector<int>();
}

}  // namespace

TEST_CASE("bytes pass through a PNG unchanged") {
    std::vector<std::uint8_t> bytes(240);
    std::iota(bytes.begin(), bytes.end(), std::uint8_t{9});
    for (const Shape& shape : {Shape{15, 16}, Shape{24, 5, 2}, Shape{16, 5, 3}, Shape{4, 15, 4}}) {
        const Array loaded = through_png(array(bytes, shape));
        CHECK(loaded.shape() == shape);
        CHECK(loaded.dtype() == uint8);
        CHECK(loaded.to_vector<std::uint8_t>() == bytes);
    }
}

TEST_CASE("values become colours") {
    const Array ramp = array({{-2.F, 0.F, 2.F}});
    CHECK(levels(ramp) == std::vector{68, 1, 84, 33, 144, 140, 253, 231, 37});
    CHECK(levels(ramp, {.colormap = Colormap::inferno}) == std::vector{0, 0, 4, 187, 55, 85, 252, 255, 164});
    CHECK(levels(ramp, {.colormap = Colormap::coolwarm}) ==
          std::vector{59, 76, 192, 221, 221, 221, 180, 4, 38});
    CHECK(levels(ramp, {.colormap = Colormap::grey, .low = -1, .high = 4}) == std::vector{0, 51, 153});
    CHECK(levels(ramp, {.colormap = Colormap::grey, .low = 2, .high = -2}) == std::vector{255, 128, 0});
    CHECK(levels(array({{5, 5}}), {.colormap = Colormap::grey}) == std::vector{0, 0});
    CHECK(levels(array({{false, true}})) == std::vector{0, 255});
    CHECK(levels(array({-1.F, 0.2F, 3.F}, {1, 1, 3})) == std::vector{0, 51, 255});
    CHECK(levels(array({{NAN, INFINITY, 0.F, 1.F}})) ==
          std::vector{128, 128, 128, 253, 231, 37, 68, 1, 84, 253, 231, 37});
}

TEST_CASE("a JPEG loads with row 0 at the top") {
    const Array photo = load_image(jpeg_path);
    REQUIRE(photo.shape() == Shape{16, 16, 3});
    const std::vector pixels = photo.to_vector<int>();
    const std::vector top{200, 100, 50};
    const std::vector bottom{0, 0, 255};
    for (int channel = 0; channel < 3; ++channel) {
        CHECK(std::abs(pixels[channel] - top[channel]) <= 2);
        CHECK(std::abs(pixels[pixels.size() - 3 + channel] - bottom[channel]) <= 2);
    }
}

TEST_CASE("an array that is no image is refused") {
    check_refused([] { through_png(zeros({4})); }, "not (4,)");
    check_refused([] { through_png(zeros({0, 4})); }, "not (0, 4)");
    check_refused([] { through_png(zeros({3, 8, 8})); }, "not (3, 8, 8)");
    check_refused([] { through_png(zeros({20000, 20000})); }, "past the limit");
    check_refused(
        [] {
            through_png(zeros({2, 2, 3}), {.colormap = Colormap::inferno});
        },
        "takes a 2-d array");
    check_refused([] { through_png(array({{1.F}}), {.low = NAN}); }, "not finite");
}

TEST_CASE("a damaged image is refused") {
    const ScratchFolder folder;
    const auto check_file = [&](const std::string& contents, const std::string& cause) {
        write_file(folder / "bad", contents);
        check_refused([&] { load_image(folder / "bad"); }, cause);
    };
    save_image(folder / "a.png", array({{1, 2}, {3, 4}}));
    std::string png = read_file(folder / "a.png");
    std::string jpeg = read_file(jpeg_path);
    for (const std::string& whole : {png, jpeg}) {
        for (std::size_t length = 8; length < whole.size(); ++length)
            check_file(whole.substr(0, length), "truncated");
    }
    png[png.find("IDAT") + 9] ^= 1;
    check_file(png, "checksum");
    const std::size_t extents = jpeg.find("\xff\xc0") + 5;
    check_file(jpeg.replace(extents, 4, "\x20\x01\x20\x01"), "cannot hold 8193 x 8193 pixels");
    check_file(jpeg.replace(extents, 4, "\x40\x01\x40\x01"), "past the limit");
    check_file("GIF89a", "neither PNG nor JPEG");
}
