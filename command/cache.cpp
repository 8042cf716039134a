#include <algorithm>
#include <array>
#include <ctime>

#include "commands.hpp"
#include "ir/base/errors.hpp"
#include "runtime/cache/entry.hpp"
#include "runtime/cache/index.hpp"
#include "runtime/settings.hpp"

namespace vgpu::command {
namespace {

struct EntryFile {
    std::string name;
    os::FileStatus status;

    std::string key() const { return name.substr(0, name.find('.')); }
};

/// The cache as it is. No command makes the folder.
struct Cache {
    Cache() : folder(open(path)) {
        if (!folder) return;
        for (const std::string& name : folder->names()) {
            if (!runtime::cache::is_entry_name(name)) continue;
            if (const auto status = folder->status(name)) files.push_back({name, *status});
        }
        std::ranges::sort(files, std::greater(),
                          [](const EntryFile& file) { return file.status.modified_ns; });
    }

    static std::optional<os::PrivateFolder> open(const std::string& folder_path) {
        if (folder_path.empty()) fail("there is no cache: set VGPU_CACHE_DIR, XDG_CACHE_HOME or HOME");
        try {
            return os::PrivateFolder::open(folder_path);
        } catch (const Error& error) {
            fail("the cache in {}: {}", folder_path, error.what());
        }
    }

    std::optional<runtime::cache::Entry> read(const EntryFile& file) const {
        return folder ? runtime::cache::read_entry(*folder, file.name) : std::nullopt;
    }

    std::string path = runtime::settings().cache_dir;
    std::optional<os::PrivateFolder> folder;
    std::vector<EntryFile> files;  ///< The most recently used first.
};

std::string utc_time(std::int64_t nanoseconds) {
    const std::time_t seconds = nanoseconds / 1'000'000'000;
    std::tm fields{};
    gmtime_r(&seconds, &fields);
    std::array<char, 32> text{};
    return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", &fields)};
}

}  // namespace

Findings list_cache() {
    constexpr std::size_t short_hash = 8;
    const Cache cache;
    Findings entries = Findings::array();
    std::int64_t bytes = 0;
    for (const EntryFile& file : cache.files) {
        const auto entry = cache.read(file);
        entries.push_back({{"key", file.key()},
                           {"kernel", entry ? ir::to_hex(entry->kernel).substr(0, short_hash) : "damaged"},
                           {"bytes", file.status.bytes},
                           {"used", utc_time(file.status.modified_ns)},
                           {"toolchain", entry ? entry->toolchain : ""}});
        bytes += file.status.bytes;
    }
    return {{"folder", cache.path}, {"count", cache.files.size()}, {"bytes", bytes}, {"entries", entries}};
}

Findings show_cache(const std::string& prefix) {
    const Cache cache;
    Findings found = Findings::object();
    for (const EntryFile& file : cache.files) {
        const auto entry = cache.read(file);
        if (!file.key().starts_with(prefix) && !(entry && ir::to_hex(entry->kernel).starts_with(prefix)))
            continue;
        Findings& fields = found[file.key()] = {{"file", cache.path + '/' + file.name},
                                                {"bytes", file.status.bytes},
                                                {"used", utc_time(file.status.modified_ns)},
                                                {"whole", entry.has_value()}};
        if (!entry) continue;
        fields["kernel"] = ir::to_hex(entry->kernel);
        fields["toolchain"] = entry->toolchain;
        fields["code_bytes"] = entry->payload.size();
    }
    if (found.empty()) fail("no key or kernel in {} starts with '{}'", cache.path, prefix);
    return found;
}

Findings verify_cache() {
    const Cache cache;
    Findings damaged = Findings::array();
    for (const EntryFile& file : cache.files) {
        if (!cache.read(file)) damaged.push_back({{"key", file.key()}, {"bytes", file.status.bytes}});
    }
    const bool has_index = cache.folder && runtime::cache::has_own_index(*cache.folder);
    const bool index_is_sound = !has_index || runtime::cache::index_is_whole(*cache.folder);
    Findings findings{{"folder", cache.path},
                      {"whole", cache.files.size() - damaged.size()},
                      {"damaged", damaged},
                      {"index", !has_index ? "missing" : (index_is_sound ? "whole" : "damaged")},
                      {"ok", damaged.empty() && index_is_sound}};
    if (findings["ok"] == false)
        findings["advice"] = "what is damaged is never used, and is made again when it is needed";
    return findings;
}

Findings clear_cache() {
    const Cache cache;
    Findings stuck = Findings::array();
    std::int64_t bytes = 0;
    if (cache.folder) {
        for (const EntryFile& file : cache.files) {
            cache.folder->remove(file.name);
            if (cache.folder->status(file.name)) {
                stuck.push_back({{"key", file.key()}});
            } else {
                bytes += file.status.bytes;
            }
        }
        for (const std::string& name : cache.folder->names()) cache.folder->remove_if_abandoned(name);
        runtime::cache::remove_own_index(*cache.folder);
    }
    return {{"folder", cache.path},
            {"removed", cache.files.size() - stuck.size()},
            {"bytes", bytes},
            {"not_removed", stuck},
            {"ok", stuck.empty()}};
}

}  // namespace vgpu::command
