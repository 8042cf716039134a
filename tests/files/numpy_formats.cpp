#include <sys/resource.h>

#include <csignal>

#include "child_process.hpp"
#include "support.hpp"

using namespace vgpu;
using namespace vgpu::test;
namespace fs = std::filesystem;

namespace {

bool numpy_peer(const std::string& action, const ScratchFolder& folder) {
    const auto run = [&] {
        return execl(VGPU_PYTHON, VGPU_PYTHON, VGPU_TEST_FOLDER "/numpy_peer.py", action.c_str(),
                     folder.path().c_str(), nullptr) == 0;
    };
    return ChildProcess(run).succeeded();
}

std::string npy_file(const std::string& header, const std::string& elements = "") {
    return std::string("\x93NUMPY\x01") + '\0' + static_cast<char>(header.size()) + '\0' + header + elements;
}

std::string header_with_shape(const std::string& shape) {
    return "{'descr': '<f4', 'fortran_order': False, 'shape': " + shape + "}";
}

std::vector<fs::path> files_in(const ScratchFolder& folder) {
    return {fs::directory_iterator(folder.path()), {}};
}

}  // namespace

TEST_CASE("NumPy's files come back to it unchanged") {
    const ScratchFolder folder;
    REQUIRE(numpy_peer("write", folder));
    for (const fs::path& path : files_in(folder)) {
        if (path.extension() == ".npy") save(path.string() + ".copy", load(path));
    }
    for (const std::string name : {"stored.npz", "compressed.npz", "zip64.npz"}) {
        const NamedArrays archive = load_npz(folder / name);
        std::vector<std::pair<std::string, Array>> members;
        for (const std::string& member : archive.names()) members.emplace_back(member, archive[member]);
        save_npz(folder / (name + ".copy"), members);
    }
    CHECK(numpy_peer("check", folder));
    CHECK(load(folder / "fortran.npy")(1, 0, 2).item<float>() == 9);

    const NamedArrays refused = load_npz(folder / "refused.npz");
    CHECK(refused["good"].to_vector<float>() == std::vector<float>{1, 1});
    check_refused([&] { refused["complex"]; },
                  "member 'complex': it holds extended-precision complex numbers ('<c32')");
    check_refused([&] { refused["text"]; }, "it holds text");
    check_refused([&] { refused["pickled"]; }, "it holds pickled");
    check_refused([&] { refused["structured"]; }, "it holds a structured array");
    check_refused([&] { refused["dates"]; }, "it holds dates");
    check_refused([&] { refused["axes"]; }, "it has 9 axes");
    check_refused([&] { refused["Good"]; }, "no member 'Good'; it has 'good', 'complex'");
    check_refused([&] { load(folder / "stored.npz"); }, "use load_npz");
    check_refused([&] { load_npz(folder / "scalar.npy"); }, "use load");
}

TEST_CASE("old and foreign headers load") {
    const ScratchFolder folder;
    write_file(folder / "a",
               npy_file("{u'shape':(1L,3L),\"fortran_order\":False,'descr':'|b1'}", {"\x00\x01\x07", 3}));
    CHECK(load(folder / "a").shape() == Shape{1, 3});
    CHECK(load(folder / "a").to_vector<int>() == std::vector{0, 1, 1});
}

TEST_CASE("a bad .npy file is refused with its cause") {
    const ScratchFolder folder;
    const std::vector<std::pair<std::string, std::string>> cases{
        {"", "it is empty"},
        {"x,y\n1,2\n", "not a .npy file"},
        {"\x93NUMPY\x04\x01", "version 4.1"},
        {{"\x93NUMPY\x02\x00\xff\xff\xff\xff", 12}, "past the limit"},
        {npy_file(header_with_shape("(1000000000000,)"), "1234"),
         "takes 4000000000000 bytes, and 4 are there"},
        {npy_file(header_with_shape("(4294967296, 4294967296)")), "truncated"},
        {npy_file(header_with_shape("(-1,)"), "1234"), "'-1' for an extent"},
        {npy_file(header_with_shape("(1 2)")), "malformed"},
        {npy_file(std::string(100, '(')), "malformed"},
        {npy_file("{'descr': '<f4', 'shape': ()}", "1234"), "lacks 'fortran_order'"}};
    for (const auto& [contents, cause] : cases) {
        write_file(folder / "a.npy", contents);
        check_refused([&] { load(folder / "a.npy"); }, cause);
    }
    check_refused([&] { load(folder / "b.npy"); },
                  "load: " + folder / "b.npy" + ": cannot open it: No such file");
    check_refused([&] { load(folder.path()); }, "Is a directory");
}

TEST_CASE("a file that is cut anywhere, or an archive with a changed element, is refused") {
    const ScratchFolder folder;
    const Array a = array<std::uint8_t>({'d', 'a', 't', 'a'});
    save(folder / "a.npy", a);
    save_npz(folder / "a.npz", {{"a", a}});
    const std::string npy = read_file(folder / "a.npy");
    std::string npz = read_file(folder / "a.npz");
    for (std::size_t length = 1; length < npz.size(); ++length) {
        write_file(folder / "cut", npz.substr(0, length));
        check_refused([&] { load_npz(folder / "cut"); }, "truncated");
        if (length >= npy.size()) continue;
        write_file(folder / "cut", npy.substr(0, length));
        check_refused([&] { load(folder / "cut"); }, "truncated");
    }
    npz[npz.find("data")] = 'D';
    write_file(folder / "a.npz", npz);
    check_refused([&] { load_npz(folder / "a.npz"); }, "member 'a': it is damaged");
}

TEST_CASE("an archive may be empty, but may not repeat a name") {
    const ScratchFolder folder;
    save_npz(folder / "a.npz", {});
    check_refused(
        [&] {
            save_npz(folder / "a.npz", {{"a", array(1)}, {"a", array(2)}});
        },
        "member named 'a'");
    CHECK(load_npz(folder / "a.npz").size() == 0);
}

TEST_CASE("a save that fails leaves the old file, and nothing else") {
    const ScratchFolder folder;
    save(folder / "a.npy", array(7));
    const Array large = array(std::vector<float>(100000));

    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit small{1000, before.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    std::string message;
    try {
        save(folder / "a.npy", large);
    } catch (const Error& error) {
        message = error.what();
    }
    setrlimit(RLIMIT_FSIZE, &before);

    CHECK(message.ends_with("cannot write it: File too large"));
    CHECK(load(folder / "a.npy").item<int>() == 7);
    CHECK(files_in(folder).size() == 1);
    check_refused([&] { save(folder / "missing/a.npy", large); }, "cannot write in its folder: No such file");
}

TEST_CASE("a save follows a link and keeps permissions") {
    const ScratchFolder folder;
    fs::create_symlink("a.npy", folder / "link");
    save(folder / "link", array(1));
    fs::permissions(folder / "a.npy", fs::perms::owner_all);
    save(folder / "link", array(2));
    CHECK(fs::is_symlink(folder / "link"));
    CHECK(load(folder / "a.npy").item<int>() == 2);
    CHECK(fs::status(folder / "a.npy").permissions() == fs::perms::owner_all);
}
