// The expected texts are what NumPy prints.

#include <cmath>
#include <sstream>

#include "support.hpp"

namespace {

std::string printed(const Array& a) {
    std::ostringstream out;
    out << a;
    return out.str();
}

}  // namespace

TEST_CASE("arrays print as in NumPy") {
    CHECK(printed(vg::array({{1, -20}, {300, 4}})) ==
          "[[  1 -20]\n"
          " [300   4]]");
    CHECK(printed(vg::array({true, false})) == "[ True False]");
    CHECK(printed(vg::array({0.1F, -2.5F, 30.F})) == "[ 0.1 -2.5 30. ]");
    CHECK(printed(vg::array({1.0 / 3, 2.0})) == "[0.33333333 2.        ]");
    CHECK(printed(vg::array({1.5F, NAN, -INFINITY})) == "[ 1.5  nan -inf]");
    CHECK(printed(vg::array({1e-5F, 1.25F, 0.F})) == "[1.00e-05 1.25e+00 0.00e+00]");
    CHECK(printed(vg::array({-8.59763e-05F, 2.2301418e-05F})) == "[-8.5976302e-05  2.2301418e-05]");
    CHECK(printed(vg::array({1e100, -1.0})) == "[ 1.e+100 -1.e+000]");
    CHECK(printed(vg::full({2}, 0.1, vg::float16)) == "[0.1 0.1]");
    CHECK(printed(vg::array(3.F)) == "3.0");
    CHECK(printed(vg::array(0.1F)) == "0.1");
    CHECK(printed(vg::array(1e20)) == "1e+20");
    CHECK(printed(vg::array(123456792.F)) == "123456790.0");
    CHECK(printed(vg::array(-7)) == "-7");
    CHECK(printed(vg::zeros({2, 0})) == "[]");
    CHECK(printed(vg::reshape(vg::arange(8), {2, 2, 2})) ==
          "[[[0 1]\n"
          "  [2 3]]\n"
          "\n"
          " [[4 5]\n"
          "  [6 7]]]");
    CHECK(printed(vg::arange(30)) ==
          "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n"
          " 24 25 26 27 28 29]");
    CHECK(printed(vg::reshape(vg::arange(2000), {20, 100})) ==
          "[[   0    1    2 ...   97   98   99]\n"
          " [ 100  101  102 ...  197  198  199]\n"
          " [ 200  201  202 ...  297  298  299]\n"
          " ...\n"
          " [1700 1701 1702 ... 1797 1798 1799]\n"
          " [1800 1801 1802 ... 1897 1898 1899]\n"
          " [1900 1901 1902 ... 1997 1998 1999]]");
}
