#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdlib>

#include "commands.hpp"

namespace vgpu::command {
namespace {

std::string json_text(const Findings& findings, int indent) {
    return findings.dump(indent, ' ', false,
                         Findings::error_handler_t::replace);  // A path need not be UTF-8.
}

std::string plain_text(const Findings& value) {
    if (value.is_boolean()) return value == true ? "yes" : "no";
    if (value.is_number_float()) return fmt::format("{:g}", value.get<double>());
    if (value.is_string()) return value.get<std::string>();
    return value.empty() ? "none" : json_text(value, -1);
}

/// Lines up objects that have the same plain fields under their names.
void print_table(const Findings& rows, const std::string& indent) {
    std::vector<std::string> lines(rows.size() + 1, indent);
    for (const auto& column : rows.front().items()) {
        const std::size_t start =
            std::ranges::max(lines, {}, &std::string::size).size() + (lines[0] == indent ? 0 : 2);
        for (std::size_t k = 0; k < lines.size(); ++k) {
            lines[k].resize(start, ' ');
            lines[k] += k == 0 ? column.key() : plain_text(rows[k - 1].at(column.key()));
        }
    }
    fmt::print("{}\n", fmt::join(lines, "\n"));
}

void print_text(const Findings& findings, const std::string& indent) {
    for (const auto& item : findings.items()) {
        const Findings& value = item.value();
        if (!value.is_structured() || value.empty()) {
            fmt::print("{}{}: {}\n", indent, item.key(), plain_text(value));
            continue;
        }
        fmt::print("{}{}:\n", indent, item.key());
        value.is_array() ? print_table(value, indent + "  ") : print_text(value, indent + "  ");
    }
}

int run(int argc, char** argv) {
    CLI::App app("Shows what vgpu finds on this machine, and looks after its kernel cache.", "vgpu");
    app.set_version_flag("--version", VGPU_VERSION);
    bool as_json = false;
    app.add_flag("--json", as_json, "Print JSON, for scripts");
    app.fallthrough()->require_subcommand(0, 1);

    std::function<Findings()> chosen;
    const auto add = [&](CLI::App& parent, const char* name, const char* help,
                         const std::function<Findings()>& action) {
        return parent.add_subcommand(name, help)->callback([&chosen, action] { chosen = action; });
    };
    std::vector<std::string> devices;
    std::string prefix;
    add(app, "devices", "List the devices with their limits, and say which one auto picks and why",
        list_devices);
    add(app, "doctor", "Check answers and speed, for a bug report", [&] {
        return doctor(devices);
    })->add_option("--device", devices, "The devices to check; by default the CPU and the default device");
    CLI::App& cache = *app.add_subcommand("cache", "Work on the kernel cache");
    add(cache, "list", "List the entries, the most recently used first", list_cache);
    add(cache, "show", "Describe entries", [&] { return show_cache(prefix); })
        ->add_option("hash", prefix, "The start of an entry's key, or of its kernel's hash")
        ->required();
    add(cache, "verify", "Check every entry and the index, and change nothing", verify_cache);
    add(cache, "clear", "Remove vgpu's files, and no others", clear_cache);
    CLI11_PARSE(app, argc, argv);
    if (!chosen) {
        fmt::print(stderr, "{}", app.help());
        return EXIT_FAILURE;
    }

    const Findings findings = chosen();
    as_json ? fmt::print("{}\n", json_text(findings, 2)) : print_text(findings, "");
    return findings.value("ok", true) ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace vgpu::command

int main(int argc, char** argv) {
    try {
        return vgpu::command::run(argc, argv);
    } catch (const std::exception& error) {
        fmt::print(stderr, "vgpu: {}\n", error.what());
        return EXIT_FAILURE;
    }
}
