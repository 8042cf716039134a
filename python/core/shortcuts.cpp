// The calls that solvers make in every step. With plain arguments they never enter Python, which would take
// several times as long as recording them. The package's function takes every other form.

#include <algorithm>

#include "calls.hpp"
#include "errors.hpp"
#include "vgpu/vgpu.hpp"

namespace vgpu::python {
namespace {

using Given = std::span<const nb::handle>;
/// Null for arguments that are not plain.
using Outcome = nb::object;

struct Form {
    std::string_view name;
    /// The parameter that may also be given by its name, and its position.
    const char* keyword;
    std::size_t keyword_position;
    Outcome (*call)(Given);
};

bool is_whole_number(nb::handle object) { return PyLong_CheckExact(object.ptr()); }

bool is_plain_shape(nb::handle object) {
    return is_whole_number(object) || (PyTuple_CheckExact(object.ptr()) &&
                                       std::all_of(nb::borrow<nb::tuple>(object).begin(),
                                                   nb::borrow<nb::tuple>(object).end(), is_whole_number));
}

/// The library and NumPy agree on the types of what is computed from these.
bool is_float_array(nb::handle object) {
    Ndarray* const a = as_ndarray(object);
    return a != nullptr && (a->type() == float32 || a->type() == float64);
}

template <Array (*Reduce)(const Array&, const detail::Over&, detail::KeepDims)>
Outcome reduced(Given given) {
    const nb::handle axis = given.size() == 2 ? given[1] : Py_None;
    if (given.size() > 2 || !is_float_array(given[0]) || !(axis.is_none() || is_plain_shape(axis))) return {};
    return new_result(unlocked([a = array_from(given[0]), axes = axes_from(axis)] {
        return Reduce(a, axes, detail::KeepDims::no);
    }));
}

template <Array (*Multiply)(const Array&, const Array&)>
Outcome multiplied(Given given) {
    if (given.size() != 2 || !std::ranges::all_of(given, is_float_array) ||
        as_ndarray(given[0])->type() != as_ndarray(given[1])->type())
        return {};
    return new_result(
        unlocked([a = array_from(given[0]), b = array_from(given[1])] { return Multiply(a, b); }));
}

Outcome chosen(Given given) {
    const auto is_choice = [](nb::handle object) {
        return is_float_array(object) || PyFloat_CheckExact(object.ptr()) || is_whole_number(object);
    };
    if (given.size() != 3 || as_ndarray(given[0]) == nullptr || as_ndarray(given[0])->type() != bool_ ||
        !is_choice(given[1]) || !is_choice(given[2]) ||
        !(is_float_array(given[1]) || is_float_array(given[2])))
        return {};
    return new_array(unlocked([mask = array_from(given[0]), x = any_value(given[1]),
                               y = any_value(given[2])] { return where(mask, x.operand(), y.operand()); }));
}

Outcome shifted_round(Given given) {
    if (given.size() != 3 || as_ndarray(given[0]) == nullptr || !is_plain_shape(given[1]) ||
        !is_plain_shape(given[2]))
        return {};
    return new_array(unlocked([a = array_from(given[0]), shifts = shape_from(given[1]),
                               axes = axes_from(given[2])] { return roll(a, shifts, axes); }));
}

Outcome view_in_shape(nb::handle object, const Shape& shape) {
    Ndarray* const a = as_ndarray(object);
    const auto layout = a != nullptr ? layout_in_shape(*a, shape) : std::nullopt;
    return layout ? new_view(*a, *layout) : Outcome();
}

Outcome in_shape(Given given) {
    if (given.size() != 2 || !is_plain_shape(given[1])) return {};
    return view_in_shape(given[0], shape_from(given[1]));
}

/// The method also takes the extents one by one.
Outcome in_extents(Given given) {
    if (given.size() <= 2) return in_shape(given);
    if (!std::ranges::all_of(given.subspan(1), is_whole_number)) return {};
    Shape shape;
    for (const nb::handle extent : given.subspan(1)) shape.push_back(integer_in(extent, PyExc_OverflowError));
    return view_in_shape(given[0], shape);
}

template <bool One>
Outcome filled(Given given) {
    if (given.size() > 2 || !is_plain_shape(given[0])) return {};
    const std::optional<DType> type = given.size() == 2 ? plain_type(given[1]) : narrowed(float64);
    if (!type) return {};
    return new_array(unlocked([&, shape = shape_from(given[0])] { return full(shape, One, type); }));
}

template <Array (*Like)(const Array&)>
Outcome filled_like(Given given) {
    if (given.size() != 1 || as_ndarray(given[0]) == nullptr) return {};
    return new_array(unlocked([a = array_from(given[0])] { return Like(a); }));
}

Array zeros_as(const Array& a) { return zeros_like(a); }
Array ones_as(const Array& a) { return ones_like(a); }

constexpr std::array forms{Form{"sum", "axis", 1, reduced<sum>},
                           Form{"mean", "axis", 1, reduced<mean>},
                           Form{"max", "axis", 1, reduced<max>},
                           Form{"min", "axis", 1, reduced<min>},
                           Form{"matmul", nullptr, 0, multiplied<matmul>},
                           Form{"dot", nullptr, 0, multiplied<dot>},
                           Form{"where", nullptr, 0, chosen},
                           Form{"roll", "axis", 2, shifted_round},
                           Form{"reshape", nullptr, 0, in_shape},
                           Form{"ndarray.reshape", nullptr, 0, in_extents},
                           Form{"zeros", "dtype", 1, filled<false>},
                           Form{"empty", "dtype", 1, filled<false>},
                           Form{"ones", "dtype", 1, filled<true>},
                           Form{"zeros_like", nullptr, 0, filled_like<zeros_as>},
                           Form{"empty_like", nullptr, 0, filled_like<zeros_as>},
                           Form{"ones_like", nullptr, 0, filled_like<ones_as>}};

struct Shortcut {
    const Form* form;
    nb::object general;
};

Outcome try_form(const Form& form, const nb::tuple& arguments, PyObject* options) {
    std::array<nb::handle, 5> given;
    std::size_t count = arguments.size();
    if (count == 0 || count > given.size()) return {};
    for (std::size_t k = 0; k < count; ++k) given.at(k) = arguments[k];
    if (options != nullptr && nb::len(options) > 0) {
        if (nb::len(options) > 1 || count != form.keyword_position) return {};
        given.at(count) = PyDict_GetItemString(options, form.keyword);
        if (!given.at(count++).is_valid()) return {};
    }
    try {
        return form.call(Given(given.data(), count));
    } catch (const Error& /*error*/) {
        return {};  // The general function raises it again, or turns to NumPy.
    }
}

PyObject* call_shortcut(PyObject* self, PyObject* arguments, PyObject* options) {
    const Shortcut& shortcut = *nb::inst_ptr<Shortcut>(self);
    return in_slot<PyObject*>(nullptr, [&] {
        Outcome outcome = try_form(*shortcut.form, nb::borrow<nb::tuple>(arguments), options);
        return outcome.is_valid() ? outcome.release().ptr()
                                  : PyObject_Call(shortcut.general.ptr(), arguments, options);
    });
}

PyObject* as_method(PyObject* self, PyObject* instance, PyObject* /*type*/) {
    return instance == nullptr ? Py_NewRef(self) : PyMethod_New(self, instance);
}

}  // namespace

void bind_shortcuts(nb::module_& module) {
    static std::array slots{slot(Py_tp_call, call_shortcut), slot(Py_tp_descr_get, as_method), PyType_Slot{}};
    nb::class_<Shortcut>(module, "Shortcut", nb::type_slots(slots.data()))
        .def("__init__", [](Shortcut* self, std::string_view name, nb::object general) {
            const auto* const form = std::ranges::find(forms, name, &Form::name);
            if (form == forms.end()) throw nb::key_error("this call has no shortcut");
            new (self) Shortcut{form, std::move(general)};
        });
}

}  // namespace vgpu::python
