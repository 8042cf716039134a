#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

namespace vgpu::test {

/// Runs `job` in a forked child, which succeeds if it returns true. A child that hangs is ended by an alarm.
class ChildProcess {
public:
    template <class Job>
    explicit ChildProcess(const Job& job) : id_(fork()) {
        if (id_ != 0) return;
        alarm(60);
        try {
            std::_Exit(job() ? EXIT_SUCCESS : EXIT_FAILURE);
        } catch (...) {
            std::_Exit(EXIT_FAILURE);
        }
    }

    /// Waits for the child. Call it once.
    [[nodiscard]] bool succeeded() const {
        int status = 0;
        return waitpid(id_, &status, 0) == id_ && WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SUCCESS;
    }

private:
    pid_t id_;
};

}  // namespace vgpu::test
