#include "runtime/inspect/dump.hpp"

#include <fmt/core.h>

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <fstream>

#include "runtime/log.hpp"
#include "runtime/settings.hpp"

namespace vgpu::runtime {

void dump_source(const ir::Hash& kernel, std::string_view extension, std::string_view source) {
    const std::string& folder = settings().dump_dir;
    if (folder.empty()) return;

    // One kernel has a source for each API and kind of math, and each gets its own file.
    const std::string path = fmt::format("{}/{:.16}-{:.6}.{}", folder, ir::to_hex(kernel),
                                         ir::to_hex(ir::hash_text(source)), extension);
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (!error && !(std::ofstream(path) << source << std::flush))
        error.assign(errno, std::generic_category());

    static std::atomic<bool> warned = false;
    if (error && !warned.exchange(true)) {
        log_warning(fmt::format("VGPU_DUMP: cannot write {}: {}", path, error.message()));
    }
}

}  // namespace vgpu::runtime
