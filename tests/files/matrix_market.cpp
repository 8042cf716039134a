#include <zlib.h>

#include <complex>
#include <filesystem>
#include <fstream>

#include "support.hpp"

namespace vgpu::test {
namespace {

class MatrixFile {
public:
    sparse::Matrix read(const std::string& text, DType type = float32) const {
        std::ofstream(path, std::ios::binary) << text;
        return sparse::load_mtx(path, type);
    }
    std::vector<double> dense(const std::string& text) const {
        return read(text).toarray().to_vector<double>();
    }
    void refuses(const std::string& text, const std::string& cause) const {
        check_refused([&] { read(text); }, cause);
    }

    ScratchFolder folder;
    std::string path = folder.path() + "/a.mtx";
};

std::string banner(const std::string& kind = "coordinate real general") {
    return "%%MatrixMarket matrix " + kind + "\n";
}

}  // namespace

TEST_CASE("every kind of Matrix Market file loads") {
    using Elements = std::vector<double>;
    const MatrixFile file;
    CHECK(file.dense(banner() + "2 3 3\n1 3 1.5\n2 1 -2\n1 3 1\n") == Elements{0, 0, 2.5, -2, 0, 0});
    CHECK(file.dense(banner("coordinate integer symmetric") + "2 2 2\n1 1 4\n2 1 -1\n") ==
          Elements{4, -1, -1, 0});
    CHECK(file.dense(banner("coordinate real skew-symmetric") + "2 2 1\n2 1 3\n") == Elements{0, -3, 3, 0});
    CHECK(file.dense(banner("coordinate pattern symmetric") + "2 2 1\n1 2\n") == Elements{0, 1, 1, 0});
    CHECK(file.dense(banner("array real general") + "2 2\n1\n2\n0\n4\n") == Elements{1, 0, 2, 4});
    CHECK(file.dense(banner("array real symmetric") + "2 2\n1\n2\n3\n") == Elements{1, 2, 2, 3});
    CHECK(file.dense(banner("array integer skew-symmetric") + "3 3\n1\n2\n3\n") ==
          Elements{0, -1, -2, 1, 0, -3, 2, 3, 0});
    CHECK(file.dense(banner() + "1 2 0\n") == Elements{0, 0});
    CHECK(file.read(banner() + "0 0 0\n").shape() == Shape{0, 0});
    const Array hermitian =
        file.read(banner("coordinate complex hermitian") + "2 2 1\n2 1 1 2\n", float64).toarray();
    CHECK(hermitian.dtype() == complex128);
    CHECK(hermitian(0, 1).item<std::complex<double>>() == std::complex(1.0, -2.0));
}

TEST_CASE("a Matrix Market file loads as editors and Fortran programs save it") {
    const MatrixFile file;
    const std::string text =
        "\xef\xbb\xbf%%matrixmarket  Matrix COORDINATE Real General \r\n%-- caf\xc3\xa9\r\n\r\n  2\t2  3\r\n"
        "1 1 +1.5D+01 % a remark\r\n% more\r\n2 1 1e-400\r\n 2 2 -.5";
    CHECK(file.dense(text) == std::vector<double>{15, 0, 0, -0.5});

    gzFile packed = gzopen(file.path.c_str(), "wb");
    gzputs(packed, text.c_str());
    gzclose(packed);
    CHECK(sparse::load_mtx(file.path).nnz() == 3);
    std::filesystem::resize_file(file.path, 40);
    check_refused([&] { sparse::load_mtx(file.path); }, "compressed data are truncated or damaged");
}

TEST_CASE("a damaged or oversized Matrix Market file is refused, with its line") {
    const MatrixFile file;
    file.refuses("", "it is empty");
    file.refuses("1 1 1\n", "not a Matrix Market file");
    file.refuses(banner("coordinate quaternion general"),
                 "'quaternion' in place of one of: pattern, complex");
    file.refuses(banner(), "truncated before its sizes");
    file.refuses(banner() + "2 2 2\n1 1 1\n", "it has 1 of its 2 entries");
    file.refuses(banner() + "2 2 1\n1 1 1\n2 2 1\n", "line 4 is beyond the 1 entries");
    file.refuses(banner() + "2 2 1\n0 1 1\n", "line 3 has the row 0, but they go from 1 to 2");
    file.refuses(banner() + "2 2 1\n1 1\n", "line 3 should be an entry of 3 numbers");
    file.refuses(banner() + "2 2 1\n1 1 1,5\n", "line 3 has '1,5' in place of a number");
    file.refuses(banner() + "2 2 1\n1 1 1e300\n", "beyond the type's greatest number");
    file.refuses(banner() + "2 -2 1\n", "'-2' in place of a count");
    file.refuses(banner("coordinate real symmetric") + "2 3 0\n", "cannot be symmetric");
    file.refuses(banner() + "9 9 999999999999\n1 1 1\n", "999999999999 entries cannot be in the 6 bytes");
    file.refuses(banner() + "99999999999 2 0\n", "too large for 32-bit indices");
    file.refuses(banner("array real general") + "2000000000 2000000000\n1\n", "it is truncated");
}

TEST_CASE("a saved sparse matrix loads with all its digits") {
    const MatrixFile file;
    for (const DType type : {float32, complex128}) {
        const Array dense = triu(exp(linspace(-1, 1, 12, type) *
                                     (type == float32 ? Operand(1) : std::complex(1.0, 1.0)))(newaxis) *
                                 ones({5, 1}));
        eval(dense);
        sparse::save_mtx(file.path, sparse::from_dense(dense));
        CHECK(array_equal(sparse::load_mtx(file.path, type == float32 ? float32 : float64).toarray(), dense));
    }
}

TEST_CASE("complex arrays go through .npy and .npz") {
    const ScratchFolder folder;
    const Array z = array({std::complex(1.0F, -2.0F), std::complex(0.5F, 3.0F)});
    save(folder.path() + "/z.npy", z);
    save_npz(folder.path() + "/z.npz", {{"z", z.astype(complex128)}});
    CHECK(load(folder.path() + "/z.npy").dtype() == complex64);
    CHECK(array_equal(load(folder.path() + "/z.npy"), z));
    CHECK(array_equal(load_npz(folder.path() + "/z.npz")["z"], z));
    check_refused([&] { save_image(folder.path() + "/z.png", z(newaxis)); }, "does not take complex numbers");
}

}  // namespace vgpu::test
