#pragma once

#include <doctest/doctest.h>
#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdlib>
#include <string>

#include "scratch_folder.hpp"

namespace vgpu::test {

/// Runs examples as a user does, in an empty folder.
struct Shell {
    /// Takes an example's name and its options, and gives all that it printed.
    std::string run(const std::string& command, int expected_status = EXIT_SUCCESS) const {
        // NOLINTNEXTLINE(bugprone-command-processor)
        const int status = std::system(
            fmt::format("cd '{}' && '{}'/{} >log 2>&1", folder.path(), VGPU_EXAMPLES, command).c_str());
        std::string output = read_file(folder / "log");
        INFO(command, "\n", output);
        CHECK((WIFEXITED(status) ? WEXITSTATUS(status) : -1) == expected_status);
        return output;
    }

    void check_fails(const std::string& command, const char* cause) const {
        CHECK(run(command, EXIT_FAILURE).c_str() == doctest::Contains(cause));
    }

    ScratchFolder folder;
};

}  // namespace vgpu::test
