#pragma once

// Binds a function of the library. Its arguments are converted with the interpreter's lock, and it runs
// without.

#include <tuple>

#include "conversions.hpp"
#include "frontend/ops/elementwise.hpp"

namespace vgpu::python {

/// Keeps an argument for the length of a call.
template <class T>
struct HeldArgument {
    explicit HeldArgument(nb::handle object) : value(nb::cast<T>(object)) {}
    T& get() { return value; }
    T value;
};

template <>
struct HeldArgument<Operand> {
    explicit HeldArgument(nb::handle object) : value(any_value(object)) {}
    Operand get() const { return value.operand(); }
    OwnedOperand value;
};

template <class T, T (*Convert)(nb::handle)>
struct Converted {
    explicit Converted(nb::handle object) : value(Convert(object)) {}
    T& get() { return value; }
    T value;
};

Array array_from(nb::handle object);
std::vector<Array> arrays_from(nb::handle objects);
detail::AnyInteger any_integer_from(nb::handle object);
detail::Scalar scalar_from(nb::handle object);
detail::Over axes_from(nb::handle object);
detail::KeepDims keepdims_from(nb::handle object);

// clang-format off
template <> struct HeldArgument<Array> : Converted<Array, array_from> { using Converted::Converted; };
template <> struct HeldArgument<std::vector<Array>> : Converted<std::vector<Array>, arrays_from> { using Converted::Converted; };
template <> struct HeldArgument<Shape> : Converted<Shape, shape_from> { using Converted::Converted; };
template <> struct HeldArgument<DType> : Converted<DType, type_from> { using Converted::Converted; };
template <> struct HeldArgument<detail::AnyInteger> : Converted<detail::AnyInteger, any_integer_from> { using Converted::Converted; };
template <> struct HeldArgument<detail::Scalar> : Converted<detail::Scalar, scalar_from> { using Converted::Converted; };
template <> struct HeldArgument<detail::Over> : Converted<detail::Over, axes_from> { using Converted::Converted; };
template <> struct HeldArgument<detail::Axes> : Converted<detail::Over, axes_from> { using Converted::Converted; };
template <> struct HeldArgument<detail::KeepDims> : Converted<detail::KeepDims, keepdims_from> { using Converted::Converted; };
// clang-format on

template <class T>
struct HeldArgument<std::optional<T>> {
    explicit HeldArgument(nb::handle object) {
        if (!object.is_none()) value.emplace(HeldArgument<T>(object).get());
    }
    std::optional<T>& get() { return value; }
    std::optional<T> value;
};

inline nb::object result_from(Array a) { return new_result(std::move(a)); }
nb::object result_from(const std::vector<Array>& arrays);
template <class T>
nb::object result_from(const T& value) {
    return nb::cast(value);
}

template <class Result, class... Parameters>
void bind_call(nb::module_& module, const char* name, Result (*function)(Parameters...)) {
    const auto call = [function](const nb::args& given) {
        if (given.size() != sizeof...(Parameters)) throw nb::type_error("the number of arguments is wrong");
        [[maybe_unused]] auto next = given.begin();
        std::tuple<HeldArgument<std::remove_cvref_t<Parameters>>...> arguments{
            HeldArgument<std::remove_cvref_t<Parameters>>(*next++)...};
        const auto run = [&] {
            return std::apply([&](auto&... each) { return function(each.get()...); }, arguments);
        };
        if constexpr (std::is_void_v<Result>) {
            unlocked(run);
        } else {
            return result_from(unlocked(run));
        }
    };
    module.def(name, call);
}

void bind_functions(nb::module_& module);
void bind_shortcuts(nb::module_& module);
void bind_transfers(nb::module_& module);
void bind_tracing(nb::module_& module);

}  // namespace vgpu::python
