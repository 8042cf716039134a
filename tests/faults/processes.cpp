// Forks and exits that come at a bad moment.

#include <csignal>
#include <future>

#include "child_process.hpp"
#include "rigged_device.hpp"
#include "scratch_folder.hpp"

namespace {

using namespace std::chrono_literals;
using vg::runtime::JitMode;
using vg::test::ChildProcess, vg::test::ScratchFolder;

/// The message of the error that a job throws, or nothing.
std::string error_of(const std::function<void()>& job) {
    try {
        job();
        return "";
    } catch (const vg::Error& error) {
        return error.what();
    }
}

/// A compiler that notes its process's number in the file `started`, and never ends.
std::string hanging_compiler(const std::string& folder) {
    const std::string path = folder + "/cc";
    vg::test::write_file(path, "#!/bin/sh\necho $$ >\"${0%cc}started\"\nexec sleep 600\n");
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path;
}

bool is_gone(const std::string& process) { return !process.empty() && kill(std::stoi(process), 0) != 0; }

}  // namespace

TEST_CASE("a child that was forked during another thread's evaluation gets an error") {
    RiggedDevice rig;
    Array x = rig.filled(100, 1);
    std::promise<void> inside;
    std::promise<void> forked;
    rig.before_dispatch = [&] {
        inside.set_value();
        forked.get_future().wait();
    };
    auto result = std::async(std::launch::async, [y = x + 1] { return difference(y, 2); });
    inside.get_future().wait();
    const ChildProcess child(
        [&] { return error_of([&] { vg::eval(x * 2); }).find("forked") != std::string::npos; });
    forked.set_value();
    CHECK(child.succeeded());
    CHECK(result.get() == "");

    rig.before_dispatch = [] {};
    CHECK(ChildProcess([&] { return difference(x * 2, 2).empty(); }).succeeded());
}

TEST_CASE("children that are forked beside a busy thread get a result or an error" *
          doctest::test_suite("native_heap")) {
    const Array x = stored(Values(1000, 1));
    CHECK(difference(x + 1, 2) == "");
    std::atomic<bool> done = false;
    auto busy = std::async(std::launch::async, [&] {
        std::string fault;
        while (!done) fault += difference(stored(Values(1000, 1)) + 1, 2);
        return fault;
    });
    for (int k = 0; k < 10; ++k) {
        const ChildProcess child([&] {
            std::string fault;
            error_of([&] { fault = difference(x + 2, 3); });
            return fault.empty();
        });
        CHECK(child.succeeded());
    }
    done = true;
    CHECK(busy.get() == "");
}

TEST_CASE("the interpreter runs beside a compiler that hangs, and an exit ends that compiler") {
    if (!in_child()) {
        const ScratchFolder folder;
        rerun_in_child({"VGPU_TEST_FOLDER=" + folder.path(), "TMPDIR=" + folder.path()});
        CHECK(is_gone(vg::test::read_file(folder / "started")));
        CHECK(std::ranges::distance(std::filesystem::directory_iterator(folder.path())) == 2);  // No litter.
        return;
    }
    const std::string folder = environment("VGPU_TEST_FOLDER");
    // An exit that waited for the time limit would meet the alarm.
    alarm(300);
    RiggedDevice rig(
        {.jit = JitMode::automatic, .compiler = hanging_compiler(folder), .compile_time_limit = 1h});
    Array u = rig.filled(100'000, 0);
    int steps = 0;
    for (; vg::test::read_file(folder + "/started").empty(); ++steps) vg::eval(u += 1);
    CHECK(difference(u + 1, steps + 1) == "");
}

TEST_CASE("a compiler that hangs is stopped at its time limit") {
    const ScratchFolder folder;
    RiggedDevice rig(
        {.jit = JitMode::always, .compiler = hanging_compiler(folder.path()), .compile_time_limit = 200ms});
    CHECK(difference(rig.filled(100, 1) + 1, 2) == "");
    // On a busy machine, it may be stopped before its first line.
    const std::string process = vg::test::read_file(folder / "started");
    CHECK((process.empty() || is_gone(process)));
}

TEST_CASE("no shell reads the compiler's name, and no code is mapped from the cache folder") {
    if (!in_child()) {
        const ScratchFolder cache;
        rerun_in_child({cache_in(cache)});
        return;
    }
    const ScratchFolder folder;
    const std::string compiler = folder / "my 'cc'; $(exit 1)";
    vg::test::write_file(compiler, "#!/bin/sh\nexec cc \"$@\"\n");
    std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
    RiggedDevice compiling({.jit = JitMode::always, .compiler = compiler});
    RiggedDevice loading({.jit = JitMode::always, .compiler = compiler});
    CHECK(difference(compiling.filled(100, 1) + 1, 2) == "");
    CHECK(difference(loading.filled(100, 1) + 1, 2) == "");
    CHECK(vg::stats().compiles > 0);
    CHECK(vg::stats().disk_hits > 0);
    // So the folder may be on a file system that is mounted noexec.
    CHECK(vg::test::read_file("/proc/self/maps").find(environment("VGPU_CACHE_DIR")) == std::string::npos);
}
