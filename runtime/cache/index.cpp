#include "runtime/cache/index.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "runtime/cache/entry.hpp"

namespace vgpu::runtime::cache {
namespace {

using nlohmann::json;

constexpr int index_version = 1;
constexpr const char* index_name = "index.json";
constexpr const char* lock_name = "index.lock";
constexpr std::int64_t most_index_bytes = std::int64_t{1} << 28;
constexpr std::int64_t typical_record_bytes = 256;

/// The first line opens the JSON object with a hash of all other lines.
std::string first_line(std::string_view rest) {
    return fmt::format("{{\"checksum\": \"{}\",", ir::to_hex(ir::hash_text(rest)));
}

std::optional<std::string> read_whole_index(const os::PrivateFolder& folder) {
    auto text = folder.read(index_name, most_index_bytes);
    const std::size_t end = text ? text->find('\n') : std::string::npos;
    if (end == std::string::npos || !text->starts_with(first_line(std::string_view(*text).substr(end)))) {
        return std::nullopt;
    }
    return text;
}

/// The records by file name. An index that is missing, damaged or of another version has none.
json read_records(const os::PrivateFolder& folder) {
    json index = json::parse(read_whole_index(folder).value_or(""), nullptr, false);
    if (!index.is_object() || index["version"] != index_version) return json::object();
    return std::move(index["entries"]);
}

void write_records(const os::PrivateFolder& folder, json records) {
    json index = {{"version", index_version}};
    index["entries"] = std::move(records);
    // A driver's name need not be UTF-8.
    const std::string rest = index.dump(1, ' ', false, json::error_handler_t::replace).substr(1) + '\n';
    folder.write(index_name, first_line(rest) + rest);
}

std::optional<json> describe(const os::PrivateFolder& folder, const std::string& name) {
    const auto entry = read_entry(folder, name);
    const auto status = folder.status(name);
    if (!entry || !status) return std::nullopt;
    return json{{"kernel", ir::to_hex(entry->kernel)},
                {"toolchain", entry->toolchain},
                {"size", status->bytes},
                {"time", status->modified_ns / 1'000'000'000}};
}

/// The records of the entries that are in the folder. Clears away what is ours but of no use.
json reconcile(const os::PrivateFolder& folder, json known) {
    json records = json::object();
    for (const std::string& name : folder.names()) {
        if (!is_entry_name(name)) {
            folder.remove_if_abandoned(name);
        } else if (known.contains(name)) {
            records[name] = std::move(known[name]);
        } else if (auto record = describe(folder, name)) {
            records[name] = std::move(*record);
        } else {
            folder.remove(name);
        }
    }
    return records;
}

std::int64_t size_of(const json& record) { return record.at("size").get<std::int64_t>(); }

void evict(const os::PrivateFolder& folder, json& records, std::int64_t most_bytes) {
    std::int64_t bytes = 0;
    for (const json& record : records) bytes += size_of(record);
    if (bytes <= most_bytes) return;

    std::vector<std::pair<std::int64_t, std::string>> by_last_use;
    for (const auto& item : records.items()) {
        by_last_use.emplace_back(folder.status(item.key()).value_or(os::FileStatus{}).modified_ns,
                                 item.key());
    }
    std::ranges::sort(by_last_use);
    for (const auto& [last_use, name] : by_last_use) {
        if (bytes <= most_bytes / 4 * 3) break;  // With room to spare, so that this is seldom needed.
        bytes -= size_of(records[name]);
        records.erase(name);
        folder.remove(name);
    }
}

}  // namespace

bool index_is_whole(const os::PrivateFolder& folder) { return read_whole_index(folder).has_value(); }

bool has_own_index(const os::PrivateFolder& folder) {
    const std::string text = folder.read(index_name, most_index_bytes).value_or("");
    const std::string line = first_line("");
    return text.find('\n') == line.size() && text.starts_with(line.substr(0, line.find(' ')));
}

void remove_own_index(const os::PrivateFolder& folder) {
    if (!has_own_index(folder)) return;
    folder.remove(index_name);
    if (folder.status(lock_name).value_or(os::FileStatus{}).bytes == 0) folder.remove(lock_name);
}

std::int64_t estimate_indexed_entries(const os::PrivateFolder& folder) {
    return folder.status(index_name).value_or(os::FileStatus{}).bytes / typical_record_bytes;
}

void update_index(const os::PrivateFolder& folder, std::int64_t most_bytes) {
    const os::PrivateFolder::Lock lock(folder, lock_name);
    json records = reconcile(folder, read_records(folder));
    evict(folder, records, most_bytes);
    write_records(folder, std::move(records));
}

}  // namespace vgpu::runtime::cache
