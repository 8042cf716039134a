#include "runtime/cache/disk_cache.hpp"

#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <nlohmann/json.hpp>

#include "child_process.hpp"
#include "runtime/cache/entry.hpp"
#include "scratch_folder.hpp"

namespace vgpu::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using runtime::CacheKey;
using runtime::DiskCache;

CacheKey key(int k) { return {{static_cast<std::uint64_t>(k), 0}, "compiler 1.0", "source"}; }

std::vector<std::byte> payload(int k) { return std::vector(1000 + k, static_cast<std::byte>(k)); }

void store(DiskCache& cache, int k) { cache.store(key(k), payload(k)); }

bool holds(DiskCache& cache, int k) { return cache.load(key(k)) == payload(k); }

void make_older(const std::string& path, std::chrono::hours age) {
    fs::last_write_time(path, fs::file_time_type::clock::now() - age);
}

struct Fixture {
    std::string entry_path(int k) const { return folder / runtime::cache::entry_name(key(k)); }
    nlohmann::json index() const { return nlohmann::json::parse(read_file(folder / "index.json")); }

    /// The lines that a child writes to standard error while it runs `job`, which must succeed.
    template <class Job>
    std::ptrdiff_t warnings_from(const Job& job) const {
        const ScratchFolder logs;
        const std::string log = logs / "log";
        const ChildProcess child([&] { return dup2(creat(log.c_str(), 0600), STDERR_FILENO) >= 0 && job(); });
        CHECK(child.succeeded());
        return std::ranges::count(read_file(log), '\n');
    }

    ScratchFolder folder;
    DiskCache cache{folder.path()};
};

TEST_CASE_FIXTURE(Fixture, "a later process finds what was stored") {
    CHECK_FALSE(cache.load(key(1)));
    store(cache, 1);
    DiskCache later(folder.path());
    CHECK(holds(later, 1));
}

TEST_CASE_FIXTURE(Fixture, "each part of the key tells entries apart") {
    store(cache, 1);
    CHECK_FALSE(cache.load(key(2)));
    CHECK_FALSE(cache.load({key(1).kernel, "compiler 1.1", "source"}));
    CHECK_FALSE(cache.load({key(1).kernel, "compiler 1.0", "other source"}));
    CHECK_FALSE(cache.load({key(1).kernel, "compiler 1.0s", "ource"}));
}

TEST_CASE_FIXTURE(Fixture, "the index describes each entry") {
    store(cache, 1);
    store(cache, 2);
    cache.flush();
    CHECK(index()["version"] == 1);
    CHECK(index()["entries"].size() == 2);
    const auto record = index()["entries"][runtime::cache::entry_name(key(2))];
    CHECK(record["kernel"] == ir::to_hex(key(2).kernel));
    CHECK(record["toolchain"] == "compiler 1.0");
    CHECK(record["size"] == fs::file_size(entry_path(2)));
}

TEST_CASE_FIXTURE(Fixture, "a damaged entry is a miss, and the next store mends it") {
    store(cache, 1);
    store(cache, 2);
    std::string file = read_file(entry_path(1));
    SUBCASE("empty") { file.clear(); }
    SUBCASE("truncated") { file.pop_back(); }
    SUBCASE("a bit of the header") { file[9] ^= 1; }
    SUBCASE("a bit of the payload") { file[500] ^= 1; }
    SUBCASE("swapped") { file = read_file(entry_path(2)); }
    write_file(entry_path(1), file);
    CHECK_FALSE(cache.load(key(1)));
    store(cache, 1);
    CHECK(holds(cache, 1));
}

TEST_CASE_FIXTURE(Fixture, "a damaged index is rebuilt from the entries") {
    store(cache, 1);
    store(cache, 2);
    cache.flush();
    const std::string path = folder / "index.json";
    std::string text = read_file(path);
    SUBCASE("deleted") { fs::remove(path); }
    SUBCASE("truncated") { fs::resize_file(path, text.size() / 2); }
    SUBCASE("a changed letter") { write_file(path, text.replace(text.find("compiler"), 1, "k")); }
    SUBCASE("of another version") { write_file(path, R"({"version": 99, "entries": 5})"); }
    const auto load = [&] {
        DiskCache later(folder.path());
        return holds(later, 1);
    };
    CHECK(warnings_from(load) == 0);
    CHECK(index()["entries"].size() == 2);
    for (const auto& record : index().flatten()) CHECK(record != "kompiler 1.0");
}

TEST_CASE_FIXTURE(Fixture, "eight processes share a cold cache") {
    std::vector<ChildProcess> children;
    children.reserve(8);
    for (int process = 0; process < 8; ++process) {
        children.emplace_back([&] {
            DiskCache own(folder.path());
            for (const int k : {0, 1, 2, 3, 10 + process}) {
                store(own, k);
                if (!holds(own, k)) return false;
            }
            return true;
        });
    }
    for (const ChildProcess& child : children) CHECK(child.succeeded());
    CHECK(index()["entries"].size() == 12);
}

TEST_CASE_FIXTURE(Fixture, "past the size limit, the entries that were used longest ago go") {
    DiskCache small(folder.path(), 10'000);
    write_file(folder / "notes.txt", "not ours");
    for (int k = 0; k < 8; ++k) {
        store(small, k);
        make_older(entry_path(k), 100h - k * 1h);
    }
    CHECK(holds(small, 0));
    store(small, 8);
    store(small, 9);
    CHECK(holds(small, 0));
    CHECK_FALSE(holds(small, 1));
    CHECK(holds(small, 9));
    CHECK(index()["entries"].size() < 9);
    CHECK(read_file(folder / "notes.txt") == "not ours");
}

TEST_CASE_FIXTURE(Fixture, "what a killed writer left is cleared, but not what a living one is writing") {
    write_file(folder / "old.vgpu-partial", "half");
    write_file(folder / "new.vgpu-partial", "half");
    make_older(folder / "old.vgpu-partial", 2h);
    store(cache, 1);
    CHECK_FALSE(fs::exists(folder / "old.vgpu-partial"));
    CHECK(fs::exists(folder / "new.vgpu-partial"));
}

TEST_CASE_FIXTURE(Fixture, "a writer that is killed in the middle of an entry harms no other") {
    store(cache, 1);
    const ChildProcess writer([&] {
        // Passing the limit on a file's size is fatal.
        const rlimit no_core{0, 0};
        const rlimit limit{500, 500};
        if (setrlimit(RLIMIT_CORE, &no_core) == 0 && setrlimit(RLIMIT_FSIZE, &limit) == 0) store(cache, 2);
        return true;
    });
    REQUIRE_FALSE(writer.succeeded());
    CHECK((holds(cache, 1) && !holds(cache, 2)));
    store(cache, 2);
    CHECK(holds(cache, 2));
    CHECK(index()["entries"].size() == 2);
}

TEST_CASE_FIXTURE(Fixture, "a read-only folder costs one warning, and its entries still load") {
    const auto use = [&] {
        constexpr uid_t nobody = 65534;  // Root may write anywhere.
        if (geteuid() == 0 && (chown(folder.path().c_str(), nobody, nobody) != 0 || seteuid(nobody) != 0))
            return false;
        store(cache, 1);
        fs::permissions(folder.path(), fs::perms::owner_write, fs::perm_options::remove);
        store(cache, 2);
        store(cache, 3);
        return holds(cache, 1) && !holds(cache, 2);
    };
    CHECK(warnings_from(use) == 1);
    fs::permissions(folder.path(), fs::perms::owner_all);
}

TEST_CASE_FIXTURE(Fixture,
                  "among 10,000 entries, a new process writes no index to load one or to store one") {
    constexpr int entries = 10'000;
    const auto files = os::PrivateFolder::create(folder.path());
    for (int k = 1; k < entries; ++k) runtime::cache::write_entry(files, key(k), payload(k % 100));
    store(cache, 0);
    REQUIRE(index()["entries"].size() == entries);
    make_older(folder / "index.json", 1h);
    const auto written = fs::last_write_time(folder / "index.json");
    DiskCache later(folder.path());
    CHECK(holds(later, 1));
    store(later, entries);
    CHECK(fs::last_write_time(folder / "index.json") == written);
}

TEST_CASE_FIXTURE(Fixture, "a new folder of any name is made private") {
    const std::string path = folder / "it's a \"deep\"/$folder";
    DiskCache deep(path);
    store(deep, 1);
    CHECK(holds(deep, 1));
    CHECK(fs::status(path).permissions() == fs::perms::owner_all);
}

TEST_CASE_FIXTURE(Fixture, "nothing is loaded from a place that others can write") {
    store(cache, 1);
    const auto misses = [&] { return !holds(cache, 1) && !holds(cache, 1); };
    SUBCASE("the folder") {
        fs::permissions(folder.path(), fs::perms::others_write, fs::perm_options::add);
        CHECK(warnings_from(misses) == 1);
    }
    SUBCASE("the entry") {
        fs::permissions(entry_path(1), fs::perms::group_write, fs::perm_options::add);
        CHECK(misses());
    }
}

TEST_CASE_FIXTURE(Fixture, "a folder that cannot be made costs one warning") {
    write_file(folder / "file", "");
    const auto use = [&] {
        DiskCache broken(folder / "file/cache");
        store(broken, 1);
        store(broken, 2);
        return !holds(broken, 1);
    };
    CHECK(warnings_from(use) == 1);
}

TEST_CASE_FIXTURE(Fixture, "a full disk costs one warning, and leaves no litter") {
    const auto use = [&] {
        const rlimit limit{500, 500};
        if (std::signal(SIGXFSZ, SIG_IGN) == SIG_ERR || setrlimit(RLIMIT_FSIZE, &limit) != 0) return false;
        store(cache, 1);
        store(cache, 2);
        return !holds(cache, 1);
    };
    CHECK(warnings_from(use) == 1);
    CHECK(fs::is_empty(folder.path()));
}

TEST_CASE_FIXTURE(Fixture, "without a home the cache holds nothing, and says nothing") {
    const auto use = [] {
        DiskCache nowhere("");
        store(nowhere, 1);
        return !holds(nowhere, 1);
    };
    CHECK(warnings_from(use) == 0);
}

}  // namespace
}  // namespace vgpu::test
