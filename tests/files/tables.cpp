#include <cmath>

#include "support.hpp"

using namespace vgpu;
using namespace vgpu::test;
using Floats = std::vector<float>;

namespace {

NamedArrays table(const std::string& text, const CsvOptions& options = {}) {
    const ScratchFolder folder;
    write_file(folder / "a.csv", text);
    return load_csv(folder / "a.csv", options);
}

Floats floats(const Array& column) { return column.to_vector<float>(); }

std::string utf16(std::u16string_view text, bool big_endian) {
    std::string bytes;
    for (const char16_t unit : text) {
        for (const int shift : {0, 8}) bytes += static_cast<char>(unit >> (big_endian ? 8 - shift : shift));
    }
    return bytes;
}

}  // namespace

TEST_CASE("a table gives the same numbers however it was saved") {
    const std::vector<std::string> twins{
        "x,sxx\n0.5,1250\n2,-3.25\n",
        "x,sxx\r\n0.5,1250\r\n2,-3.25",
        "x,sxx\r0.5,1250\r2,-3.25\r\x1a",
        "\ufeffx;sxx\n0,5;1250\n2;-3,25\n",
        "sep=;\nx;sxx\n0,5;1.250\n2;-3,25\n",
        "x;sxx\n0,5;1\u00a0250,0\n2;\u22123,25\n",
        "x\tsxx\n0,5\t1250\n2\t-3,25\n",
        "x sxx\n0,5 1250,0\n2,0 -3,25\n",
        "x|sxx\n.5|+1250.\n2|-3.25\n",
        "\"x\",\"sxx\"\n\"0.5\",\"1,250\"\n\"2\",\"-3.25\"\n",
        "x,sxx\n\"0,5\",1250\n2,\"-3,25\"\n",
        "  X  ,  SXX [MPa] \n  0.5 ,  1250\n  2 ,  -3.25\n",
        "x,sxx,\n0.5,1250,\n2,-3.25,\n",
        "x,sxx\n0.5,1250,\n2,-3.25,\n",
        ",x,sxx\n0,0.5,1250\n1,2,-3.25\n",
        "\n\nx,sxx\n,\n0.5,1250\n\n \n2,-3.25\n,\n",
        "Plate, run 3\n\nLoad case,7\nx,sxx\nmm,MPa\n0.5,1250\n# a \"remark\n2,-3.25\nEnd of report\n",
        "Load case,7,,\npart,x,sxx,note\nA,0.5,1250,\nB,2,-3.25,\"a, \"\"b\"\"\nc\"\nTotal,2.5,1246.75,\n",
        "# made by a solver\n# x sxx\n5.0e-01 1.25e+03\n2.0e+00 -3.25e+00\n",
        "% x   sxx (MPa)\n0.5 1250\n2 -3.25\n",
        " STEP 1 OF 20\n  X   SXX\n --------\n 0.5D+00 1.25D+03\n\f  X   SXX\n 0.2D+01-3.25D+00\n",
        "Node Label   x   sxx\n1   0.5   1250\n2   2   -3.25\n",
        "part\tx\tsxx\nSteel 304\t0.5\t1250\nSteel 316\t2\t-3.25\n",
        "part,x,sxx\n**Web**,0.5,1250\n3\" bolt,2,-3.25\n",
        utf16(u"\ufeffx\tsxx\r\n0.5\t1250\r\n2\t-3.25\r\n", false),
        utf16(u"x,sxx\n0.5,1250\n2,-3.25\n", true),
    };
    for (const std::string& text : twins) {
        INFO(text);
        CHECK_NOTHROW({
            const NamedArrays columns = table(text);
            CHECK(floats(columns["x"]) == Floats{0.5, 2});
            CHECK(floats(columns["sxx"]) == Floats{1250, -3.25});
        });
    }
}

TEST_CASE("columns are found by name or position") {
    const NamedArrays columns = table(
        "T \xb0"
        "C,\xc9t\xe9,a,A,b,b\n1,2,3,4,5,6\n");
    CHECK(columns.names() == std::vector<std::string>{"T °C", "Été", "a", "A", "b", "b"});
    CHECK(columns[" t  °c"].item<int>() == 1);
    CHECK(columns["ÉTÉ"].item<int>() == 2);
    CHECK(columns["A"].item<int>() == 4);
    CHECK(columns[-1].item<int>() == 6);
    CHECK(columns.contains("été"));
    CHECK(!columns.contains("c"));
    check_refused([&] { columns["b"]; }, "both column 4 and column 5");
    check_refused([&] { columns["c"]; }, "no column 'c'; it has 'T °C', 'Été', 'a'");
    check_refused([&] { columns[6]; }, "no column 6");
}

TEST_CASE("a table needs no header") {
    const NamedArrays columns = table("1.5,2\n3,4\n");
    CHECK(floats(columns[0]) == Floats{1.5, 3});
    check_refused([&] { columns["x"]; }, "take them by position");
    CHECK(floats(table("7\n8\n")[0]) == Floats{7, 8});
    CHECK(floats(table("x\n1,5\n2,25\n")["x"]) == Floats{1.5, 2.25});
    CHECK(floats(table("2020,2021\n1,2\n", {.header = true})["2021"]) == Floats{2});
}

TEST_CASE("empty cells are NaN, and numbers keep their range") {
    const std::vector values =
        table("a,b\n,1\n#N/A,1\nnan,1\n-Inf,1\n1.0-100,1\n1e999,1\n1e-999,1\n0.1,1\n", {.type = float64})["a"]
            .to_vector<double>();
    REQUIRE(values.size() == 8);
    for (int k = 0; k < 3; ++k) CHECK(std::isnan(values[k]));
    CHECK(std::vector(values.begin() + 3, values.end()) ==
          std::vector<double>{-HUGE_VAL, 1e-100, HUGE_VAL, 0, 0.1});
    check_refused([] { table("a\n1e100\n")["a"]; }, "line 2: '1e100' is too large for float32");
}

TEST_CASE("a cell that is no number refuses its own column only") {
    const NamedArrays columns = table("part,a,b\nweb,about 1,2\nflange,3,4\nrib,5,6\n");
    CHECK(floats(columns["b"]) == Floats{2, 4, 6});
    check_refused([&] { columns["a"]; }, "column 'a': line 2: 'about 1' is not a number");
    check_refused([&] { columns["part"]; }, "line 2: 'web'");
}

TEST_CASE("what could mean two things is refused until an option settles it") {
    check_refused([] { table("a;b\n1.234;5\n")["a"]; }, "line 2: '1.234' may have decimals or thousands");
    check_refused([] { table("a\tb\n1,234\t5\n")["a"]; }, "set `decimal`");
    CHECK(table("a;b\n1.234;5\n", {.decimal = ','})["a"].item<float>() == 1234);
    CHECK(table("a;b\n1.234;5\n", {.decimal = '.'})["a"].item<float>() == 1.234F);
    CHECK(table("a,b\n1.234,5\n")["a"].item<float>() == 1.234F);

    check_refused([] { table("1,5\n2,25\n"); }, "line 1: '1,5' may be one number or several");
    check_refused([] { table("1,5\n2,25\n", {.header = false}); }, "may be one number or several");
    CHECK(floats(table("1,5\n2,25\n", {.delimiter = ','})[1]) == Floats{5, 25});
    CHECK(floats(table("1,5\n2,25\n", {.delimiter = ';'})[0]) == Floats{1.5, 2.25});

    check_refused([] { table("part,a\n#12,1\nweb,2\n"); }, "line 2 may be a comment or a row");
}

TEST_CASE("a broken table is refused with the line and the cause") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"a,b,c\n1,2,3\n4,5,6\n7,8", "line 4 has 2 cells where the table has 3 columns"},
        {"a,b\n1,2\n3,4\n5,6,7\n", "line 4 has 3 cells"},
        {"a,b\n0,5,1,5\n2,5,3,5\n", "line 1 has 2 cells, and line 2 below it has 4"},
        {"a,b\n1,2\n3,\"4\n", "line 3 opens a quote that never closes"},
        {"a,b\n", "no rows of numbers"},
        {"", "no rows of numbers"},
        {"PK\x03\x04", "workbook"},
        {{"a,b\n1,2\0", 8}, "not text"},
        {utf16(u"\ufeffa\n1", false) + "2", "damaged UTF-16LE"}};
    for (const auto& bad : cases) check_refused([&] { table(bad.first); }, bad.second);
    check_refused([] { table("1\n", {.type = int32}); }, "float32 or float64");
}

TEST_CASE("a first row whose values are all missing is a row of NaN, as it is further down") {
    const auto has_gap_first = [](const std::string& text, const CsvOptions& options = {}) {
        const Floats column = floats(table(text, options)[2]);
        return column.size() == 3 && std::isnan(column[0]) && column[1] == 3 && column[2] == 6;
    };
    const std::string numbers = "1,2,3\n4,5,6\n";
    const std::string parts = "web,2,3\nrib,5,6\n";
    CHECK(has_gap_first("x,y,z\nNA,NA,NA\n" + numbers));
    CHECK(has_gap_first("x,y,z\nNA,NA,NA\n" + numbers, {.header = true}));
    CHECK(has_gap_first("x,y,z\nmm,mm,MPa\n#N/A,,null\n# remark\n" + numbers));
    CHECK(has_gap_first("NA,NA,NA\n" + numbers));
    CHECK(has_gap_first("x y z\nNA NA NA\n1 2 3\n4 5 6\n"));
    CHECK(has_gap_first("part,y,z\nflange,,\n" + parts));
    CHECK(has_gap_first("part,y,z\nflange,-,-\n" + parts));
    CHECK(floats(table("x\nNA\nNA\n1\n")["x"]).size() == 3);
    for (const std::string above :
         {"Title,,\n", "Title,,\npart,y,z\n", "part,y,z\nunits,-,-\n", "part,y,z\n[-],,\n"})
        CHECK(floats(table(above + parts)[2]) == Floats{3, 6});
}
