#include "backend_cpu/jit/c_compiler.hpp"

#include <chrono>
#include <filesystem>
#include <fstream>
#include <span>
#include <sstream>

#include "backend_cpu/machine/isa.hpp"
#include "ir/base/errors.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/machine.hpp"
#include "runtime/os/processes.hpp"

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

std::string contents(const std::string& path) {
    std::ostringstream text;
    text << std::ifstream(path, std::ios::binary).rdbuf();
    return text.str();
}

}  // namespace

CCompiler::CCompiler(const std::string& program, std::chrono::milliseconds time_limit)
    : time_limit_(time_limit) {
    const fs::path path = os::find_program(program);
    std::error_code error;
    const fs::path file = fs::canonical(path, error);
    if (error) return;
    command_ = info(host_isa()).compiler_flags;
    command_.insert(command_.begin(), flags.begin(), flags.end());
    identity_ = fmt::format("{} ({} bytes, written at {}) on {}", file.string(), fs::file_size(file, error),
                            fs::last_write_time(file, error).time_since_epoch().count(), os::architecture());
    for (const std::string& flag : command_) identity_ += " " + flag;
    command_.insert(command_.begin(), path);
}

std::vector<std::byte> CCompiler::build(std::string_view source, const std::atomic<bool>& cancelled) const {
    const os::TemporaryFolder folder;
    const std::string input = folder.file("kernel.c");
    const std::string output = folder.file("kernel.so");
    const std::string log = folder.file("log");
    if (!(std::ofstream(input) << source << std::flush)) fail("cannot write {}", input);
    std::vector<std::string> command = command_;
    command.insert(command.end(), {input, "-o", output});
    if (!os::run_command(command, log, time_limit_, cancelled))
        fail("{} failed: {:.1000}", command[0], contents(log));
    const std::string library = contents(output);
    const auto bytes = std::as_bytes(std::span(library));
    return {bytes.begin(), bytes.end()};
}

}  // namespace vgpu::cpu
