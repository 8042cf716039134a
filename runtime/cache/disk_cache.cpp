#include "runtime/cache/disk_cache.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <exception>
#include <utility>

#include "runtime/cache/entry.hpp"
#include "runtime/cache/index.hpp"
#include "runtime/log.hpp"
#include "runtime/settings.hpp"

namespace vgpu::runtime {
namespace {

/// Updating the index takes time in proportion to its length. So it waits until the new entries amount to one
/// part in this many, of the index or of the size limit, which keeps the cost of a store constant.
constexpr std::int64_t backlog_ratio = 16;

}  // namespace

DiskCache::DiskCache(std::string folder, std::int64_t most_bytes)
    : folder_(std::move(folder)), most_bytes_(most_bytes) {}

template <class Action>
void DiskCache::attempt(const Action& action) {
    if (folder_.empty()) return;
    try {
        action();
    } catch (const std::exception& error) {
        const auto log = warned_.exchange(true) ? log_debug : log_warning;
        log(fmt::format(
            "kernel cache in {}: {}. Results are not affected, but programs may start more slowly", folder_,
            error.what()));
    }
}

std::optional<std::vector<std::byte>> DiskCache::load(const CacheKey& key) {
    std::optional<std::vector<std::byte>> payload;
    attempt([&] {
        const auto folder = os::PrivateFolder::open(folder_);
        if (!folder) return;
        const std::string name = cache::entry_name(key);
        const auto entry = cache::read_entry(*folder, name);
        if (!entry) return;
        const auto bytes = std::as_bytes(std::span(entry->payload));
        payload.emplace(bytes.begin(), bytes.end());
        folder->touch(name);
        // A program that stores nothing still mends the index.
        if (!index_checked_.exchange(true) && !cache::index_is_whole(*folder)) update_index(*folder);
    });
    return payload;
}

void DiskCache::store(const CacheKey& key, std::span<const std::byte> payload) {
    attempt([&] {
        const auto folder = os::PrivateFolder::create(folder_);
        cache::write_entry(folder, key, payload);
        const std::int64_t entries = ++backlog_entries_;
        const std::int64_t bytes = backlog_bytes_ += std::ssize(payload);
        if (entries * backlog_ratio >= cache::estimate_indexed_entries(folder) ||
            bytes * backlog_ratio >= most_bytes_) {
            update_index(folder);
        }
    });
}

void DiskCache::flush() {
    if (backlog_entries_ == 0) return;
    attempt([&] {
        if (const auto folder = os::PrivateFolder::open(folder_)) update_index(*folder);
    });
}

void DiskCache::update_index(const os::PrivateFolder& folder) {
    backlog_entries_ = 0;
    backlog_bytes_ = 0;
    cache::update_index(folder, most_bytes_);
}

DiskCache& disk_cache() {
    static DiskCache* const shared = [] {
        auto* created = new DiskCache(settings().cache_dir);  // Never destroyed: needed during exit.
        std::atexit([] { disk_cache().flush(); });
        return created;
    }();
    return *shared;
}

}  // namespace vgpu::runtime
