#include "backend_cpu/jit/c_compiler.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <span>
#include <sstream>
#include <thread>

#include "backend_cpu/machine/isa.hpp"
#include "ir/base/errors.hpp"

namespace vgpu::cpu {
namespace {

namespace fs = std::filesystem;

/// The compiler may neither fuse nor reorder arithmetic, and integers wrap.
constexpr std::array flags{"-O2",
                           "-ffp-contract=off",
                           "-fno-math-errno",
                           "-fno-trapping-math",
                           "-fwrapv",
                           "-fno-stack-protector",
                           "-w",
                           "-Wno-psabi",
                           "-pipe",
                           "-fPIC",
                           "-shared",
                           "-nostdlib"};

/// The path of a program, or an empty one. Relative folders in PATH are not trusted.
fs::path find_program(const std::string& program) {
    const auto runnable = [](const fs::path& path) { return access(path.c_str(), X_OK) == 0; };
    if (program.find('/') != std::string::npos) return runnable(program) ? program : "";
    const char* variable = std::getenv("PATH");
    std::istringstream folders(variable != nullptr ? variable : "/usr/bin:/bin");
    for (std::string folder; std::getline(folders, folder, ':');) {
        if (folder.starts_with('/') && runnable(fs::path(folder) / program))
            return fs::path(folder) / program;
    }
    return {};
}

/// A new folder that only this user can enter, removed with all that it holds.
class PrivateFolder {
public:
    PrivateFolder() : path_(fs::temp_directory_path() / "vgpu-XXXXXX") {
        if (mkdtemp(path_.data()) == nullptr)
            fail("cannot make {}: {}", path_, std::generic_category().message(errno));
    }
    PrivateFolder(const PrivateFolder&) = delete;
    PrivateFolder& operator=(const PrivateFolder&) = delete;
    ~PrivateFolder() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }

    std::string file(std::string_view name) const { return fmt::format("{}/{}", path_, name); }

private:
    std::string path_;
};

std::string contents(const std::string& path) {
    std::ostringstream text;
    text << std::ifstream(path, std::ios::binary).rdbuf();
    return text.str();
}

/// Starts a command, without a shell, as the leader of a new process group. All that it prints goes to `log`.
pid_t spawn(std::vector<std::string> command, const std::string& log) {
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (std::string& word : command) arguments.push_back(word.data());
    arguments.push_back(nullptr);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT,
                                     S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    pid_t process = 0;
    const int error = posix_spawn(&process, arguments[0], &files, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) fail("cannot start {}: {}", command[0], std::generic_category().message(error));
    return process;
}

/// Asks a process group to end, so that the compiler removes its temporary files, and then insists.
void stop(pid_t process) {
    kill(-process, SIGTERM);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    kill(-process, SIGKILL);
    waitpid(process, nullptr, 0);
}

/// Waits for a process and says whether it succeeded. One that the application has reaped did.
bool succeeds(pid_t process, std::chrono::milliseconds time_limit, const std::atomic<bool>& cancelled) {
    const auto deadline = std::chrono::steady_clock::now() + time_limit;
    int status = 0;
    while (waitpid(process, &status, WNOHANG) == 0) {
        if (cancelled || std::chrono::steady_clock::now() > deadline) {
            stop(process);
            fail("the compiler was stopped before it finished");
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return status == 0;
}

}  // namespace

CCompiler::CCompiler(const std::string& program, std::chrono::milliseconds time_limit)
    : time_limit_(time_limit) {
    const fs::path path = find_program(program);
    std::error_code error;
    const fs::path file = fs::canonical(path, error);
    if (error) return;
    command_ = info(host_isa()).compiler_flags;
    command_.insert(command_.begin(), flags.begin(), flags.end());
    utsname system{};
    uname(&system);
    identity_ = fmt::format("{} ({} bytes, written at {}) on {}", file.string(), fs::file_size(file, error),
                            fs::last_write_time(file, error).time_since_epoch().count(), &system.machine[0]);
    for (const std::string& flag : command_) identity_ += " " + flag;
    command_.insert(command_.begin(), path);
}

std::vector<std::byte> CCompiler::build(std::string_view source, const std::atomic<bool>& cancelled) const {
    const PrivateFolder folder;
    const std::string input = folder.file("kernel.c");
    const std::string output = folder.file("kernel.so");
    const std::string log = folder.file("log");
    if (!(std::ofstream(input) << source << std::flush)) fail("cannot write {}", input);
    std::vector<std::string> command = command_;
    command.insert(command.end(), {input, "-o", output});
    if (!succeeds(spawn(command, log), time_limit_, cancelled))
        fail("{} failed: {:.1000}", command[0], contents(log));
    const std::string library = contents(output);
    const auto bytes = std::as_bytes(std::span(library));
    return {bytes.begin(), bytes.end()};
}

}  // namespace vgpu::cpu
