#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace vgpu::command {

/// What a command found, to be printed as it is or as text. With "ok" false, the command has failed.
using Findings = nlohmann::ordered_json;

Findings describe_device(const std::string& name);
/// What `auto` picks, and why that is no GPU.
Findings automatic_choice();
Findings list_devices();
/// Checks the named devices or, without any, the CPU and the default device.
Findings doctor(std::vector<std::string> devices);

Findings list_cache();
/// `prefix` starts the key of an entry, or the hash of its kernel.
Findings show_cache(const std::string& prefix);
Findings verify_cache();
Findings clear_cache();

}  // namespace vgpu::command
