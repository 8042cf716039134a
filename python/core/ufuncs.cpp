// The elementwise functions. NumPy says which types each computes in, once for each pair of operand types.

#include "ufuncs.hpp"

#include <algorithm>

#include "conversions.hpp"
#include "errors.hpp"
#include "frontend/ops/elementwise.hpp"
#include "vgpu/complex.hpp"
#include "vgpu/math.hpp"
#include "vgpu/operators.hpp"

namespace vgpu::python {

using namespace frontend;

namespace {

using Unary = Array (*)(const Operand&);
using Binary = Array (*)(const Operand&, const Operand&);

/// The types that a ufunc converts its operands to, and gives.
struct Signature {
    std::array<DType, 2> operands;
    DType result;
    bool is_known;
};

constexpr std::size_t operand_kinds = ir::type_table.size() + 3;

std::size_t kind_of(const OwnedOperand& value) {
    return value.weak == OwnedOperand::Weak::no
               ? static_cast<std::size_t>(value.type)
               : ir::type_table.size() + static_cast<std::size_t>(value.weak) - 1;
}

nb::handle type_for_numpy(const OwnedOperand& value) {
    constexpr std::array<PyTypeObject*, 4> weak_types{nullptr, &PyLong_Type, &PyFloat_Type, &PyComplex_Type};
    return value.weak == OwnedOperand::Weak::no
               ? dtype_object(value.type)
               : reinterpret_cast<PyObject*>(weak_types.at(static_cast<std::size_t>(value.weak)));
}

class Ufunc {
public:
    Ufunc(const char* numpy_name, Unary function) : name(numpy_name), unary_(function) {}
    Ufunc(const char* numpy_name, Binary function) : name(numpy_name), binary_(function) {}

    std::size_t arity() const { return unary_ != nullptr ? 1 : 2; }

    Signature signature_for(std::span<const OwnedOperand> operands) {
        signatures_.resize(operand_kinds * operand_kinds);
        const std::size_t place = kind_of(operands.front()) * operand_kinds + kind_of(operands.back());
        if (signatures_[place].is_known) return signatures_[place];
        nb::list given;
        for (const OwnedOperand& operand : operands) given.append(type_for_numpy(operand));
        const nb::object types = package_item("resolve_dtypes")(name, given);
        return signatures_[place] = {
                   {type_from(types[0]), type_from(types[arity() - 1])}, type_from(types[arity()]), true};
    }

    /// It needs no lock.
    Array operator()(std::span<OwnedOperand> operands, const Signature& types) const {
        for (std::size_t k = 0; k < operands.size(); ++k) {
            OwnedOperand& operand = operands[k];
            if (operand.array && type_of(*operand.array) != types.operands.at(k))
                operand.array = to_array(name, operand.operand(), types.operands.at(k));
        }
        Array result = unary_ != nullptr ? unary_(operands[0].operand())
                                         : binary_(operands[0].operand(), operands[1].operand());
        return type_of(result) == types.result ? result : result.astype(types.result);
    }

    const char* name;

private:
    Unary unary_ = nullptr;
    Binary binary_ = nullptr;
    std::vector<Signature> signatures_;
};

/// The first operand is always an array.
template <Array (*Function)(const Array&)>
Array of_array(const Operand& x) {
    return Function(*Access::array(x));
}

Ufunc& ufunc_named(std::string_view name) {
    // clang-format off
    static std::vector<Ufunc>& all = *new std::vector<Ufunc>{
        {"add", Binary{operator+}}, {"subtract", Binary{operator-}}, {"multiply", operator*}, {"divide", operator/},
        {"floor_divide", floor_divide}, {"remainder", remainder}, {"fmod", fmod}, {"power", power}, {"float_power", power},
        {"maximum", maximum}, {"minimum", minimum}, {"fmax", fmax}, {"fmin", fmin}, {"copysign", copysign},
        {"nextafter", nextafter}, {"hypot", hypot}, {"arctan2", atan2}, {"logaddexp", logaddexp},
        {"bitwise_and", operator&}, {"bitwise_or", operator|}, {"bitwise_xor", operator^},
        {"left_shift", Binary{operator<<}}, {"right_shift", operator>>},
        {"equal", Binary{operator==}}, {"not_equal", operator!=}, {"less", operator<}, {"less_equal", operator<=},
        {"greater", operator>}, {"greater_equal", operator>=},
        {"logical_and", logical_and}, {"logical_or", logical_or}, {"logical_xor", logical_xor}, {"logical_not", logical_not},
        {"negative", of_array<operator- >}, {"positive", of_array<operator+>}, {"invert", of_array<operator~>},
        {"absolute", abs}, {"fabs", abs}, {"sign", sign}, {"conjugate", conj}, {"reciprocal", reciprocal},
        {"square", square}, {"sqrt", sqrt}, {"cbrt", cbrt}, {"rint", Unary{round}}, {"floor", floor}, {"ceil", ceil}, {"trunc", trunc},
        {"exp", exp}, {"exp2", exp2}, {"expm1", expm1}, {"log", log}, {"log2", log2}, {"log10", log10}, {"log1p", log1p},
        {"sin", sin}, {"cos", cos}, {"tan", tan}, {"arcsin", asin}, {"arccos", acos}, {"arctan", atan},
        {"sinh", sinh}, {"cosh", cosh}, {"tanh", tanh}, {"arcsinh", asinh}, {"arccosh", acosh}, {"arctanh", atanh},
        {"degrees", degrees}, {"rad2deg", degrees}, {"radians", radians}, {"deg2rad", radians},
        {"isnan", isnan}, {"isinf", isinf}, {"isfinite", isfinite}, {"signbit", signbit}};
    // clang-format on
    const auto found =
        std::ranges::find(all, name, [](const Ufunc& each) { return std::string_view(each.name); });
    if (found == all.end()) throw nb::key_error("there is no such ufunc");
    return *found;
}

/// The runtime cuts a long loop at its variables, and a temporary has no reference but the caller's.
std::optional<OwnedOperand> operand_from(nb::handle object) {
    std::optional<OwnedOperand> value = plain_value(object);
    if (Ndarray* const a = as_ndarray(object);
        a != nullptr && (a->base != nullptr || Py_REFCNT(object.ptr()) > 1))
        mark_as_variable(a->owner().value);
    return value;
}

template <std::size_t Arity>
nb::object apply_ufunc(Ufunc& ufunc, std::array<OwnedOperand, Arity> operands) {
    const Signature types = ufunc.signature_for(operands);
    return new_result(unlocked([&] { return ufunc(operands, types); }));
}

/// None unless the operands are our own arrays, or one of those and a number.
std::optional<nb::object> try_ufunc(Ufunc& ufunc, nb::handle first, nb::handle last) {
    if (as_ndarray(first) == nullptr && as_ndarray(last) == nullptr) return std::nullopt;
    std::optional<OwnedOperand> a = operand_from(first);
    if (!a) return std::nullopt;
    if (ufunc.arity() == 1) return apply_ufunc<1>(ufunc, {std::move(*a)});
    std::optional<OwnedOperand> b = operand_from(last);
    return b ? std::optional(apply_ufunc<2>(ufunc, {std::move(*a), std::move(*b)})) : std::nullopt;
}

PyObject* apply_operator(Ufunc& ufunc, nb::handle first, nb::handle last) {
    return object_from([&] {
        std::optional<nb::object> result = try_ufunc(ufunc, first, last);
        return result ? std::move(*result)
                      : package_item("apply_operator")(ufunc.name, first, last, nb::none());
    });
}

PyObject* apply_in_place(Ufunc& ufunc, nb::handle target, nb::handle operand) {
    Ndarray& a = *as_ndarray(target);
    if (a.is_scalar) return apply_operator(ufunc, target, operand);
    return object_from([&]() -> nb::object {
        const std::optional<OwnedOperand> b = operand_from(operand);
        if (!b) return package_item("apply_operator")(ufunc.name, target, operand, target);
        const DType type = a.type();
        const Signature types = ufunc.signature_for(std::array{OwnedOperand{.type = type}, *b});
        if (types.result != type)
            package_item("check_output_type")(ufunc.name, dtype_object(types.result), dtype_object(type));
        a.modify([&](const Array& old) {
            std::array operands{OwnedOperand{.array = old}, *b};
            Array result = ufunc(operands, types).astype(type);
            if (masked_of(result) == nullptr && shape_of(result) != shape_of(old))
                fail("{}: the result's shape {} is not the target's shape {}", ufunc.name,
                     to_string(shape_of(result)), to_string(shape_of(old)));
            return result;
        });
        return nb::borrow(target);
    });
}

PyObject* compare_arrays(PyObject* a, PyObject* b, int operation) {
    static const std::array by_operation{&ufunc_named("less"),    &ufunc_named("less_equal"),
                                         &ufunc_named("equal"),   &ufunc_named("not_equal"),
                                         &ufunc_named("greater"), &ufunc_named("greater_equal")};
    return apply_operator(*by_operation.at(operation), a, b);
}

struct Elementwise {
    Ufunc* ufunc;
};

/// The package takes the calls that have options or other operands.
PyObject* call_ufunc(PyObject* self, PyObject* arguments, PyObject* options) {
    return object_from([&] {
        Ufunc& ufunc = *nb::inst_ptr<Elementwise>(self)->ufunc;
        const auto operands = nb::borrow<nb::tuple>(arguments);
        if ((options == nullptr || nb::len(options) == 0) && operands.size() == ufunc.arity()) {
            if (auto result = try_ufunc(ufunc, operands[0], operands[ufunc.arity() - 1]))
                return std::move(*result);
        }
        nb::object result = nb::steal(PyObject_Call(nb::getattr(self, "_call").ptr(), arguments, options));
        if (!result.is_valid()) throw nb::python_error();
        return result;
    });
}

}  // namespace

// A slot has no room for a pointer to its ufunc, so each is a function of its own.
#define VGPU_SLOT(number, name, parameters, apply, ...) \
    slot(                                               \
        number, +[] parameters {                        \
            static Ufunc& ufunc = ufunc_named(name);    \
            return apply(ufunc, __VA_ARGS__);           \
        })
#define VGPU_UNARY_SLOT(number, name) VGPU_SLOT(number, name, (PyObject * a), apply_operator, a, a)
#define VGPU_BINARY_SLOTS(plain, in_place, name, ...)                                                      \
    VGPU_SLOT(plain, name, (PyObject * a, PyObject * b __VA_OPT__(, ) __VA_ARGS__), apply_operator, a, b), \
        VGPU_SLOT(in_place, name, (PyObject * a, PyObject * b __VA_OPT__(, ) __VA_ARGS__), apply_in_place, \
                  a, b)

std::vector<PyType_Slot> operator_slots() {
    return {VGPU_BINARY_SLOTS(Py_nb_add, Py_nb_inplace_add, "add", ),
            VGPU_BINARY_SLOTS(Py_nb_subtract, Py_nb_inplace_subtract, "subtract", ),
            VGPU_BINARY_SLOTS(Py_nb_multiply, Py_nb_inplace_multiply, "multiply", ),
            VGPU_BINARY_SLOTS(Py_nb_true_divide, Py_nb_inplace_true_divide, "divide", ),
            VGPU_BINARY_SLOTS(Py_nb_floor_divide, Py_nb_inplace_floor_divide, "floor_divide", ),
            VGPU_BINARY_SLOTS(Py_nb_remainder, Py_nb_inplace_remainder, "remainder", ),
            VGPU_BINARY_SLOTS(Py_nb_power, Py_nb_inplace_power, "power", PyObject * /*modulus*/),
            VGPU_BINARY_SLOTS(Py_nb_and, Py_nb_inplace_and, "bitwise_and", ),
            VGPU_BINARY_SLOTS(Py_nb_or, Py_nb_inplace_or, "bitwise_or", ),
            VGPU_BINARY_SLOTS(Py_nb_xor, Py_nb_inplace_xor, "bitwise_xor", ),
            VGPU_BINARY_SLOTS(Py_nb_lshift, Py_nb_inplace_lshift, "left_shift", ),
            VGPU_BINARY_SLOTS(Py_nb_rshift, Py_nb_inplace_rshift, "right_shift", ),
            VGPU_UNARY_SLOT(Py_nb_negative, "negative"),
            VGPU_UNARY_SLOT(Py_nb_positive, "positive"),
            VGPU_UNARY_SLOT(Py_nb_absolute, "absolute"),
            VGPU_UNARY_SLOT(Py_nb_invert, "invert"),
            slot(Py_tp_richcompare, compare_arrays)};
}
#undef VGPU_BINARY_SLOTS
#undef VGPU_UNARY_SLOT
#undef VGPU_SLOT

void bind_ufuncs(nb::module_& module) {
    static std::array slots{slot(Py_tp_call, call_ufunc), PyType_Slot{}};
    nb::class_<Elementwise>(module, "Elementwise", nb::type_slots(slots.data()))
        .def("__init__",
             [](Elementwise* self, std::string_view name) { new (self) Elementwise{&ufunc_named(name)}; })
        .def("_apply", [](const Elementwise& self, nb::handle first, nb::handle last) {
            return try_ufunc(*self.ufunc, first, last).value_or(nb::none());
        });
}

}  // namespace vgpu::python
