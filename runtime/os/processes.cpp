#include "runtime/os/processes.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <sstream>
#include <thread>

#include "ir/base/errors.hpp"

namespace vgpu::os {
namespace {

namespace fs = std::filesystem;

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

/// Asks a process group to end, so that it removes its temporary files, and then insists.
void stop(pid_t process) {
    kill(-process, SIGTERM);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    kill(-process, SIGKILL);
    waitpid(process, nullptr, 0);
}

}  // namespace

bool is_main_thread() { return gettid() == getpid(); }

void at_exit_with_status(void (*handler)(int, void*)) { on_exit(handler, nullptr); }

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

bool run_command(std::vector<std::string> command, const std::string& log,
                 std::chrono::milliseconds time_limit, const std::atomic<bool>& cancelled) {
    const std::string program = command.front();
    const pid_t process = spawn(std::move(command), log);
    const auto deadline = std::chrono::steady_clock::now() + time_limit;
    int status = 0;  // It stays so if the application has reaped the process.
    while (waitpid(process, &status, WNOHANG) == 0) {
        if (cancelled || std::chrono::steady_clock::now() > deadline) {
            stop(process);
            fail("{} was stopped before it finished", program);
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return status == 0;
}

}  // namespace vgpu::os
