#include "runtime/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <cstdlib>

namespace vgpu::runtime {
namespace {

using Level = spdlog::level::level_enum;

/// Messages are rare, so each has a logger of its own. That needs no lock, which a forked child could inherit
/// locked, and it stays outside spdlog's registry, so that the application's own logging stays as it is.
void print(Level level, std::string_view message) {
    spdlog::logger logger("vgpu", std::make_shared<spdlog::sinks::stderr_sink_st>());
    logger.set_pattern("[vgpu %l] %v");
    logger.set_level(level);
    logger.log(level, spdlog::string_view_t(message.data(), message.size()));
}

Level read_threshold() {
    const char* variable = std::getenv("VGPU_LOG");
    const std::string name = variable != nullptr ? variable : "";
    const Level level = spdlog::level::from_str(name);
    if (level != Level::off || name == "off") return level;
    if (!name.empty()) {
        print(Level::warn,
              fmt::format("VGPU_LOG is '{}', but it takes trace, debug, info, warn, error, critical or off",
                          name));
    }
    return Level::warn;
}

bool logs(Level level) {
    static const Level threshold = read_threshold();
    return level >= threshold;
}

void write(Level level, std::string_view message) {
    if (logs(level)) print(level, message);
}

}  // namespace

void log_debug(std::string_view message) { write(Level::debug, message); }
void log_info(std::string_view message) { write(Level::info, message); }
void log_warning(std::string_view message) { write(Level::warn, message); }

bool logs_debug() { return logs(Level::debug); }

}  // namespace vgpu::runtime
