#include "runtime/cache/entry.hpp"

#include <fmt/core.h>

#include <array>
#include <cstring>

namespace vgpu::runtime::cache {
namespace {

constexpr std::array<char, 8> magic{'v', 'g', 'p', 'u', 'k', 'e', 'r', 'n'};
constexpr std::uint32_t version = 1;
constexpr std::string_view entry_suffix = ".kernel";
constexpr std::size_t hash_digits = 32;
constexpr std::int64_t most_entry_bytes = std::int64_t{1} << 28;

/// The toolchain follows it, then the payload, then a hash of all that came before.
struct Header {
    std::array<char, 8> magic;
    std::uint32_t version;
    std::uint32_t toolchain_bytes;
    ir::Hash key;
    ir::Hash kernel;
};

template <class T>
void append(std::string& file, std::span<const T> values) {
    file.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

template <class T>
T value_at(std::string_view file, std::size_t offset) {
    T value{};
    std::memcpy(&value, file.data() + offset, sizeof value);
    return value;
}

ir::Hash hash_of(const CacheKey& key) {
    return ir::hash_text(fmt::format("{} {} {} {}{}", version, ir::to_hex(key.kernel), key.toolchain.size(),
                                     key.toolchain, key.source));
}

std::string name_of(const ir::Hash& key) { return ir::to_hex(key).append(entry_suffix); }

}  // namespace

std::string entry_name(const CacheKey& key) { return name_of(hash_of(key)); }

bool is_entry_name(std::string_view name) {
    return name.find_first_not_of("0123456789abcdef") == hash_digits &&
           name.substr(hash_digits) == entry_suffix;
}

void write_entry(const os::PrivateFolder& folder, const CacheKey& key, std::span<const std::byte> payload) {
    const Header header{magic, version, static_cast<std::uint32_t>(key.toolchain.size()), hash_of(key),
                        key.kernel};
    std::string file;
    append(file, std::span(&header, 1));
    file.append(key.toolchain);
    append(file, payload);
    const ir::Hash checksum = ir::hash_text(file);
    append(file, std::span(&checksum, 1));
    folder.write(name_of(header.key), file);
}

std::optional<Entry> read_entry(const os::PrivateFolder& folder, const std::string& name) {
    const auto file = folder.read(name, most_entry_bytes);
    if (!file || file->size() < sizeof(Header) + sizeof(ir::Hash)) return std::nullopt;
    const std::string_view checked(file->data(), file->size() - sizeof(ir::Hash));
    if (ir::hash_text(checked) != value_at<ir::Hash>(*file, checked.size())) return std::nullopt;

    const auto header = value_at<Header>(checked, 0);
    const std::string_view body = checked.substr(sizeof header);
    if (header.magic != magic || header.version != version || name_of(header.key) != name ||
        header.toolchain_bytes > body.size()) {
        return std::nullopt;
    }
    return Entry{header.kernel, std::string(body.substr(0, header.toolchain_bytes)),
                 std::string(body.substr(header.toolchain_bytes))};
}

}  // namespace vgpu::runtime::cache
