#include "indexing.hpp"

#include "conversions.hpp"
#include "errors.hpp"
#include "frontend/array/views.hpp"
#include "frontend/indexing/assignment.hpp"
#include "frontend/indexing/indices.hpp"
#include "frontend/indexing/subscripts.hpp"
#include "vgpu/complex.hpp"

namespace vgpu::python {

using namespace frontend;

namespace {

using Kind = Access::SubscriptKind;

slice slice_from(nb::handle object) {
    const auto& given = *reinterpret_cast<PySliceObject*>(object.ptr());
    const auto bound = [](PyObject* part) {
        return part == Py_None ? detail::Bound() : integer_in(part, nullptr);
    };
    return {bound(given.start), bound(given.stop), bound(given.step)};
}

/// A scalar index gives a view, so it is read, unless it is only traced or the result is a scalar too.
Subscript subscript_from(nb::handle object, bool may_give_view) {
    PyObject* const raw = object.ptr();
    if (PyLong_CheckExact(raw)) return integer_in(object, PyExc_IndexError);
    if (PySlice_Check(raw)) return slice_from(object);
    if (object.is_none()) return newaxis;
    if (raw == Py_Ellipsis) return ellipsis;
    Ndarray* const a = as_ndarray(object);
    if (a == nullptr) {
        const nb::object converted = package_item("as_index")(object);
        return subscript_from(converted, may_give_view);
    }
    Array indices = a->read();
    const bool is_read = a->is_scalar && ir::is_integer(a->type()) && node_of(indices).open_loop == 0 &&
                         (may_give_view || node_of(indices).is_element);
    return is_read ? Subscript(integer_in(object, PyExc_IndexError)) : Subscript(std::move(indices));
}

std::vector<Subscript> subscripts_from(Ndarray& a, nb::handle key) {
    const bool is_tuple = PyTuple_Check(key.ptr());
    const std::size_t count = is_tuple ? nb::len(key) : 1;
    const auto item = [&](std::size_t k) {
        return is_tuple ? nb::handle(PyTuple_GetItem(key.ptr(), static_cast<Py_ssize_t>(k))) : key;
    };
    bool may_give_view = a.shape().size() > count;
    for (std::size_t k = 0; k < count; ++k)
        may_give_view |= PySlice_Check(item(k).ptr()) || item(k).is_none() || item(k).ptr() == Py_Ellipsis;
    std::vector<Subscript> subscripts;
    subscripts.reserve(count);
    for (std::size_t k = 0; k < count; ++k) subscripts.push_back(subscript_from(item(k), may_give_view));
    return subscripts;
}

/// Where the element is in the shared array, if the subscripts are one integer for each axis.
std::optional<std::int64_t> element_in(Ndarray& a, std::span<const Subscript> subscripts) {
    if (!a.layout) return element_position(a.value, subscripts);
    const Layout& layout = *a.layout;
    if (subscripts.size() != layout.shape.size() || layout.part != Part::whole) return std::nullopt;
    std::int64_t position = layout.offset;
    for (int axis = 0; axis < ir::rank_of(layout.shape); ++axis) {
        if (Access::kind(subscripts[axis]) != Kind::position) return std::nullopt;
        position +=
            layout.strides[axis] *
            checked_index("index", Access::range(subscripts[axis]).start.value_or(0), layout.shape, axis);
    }
    return position;
}

Layout sliced_layout(const Layout& whole, std::span<const Subscript> subscripts) {
    const auto [shape, map] = select_region(whole.shape, subscripts);
    Layout layout{shape, {}, whole.offset, whole.frame, whole.part};
    for (int k = 0; k < ir::rank_of(whole.shape); ++k) {
        layout.offset += map.start[k] * whole.strides[k];
        if (map.step[k] != 0) layout.strides[map.axis[k]] = map.step[k] * whole.strides[k];
    }
    return layout;
}

bool has_ellipsis(std::span<const Subscript> subscripts) {
    return std::ranges::count(subscripts, Kind::other_axes, Access::kind) > 0;
}

nb::object selected(Ndarray& a, nb::handle key) {
    const std::vector<Subscript> subscripts = subscripts_from(a, key);
    if (has_arrays(subscripts))
        return new_result(unlocked([&, whole = a.read()] { return whole(subscripts); }));
    if (const auto position = element_in(a, subscripts))
        return new_result(
            unlocked([&, shared = a.owner().value] { return select_element(shared, *position); }));
    const Layout layout = sliced_layout(a.whole_layout(), subscripts);
    const nb::object view = new_view(a, layout);
    return layout.shape.empty() && !has_ellipsis(subscripts) ? new_result(as_ndarray(view)->read()) : view;
}

/// As in NumPy, a complex array loses its imaginary part with a warning.
OwnedOperand assignable(nb::handle object, DType type) {
    std::optional<OwnedOperand> plain = plain_value(object);
    OwnedOperand value =
        plain ? std::move(*plain) : any_value(package_item("asarray")(object, dtype_object(type)));
    if (value.array && ir::is_complex(value.type) && !ir::is_complex(type) && type != bool_) {
        package_item("warn_of_imaginary_parts")();
        value.array = real(*value.array);
    }
    return value;
}

void assign(Ndarray& a, nb::handle key, nb::handle object) {
    a.check_writeable();
    const std::vector<Subscript> subscripts = subscripts_from(a, key);
    if (has_arrays(subscripts)) {
        const OwnedOperand value = assignable(object, a.type());
        return a.modify([&](const Array& old) {
            Array changed = old;
            changed(subscripts) = value.operand();
            return changed;
        });
    }
    if (const auto position = element_in(a, subscripts)) {
        const OwnedOperand value = assignable(object, a.type());
        // It keeps the lock, since it writes in place.
        write_element(a.owner().value, *position, value.operand());
        return;
    }
    const Layout layout = sliced_layout(a.whole_layout(), subscripts);
    // `a[key] += b` ends by assigning the view to itself.
    if (Ndarray* const source = as_ndarray(object);
        source != nullptr && source->base == &a.owner() && *source->layout == layout)
        return;
    const OwnedOperand value = assignable(object, a.type());
    as_ndarray(new_view(a, layout))->write(value.operand());
}

}  // namespace

PyObject* get_subscript(PyObject* self, PyObject* key) {
    return object_from([&] { return selected(*as_ndarray(self), key); });
}

int set_subscript(PyObject* self, PyObject* key, PyObject* value) {
    return in_slot(-1, [&] {
        if (value == nullptr) raise_error(PyExc_ValueError, "cannot delete array elements");
        assign(*as_ndarray(self), key, value);
        return 0;
    });
}

void add_at(Ndarray& a, nb::handle key, nb::handle values) {
    const std::vector<Subscript> subscripts = subscripts_from(a, key);
    const OwnedOperand terms = any_value(values);
    a.modify([&](const Array& old) { return scatter_add_at(old, subscripts, terms.operand()); });
}

}  // namespace vgpu::python
