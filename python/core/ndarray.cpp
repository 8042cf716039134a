#include "ndarray.hpp"

#include <structmember.h>

#include <complex>

#include "conversions.hpp"
#include "errors.hpp"
#include "frontend/array/views.hpp"
#include "frontend/ops/elementwise.hpp"
#include "indexing.hpp"
#include "ufuncs.hpp"

namespace vgpu::python {

using namespace frontend;

namespace {

PyTypeObject* base_type = nullptr;
/// The package's subclass, which has the methods.
PyTypeObject* array_type = nullptr;

/// The memory comes zeroed, which is how all the members start.
Ndarray& allocate(nb::object& holder, PyTypeObject* type = array_type) {
    holder = nb::steal(type->tp_alloc(type, 0));
    if (!holder.is_valid()) throw nb::python_error();
    auto& a = *reinterpret_cast<Ndarray*>(holder.ptr());
    std::construct_at(&a.value);
    std::construct_at(&a.layout);
    return a;
}

void deallocate(PyObject* object) {
    auto& a = *reinterpret_cast<Ndarray*>(object);
    PyTypeObject* const type = Py_TYPE(object);
    if (a.weak_references != nullptr) PyObject_ClearWeakRefs(object);
    std::destroy_at(&a.value);
    std::destroy_at(&a.layout);
    if (a.base != nullptr) a.base->handle().dec_ref();
    type->tp_free(object);
    Py_DECREF(type);
}

Ndarray& self_of(PyObject* object) { return *reinterpret_cast<Ndarray*>(object); }

template <nb::object (*Get)(Ndarray&)>
constexpr PyGetSetDef property(const char* name, const char* doc) {
    return {name,
            [](PyObject* self, void* /*closure*/) { return object_from([&] { return Get(self_of(self)); }); },
            nullptr, doc, nullptr};
}

nb::object tuple_of(const Shape& shape) {
    nb::list extents;
    for (const std::int64_t extent : shape) extents.append(extent);
    return nb::tuple(extents);
}

nb::object shape_property(Ndarray& a) { return tuple_of(a.shape()); }
nb::object ndim_property(Ndarray& a) { return nb::int_(a.shape().size()); }
nb::object size_property(Ndarray& a) { return nb::int_(ir::element_count(a.shape())); }
nb::object dtype_property(Ndarray& a) { return nb::borrow(dtype_object(a.type())); }
nb::object base_property(Ndarray& a) { return a.base != nullptr ? nb::borrow(a.base->handle()) : nb::none(); }
nb::object scalar_property(Ndarray& a) { return nb::bool_(a.is_scalar); }
nb::object writeable_property(Ndarray& a) { return nb::bool_(!a.is_scalar && !a.is_read_only); }

nb::object transposed_property(Ndarray& a) {
    if (a.is_scalar) return nb::borrow(a.handle());
    Layout layout = a.whole_layout();
    for (int k = 0, other = ir::rank_of(layout.shape) - 1; k < other; ++k, --other) {
        std::swap(layout.shape[k], layout.shape[other]);
        std::swap(layout.strides[k], layout.strides[other]);
    }
    return new_view(a, layout);
}

Py_ssize_t length_of(PyObject* self) {
    return in_slot<Py_ssize_t>(-1, [&] {
        const Shape shape = self_of(self).shape();
        if (shape.empty()) raise_error(PyExc_TypeError, "len() of unsized object");
        return shape[0];
    });
}

int truth_of(PyObject* self) {
    return in_slot(
        -1, [&] { return unlocked([a = self_of(self).read()] { return static_cast<bool>(a) ? 1 : 0; }); });
}

template <PyObject* (*Convert)(PyObject*)>
PyObject* number_of(PyObject* self) {
    return object_from([&] {
        Ndarray& a = self_of(self);
        const bool is_index = Convert == PyNumber_Index;
        if (is_index ? !ir::is_integer(a.type()) || !a.shape().empty() : ir::element_count(a.shape()) != 1)
            raise_error(PyExc_TypeError,
                        is_index ? "only integer scalar arrays can be converted to a scalar index"
                                 : "only arrays of one element can be converted to Python scalars");
        nb::object number = nb::steal(Convert(item_of(a).ptr()));
        if (!number.is_valid()) throw nb::python_error();
        return number;
    });
}

void make_base_type() {
    static std::array properties{
        property<shape_property>("_shape", nullptr),
        property<ndim_property>("ndim", "The number of axes."),
        property<size_property>("size", "The number of elements."),
        property<dtype_property>("dtype", "The type of the elements."),
        property<base_property>("base", "For a view, the array that owns its elements."),
        property<transposed_property>("T", "A view with the axes in reverse order."),
        property<scalar_property>("_is_scalar", nullptr),
        property<writeable_property>("_is_writeable", nullptr),
        PyGetSetDef{}};
    static std::array members{
        PyMemberDef{"__weaklistoffset__", T_PYSSIZET, sizeof(PyObject), READONLY, nullptr}, PyMemberDef{}};
    std::vector<PyType_Slot> slots{slot(Py_tp_dealloc, deallocate),
                                   {Py_tp_getset, properties.data()},
                                   {Py_tp_members, members.data()},
                                   slot(Py_mp_length, length_of),
                                   slot(Py_mp_subscript, get_subscript),
                                   slot(Py_mp_ass_subscript, set_subscript),
                                   slot(Py_nb_bool, truth_of),
                                   slot(Py_nb_int, number_of<PyNumber_Long>),
                                   slot(Py_nb_float, number_of<PyNumber_Float>),
                                   slot(Py_nb_index, number_of<PyNumber_Index>)};
    std::ranges::copy(operator_slots(), std::back_inserter(slots));
    slots.push_back({});
    PyType_Spec spec{"vgpu._core.Base", sizeof(Ndarray), 0,
                     Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                     slots.data()};
    base_type = reinterpret_cast<PyTypeObject*>(PyType_FromSpec(&spec));
    if (base_type == nullptr) throw nb::python_error();
}

nb::object strided_view(Ndarray& a, nb::handle extents, const std::vector<std::int64_t>& strides) {
    const Shape shape = shape_from(extents);
    check_shape("as_strided", shape);
    if (strides.size() != shape.size()) fail("as_strided: there must be a stride for each axis");
    Layout layout = a.whole_layout();
    layout.shape = shape;
    layout.strides = {};
    std::ranges::copy(strides, layout.strides.begin());
    std::array<double, 2> ends{static_cast<double>(layout.offset), static_cast<double>(layout.offset)};
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        ends.at(strides[axis] > 0 ? 1 : 0) +=
            static_cast<double>(strides[axis]) * static_cast<double>(shape[axis] - 1);
    if (layout.size() > 0 && (ends[0] < 0 || ends[1] >= static_cast<double>(ir::element_count(layout.frame))))
        fail("as_strided: the view would reach outside its array");
    return new_view(a, layout);
}

/// `elements_from` takes the owner's value and the layout of `a` in it.
void replace_elements(Ndarray& a, const auto& elements_from) {
    a.check_writeable();
    Ndarray& cell = a.owner();
    for (;;) {
        const Array old = cell.value;
        const std::optional<Layout> own = a.layout ? std::optional(*a.layout) : std::nullopt;
        Array changed = unlocked([&] {
            Array elements = elements_from(old, own);
            return own ? own->written(old, elements) : elements;
        });
        if (Access::held(cell.value) != Access::held(old)) continue;
        if (own && !cell.layout && shape_of(old) != own->frame)
            cell.layout = std::make_unique<Layout>(Layout::dense(shape_of(old)));
        cell.value = std::move(changed);
        return;
    }
}

void bind_views(nb::module_& module) {
    module.def("strided_view", strided_view);
    module.def("strides_of", [](Ndarray& a) {
        const Layout layout = a.whole_layout();
        return std::vector(layout.strides.begin(), layout.strides.begin() + ir::rank_of(layout.shape));
    });
    module.def("offset_of", [](Ndarray& a) { return a.layout ? a.layout->offset : 0; });
    module.def("is_imaginary_part", [](Ndarray& a) { return a.layout && a.layout->part == Part::imaginary; });
    module.def("is_contiguous", [](Ndarray& a) {
        return !a.layout ||
               (a.layout->is_contiguous() && (a.layout->part == Part::whole || a.layout->size() <= 1));
    });
    module.def("reshaped_view", [](Ndarray& a, nb::handle shape) {
        const auto layout = layout_in_shape(a, shape_from(shape));
        return layout ? new_view(a, *layout) : nb::none();
    });
    module.def("set_shape", [](Ndarray& a, nb::handle shape) {
        const auto layout = layout_in_shape(a, shape_from(shape));
        if (!layout)
            raise_error(PyExc_AttributeError,
                        "Incompatible shape for in-place modification. Use `.reshape()` to make a copy with "
                        "the desired shape.");
        a.layout = std::make_unique<Layout>(*layout);
    });
    module.def("part_view", [](Ndarray& a, bool is_imaginary) {
        Layout layout = a.whole_layout();
        layout.part = is_imaginary ? Part::imaginary : Part::real;
        return new_view(a, layout);
    });
    module.def("set_writeable", [](Ndarray& a, bool is_writeable) { a.is_read_only = !is_writeable; });
}

}  // namespace

DType Ndarray::type() {
    const DType stored = type_of(owner().value);
    return layout && layout->part != Part::whole ? ir::part_type(stored) : stored;
}

Array Ndarray::read() {
    if (!layout) return value;
    return unlocked([own = *layout, shared = owner().value] { return own.read(shared); });
}

void Ndarray::check_writeable() const {
    if (is_scalar) raise_error(PyExc_TypeError, "a scalar does not support item assignment");
    if (is_read_only) raise_error(PyExc_ValueError, "assignment destination is read-only");
}

void Ndarray::modify(detail::Callback<Array, const Array&> change) {
    replace_elements(*this, [&](const Array& shared, const std::optional<Layout>& own) {
        return change(own ? own->read(shared) : shared);
    });
}

void Ndarray::write(const Operand& values) {
    replace_elements(*this, [&, own_type = type()](const Array& shared, const std::optional<Layout>& own) {
        return fitted("assignment", values, own_type, own ? own->shape : shape_of(shared), shared);
    });
}

Ndarray* as_ndarray(nb::handle object) {
    return Py_IS_TYPE(object.ptr(), array_type) || PyObject_TypeCheck(object.ptr(), base_type) != 0
               ? &self_of(object.ptr())
               : nullptr;
}

nb::object new_array(Array value) {
    nb::object object;
    rebind(allocate(object).value, std::move(value));
    return object;
}

nb::object new_result(Array value) {
    // Asking a selection for its shape would count it.
    const bool is_scalar = masked_of(value) == nullptr && value.ndim() == 0;
    nb::object object = new_array(std::move(value));
    self_of(object.ptr()).is_scalar = is_scalar;
    return object;
}

nb::object new_view(Ndarray& source, const Layout& layout) {
    if (source.is_scalar) return new_array(layout.read(source.value));
    nb::object object;
    Ndarray& view = allocate(object);
    view.layout = std::make_unique<Layout>(layout);
    view.is_read_only = source.is_read_only;
    view.base = &source.owner();
    view.base->handle().inc_ref();
    return object;
}

std::optional<Layout> layout_in_shape(Ndarray& a, const Shape& shape) {
    const Layout layout = a.whole_layout();
    return layout.reshaped(shape_to_hold("reshape", layout.shape, shape));
}

nb::object item_of(Ndarray& a) {
    const Array value = a.read();
    const auto item = [&]<class T>(T /*like*/) {
        return nb::cast(unlocked([&] { return value.item<T>(); }));
    };
    const DType type = type_of(value);
    if (type == bool_) return item(false);
    if (ir::is_complex(type)) return item(std::complex<double>());
    return ir::is_float(type) ? item(0.0) : type == uint64 ? item(std::uint64_t{}) : item(std::int64_t{});
}

void bind_ndarray(nb::module_& module) {
    make_base_type();
    module.attr("Base") = nb::handle(reinterpret_cast<PyObject*>(base_type));
    module.def("set_array_type", [](nb::handle type) {
        if (PyType_Check(type.ptr()) == 0 ||
            PyType_IsSubtype(reinterpret_cast<PyTypeObject*>(type.ptr()), base_type) == 0)
            throw nb::type_error("the arrays' type must derive from Base");
        array_type = reinterpret_cast<PyTypeObject*>(type.inc_ref().ptr());
    });
    module.def("item", item_of);
    module.def("copy", [](Ndarray& a) { return new_array(a.read()); });
    module.def("scalar_of", [](Ndarray& a) { return new_result(a.read()); });
    bind_views(module);
}

}  // namespace vgpu::python
