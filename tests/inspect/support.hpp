#pragma once

#include <doctest/doctest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <string>

#include "scratch_folder.hpp"

#define CHECK_HAS(text, part) CHECK(std::string(text).c_str() == doctest::Contains(std::string(part).c_str()))

struct Outcome {
    int status = 0;
    std::string output;
    std::string errors;
};

/// Runs a line of shell in a folder.
inline Outcome run_in(const vgpu::test::ScratchFolder& folder, const std::string& line) {
    // NOLINTNEXTLINE(bugprone-command-processor)
    const int status = std::system(("cd '" + folder.path() + "' && " + line + " >output 2>errors").c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, vgpu::test::read_file(folder / "output"),
            vgpu::test::read_file(folder / "errors")};
}

inline void check_compiles(const std::string& source, const std::string& file, const std::string& compiler) {
    const vgpu::test::ScratchFolder folder;
    vgpu::test::write_file(folder / file, source);
    const Outcome outcome = run_in(folder, compiler + " " + file);
    INFO(source, outcome.output, outcome.errors);
    CHECK(outcome.status == 0);
}
