#pragma once

#include <cstdint>
#include <list>
#include <unordered_map>

#include "ir/base/hash.hpp"

namespace vgpu::runtime {

/// A map that forgets the entries used longest ago, once their weights add up to more than its capacity.
template <class T>
class LruCache {
public:
    explicit LruCache(std::int64_t capacity) : capacity_(capacity) {}

    /// Null if there is no such entry.
    const T* find(const ir::Hash& key) {
        const auto found = index_.find(key);
        if (found == index_.end()) return nullptr;
        entries_.splice(entries_.begin(), entries_, found->second);
        return &found->second->value;
    }

    /// The key must be new.
    const T& insert(const ir::Hash& key, T value, std::int64_t weight) {
        for (weight_ += weight; weight_ > capacity_ && !entries_.empty(); entries_.pop_back()) {
            weight_ -= entries_.back().weight;
            index_.erase(entries_.back().key);
        }
        entries_.push_front({key, std::move(value), weight});
        index_[key] = entries_.begin();
        return entries_.front().value;
    }

private:
    struct Entry {
        ir::Hash key;
        T value;
        std::int64_t weight;
    };

    std::int64_t capacity_;
    std::int64_t weight_ = 0;
    std::list<Entry> entries_;
    std::unordered_map<ir::Hash, typename std::list<Entry>::iterator, ir::Hash::Hasher> index_;
};

}  // namespace vgpu::runtime
