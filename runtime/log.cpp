#include "runtime/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <cstdlib>

namespace vgpu::runtime {
namespace {

spdlog::logger* make_logger() {
    // Outside spdlog's registry, so that the application's own logging stays as it is.
    auto* logger = new spdlog::logger("vgpu", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    logger->set_pattern("[vgpu %l] %v");
    logger->set_level(spdlog::level::warn);
    const char* variable = std::getenv("VGPU_LOG");
    const std::string name = variable != nullptr ? variable : "";
    const auto level = spdlog::level::from_str(name);
    if (level != spdlog::level::off || name == "off") {
        logger->set_level(level);
    } else if (!name.empty()) {
        logger->warn("VGPU_LOG is '{}', but it takes trace, debug, info, warn, error, critical or off", name);
    }
    return logger;
}

spdlog::logger& logger() {
    static spdlog::logger* const made = make_logger();  // Never destroyed: global arrays log during exit.
    return *made;
}

void write(spdlog::level::level_enum level, std::string_view message) {
    logger().log(level, spdlog::string_view_t(message.data(), message.size()));
}

}  // namespace

void log_debug(std::string_view message) { write(spdlog::level::debug, message); }
void log_info(std::string_view message) { write(spdlog::level::info, message); }
void log_warning(std::string_view message) { write(spdlog::level::warn, message); }

bool logs_debug() { return logger().should_log(spdlog::level::debug); }

}  // namespace vgpu::runtime
