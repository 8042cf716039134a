#pragma once

#include <cstddef>
#include <deque>
#include <utility>

#include "backend_cpu/machine/memory.hpp"

namespace vgpu::cpu {

/// Memory for the layers of a stencil's planes. Planes that are equal share an area, and the area that was
/// freed last is used first, so that a tile stays in the cache.
class LayerPool {
    struct Area {
        LayerPool* pool;
        std::byte* data;
        int users = 0;
        Area* next_free = nullptr;
    };

public:
    /// A share in an area, or nothing. It may start a little before or after the area does.
    class Layer {
    public:
        Layer() = default;
        explicit Layer(Area* area, std::ptrdiff_t offset = 0) : area_(area), offset_(offset) {
            if (area_ != nullptr) ++area_->users;
        }
        Layer(const Layer& other) : Layer(other.area_, other.offset_) {}
        Layer(Layer&& other) noexcept : area_(std::exchange(other.area_, nullptr)), offset_(other.offset_) {}
        Layer& operator=(Layer other) noexcept {
            std::swap(area_, other.area_);
            offset_ = other.offset_;
            return *this;
        }
        ~Layer() {
            if (area_ != nullptr && --area_->users == 0)
                area_->next_free = std::exchange(area_->pool->free_, area_);
        }

        explicit operator bool() const { return area_ != nullptr; }
        std::byte* data() const { return area_->data + offset_; }
        std::ptrdiff_t offset() const { return offset_; }
        bool is_shared() const { return area_->users > 1; }
        Layer moved_by(std::ptrdiff_t bytes) const { return Layer(area_, offset_ + bytes); }

    private:
        Area* area_ = nullptr;
        std::ptrdiff_t offset_ = 0;
    };

    /// Each area has room for `bytes`, and for `margin` before and after those.
    LayerPool(std::size_t bytes, std::size_t margin, Scratch& scratch)
        : bytes_(bytes + 2 * margin), margin_(margin), scratch_(scratch) {}

    /// It holds anything.
    Layer take() {
        if (free_ != nullptr) return Layer(std::exchange(free_, free_->next_free));
        return Layer(&areas_.emplace_back(Area{this, scratch_.bytes(bytes_) + margin_}));
    }

private:
    std::size_t bytes_;
    std::size_t margin_;
    Scratch& scratch_;
    std::deque<Area> areas_;
    Area* free_ = nullptr;
};

using Layer = LayerPool::Layer;

}  // namespace vgpu::cpu
