#include "support/mnist.hpp"

#include <vgpu/vgpu.hpp>

#include "shell.hpp"

namespace vgpu::test {
namespace {

std::string idx_file(std::initializer_list<std::uint32_t> shape, const std::string& bytes) {
    std::string file{0, 0, 8, static_cast<char>(shape.size())};
    for (const std::uint32_t extent : shape) {
        for (const int shift : {24, 16, 8, 0}) file += static_cast<char>(extent >> shift);
    }
    return file + bytes;
}

struct TwoImages : Shell {
    TwoImages() {
        write_file(images, idx_file({2, 28, 28}, pixels));
        write_file(labels, idx_file({2}, {3, 9}));
    }

    void compress(const std::string& path) const {
        // NOLINTNEXTLINE(bugprone-command-processor)
        REQUIRE(std::system(("gzip '" + path + "'").c_str()) == 0);
    }
    void check_refused(const char* cause) const { check_fails("mlp --data .", cause); }

    std::string pixels = std::string(784, '\1') + std::string(784, '\xff');
    std::string images = folder / "train-images-idx3-ubyte";
    std::string labels = folder / "train-labels-idx1-ubyte";
};

TEST_CASE_FIXTURE(TwoImages, "IDX files are read under each of their usual names") {
    SUBCASE("plain") {}
    SUBCASE("gzipped") { compress(images); }
    SUBCASE("with a dot") { std::filesystem::rename(labels, folder / "train-labels.idx1-ubyte"); }
    const example::Dataset set = example::load_mnist(folder.path(), "train");
    CHECK(sum(set.images, 1).to_vector<int>() == std::vector{784, 784 * 255});
    CHECK(set.labels.to_vector<int>() == std::vector{3, 9});
}

TEST_CASE_FIXTURE(TwoImages, "faulty images are refused with the cause") {
    write_file(images, "<html>Not found</html>");
    check_refused("not an IDX file");
    write_file(images, idx_file({2, 56, 14}, pixels));
    check_refused("not of shape (28, 28)");
    write_file(images, idx_file({0xffffffff, 28, 28}, pixels));
    check_refused("cut short");
    write_file(images, idx_file({1, 28, 28}, pixels));
    check_refused("does not end where its header says");
    std::filesystem::remove(images);
    check_refused("there is no ./train-images-idx3-ubyte");
}

TEST_CASE_FIXTURE(TwoImages, "a gzipped file with a wrong checksum is refused") {
    compress(images);
    std::string packed = read_file(images + ".gz");
    packed[packed.size() - 8] ^= 1;
    write_file(images + ".gz", packed);
    check_refused("train-images-idx3-ubyte.gz");
}

TEST_CASE_FIXTURE(TwoImages, "labels that do not fit are refused") {
    write_file(labels, idx_file({3}, {1, 2, 3}));
    check_refused("2 images but 3 labels");
    write_file(labels, idx_file({2}, {1, 26}));
    check_refused("the label 26");
}

}  // namespace
}  // namespace vgpu::test
