#pragma once

// Arrays and your own memory, with no copy between them where the device allows.

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "vgpu/array.hpp"
#include "vgpu/creation.hpp"

namespace vgpu {

class Borrow;

namespace detail {

struct HostBytes {
    const void* data = nullptr;
    std::shared_ptr<const void> keeper;
};

Borrow borrow_memory(const void* elements, std::size_t count, DType type, const Shape& shape);
HostBytes view_memory(const Array& a, DType type);
Array write_memory(const Shape& shape, DType type, Callback<void, void*, std::size_t> write);

}  // namespace detail

/// Your memory or GL buffer as an array. vgpu never writes to it. You keep it alive and unchanged until the
/// borrow ends; arrays that still need its elements then get a copy, so they may outlive the borrow.
class [[nodiscard]] Borrow {
public:
    Borrow(Borrow&& other) noexcept
        : array_(std::move(other.array_)),
          shape_(other.shape_),
          active_(std::exchange(other.active_, false)) {}
    /// Ends this borrow first.
    Borrow& operator=(Borrow&& other) noexcept;
    ~Borrow();

    /// Throws once the borrow has ended.
    Array array() const;
    /// Ends the borrow now. It throws if the copy fails, which the destructor can only leave to the arrays
    /// that needed the copy.
    void end();

private:
    friend class GlContext;
    friend Borrow detail::borrow_memory(const void*, std::size_t, DType, const Shape&);

    Borrow(Array array, const Shape& shape) : array_(std::move(array)), shape_(shape) {}

    Array array_;  ///< For complex elements, their parts.
    Shape shape_;
    bool active_ = true;
};

/// Borrows a vector, a span or any other contiguous range, as an array on the device "cpu".
template <detail::Elements Range>
Borrow borrow(const Range& elements, const Shape& shape = {-1}) {
    return detail::borrow_memory(std::data(elements), std::size(elements),
                                 detail::dtype_of<detail::ElementOf<Range>>(), shape);
}
/// A temporary vector would be gone before the borrow ends.
template <detail::Element T, class Allocator>
void borrow(const std::vector<T, Allocator>&& elements, const Shape& shape = {}) = delete;

/// An array's elements in row-major order, where the host can read them. They stay as they are while the view
/// or a copy of it lives, whatever happens to the array. On a GPU with memory of its own they are a copy,
/// and so are complex ones.
template <detail::Element T>
class HostView {
public:
    /// Waits for the elements. T must be their type.
    explicit HostView(const Array& a)
        : bytes_(detail::view_memory(a, detail::dtype_of<T>())), size_(static_cast<std::size_t>(a.size())) {}
    // A move copies, so that no view ever dangles.
    HostView(const HostView&) = default;
    HostView& operator=(const HostView&) = default;

    const T* data() const { return static_cast<const T*>(bytes_.data); }
    std::size_t size() const { return size_; }
    const T* begin() const { return data(); }
    const T* end() const { return data() + size_; }
    const T& operator[](std::size_t position) const { return data()[position]; }

private:
    detail::HostBytes bytes_;
    std::size_t size_;
};

/// An array on the default device whose elements `write(std::span<T>)` sets, every one, before this returns.
/// The span is the array's own memory, unless the device is a GPU with memory of its own.
template <detail::Element T, std::invocable<std::span<T>> Write>
Array array_from(const Shape& shape, Write&& write) {
    return detail::write_memory(shape, detail::dtype_of<T>(), [&](void* elements, std::size_t count) {
        write(std::span<T>(static_cast<T*>(elements), count));
    });
}

}  // namespace vgpu
