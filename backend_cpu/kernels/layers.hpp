#pragma once

#include <cstddef>
#include <deque>
#include <utility>
#include <vector>

#include "backend_cpu/machine/memory.hpp"

namespace vgpu::cpu {

/// Memory for the layers of a stencil's planes. Planes that are equal share an area, and the area that was
/// freed last is used first, so that a tile stays in the cache.
class LayerPool {
    struct Area {
        LayerPool* pool;
        std::byte* data;
        int users = 0;
    };

public:
    /// A share in an area, or nothing.
    class Layer {
    public:
        Layer() = default;
        explicit Layer(Area* area) : area_(area) {
            if (area_ != nullptr) ++area_->users;
        }
        Layer(const Layer& other) : Layer(other.area_) {}
        Layer(Layer&& other) noexcept : area_(std::exchange(other.area_, nullptr)) {}
        Layer& operator=(Layer other) noexcept {
            std::swap(area_, other.area_);
            return *this;
        }
        ~Layer() {
            if (area_ != nullptr && --area_->users == 0) area_->pool->free_.push_back(area_);
        }

        explicit operator bool() const { return area_ != nullptr; }
        std::byte* data() const { return area_->data; }

    private:
        Area* area_ = nullptr;
    };

    /// Each area has room for `bytes`, and for `margin` before and after those.
    LayerPool(std::size_t bytes, std::size_t margin, Scratch& scratch)
        : bytes_(bytes + 2 * margin), margin_(margin), scratch_(scratch) {}

    /// It holds anything.
    Layer take() {
        if (free_.empty()) {
            free_.reserve(areas_.size() + 1);  // So that giving one back cannot fail.
            return Layer(&areas_.emplace_back(Area{this, scratch_.bytes(bytes_) + margin_}));
        }
        Area* const area = free_.back();
        free_.pop_back();
        return Layer(area);
    }

private:
    std::size_t bytes_;
    std::size_t margin_;
    Scratch& scratch_;
    std::deque<Area> areas_;
    std::vector<Area*> free_;
};

using Layer = LayerPool::Layer;

}  // namespace vgpu::cpu
