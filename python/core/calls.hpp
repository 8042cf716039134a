#pragma once

// Binds a function of the library. Its arguments are converted with the interpreter's lock, and it runs
// without.

#include <tuple>

#include "conversions.hpp"
#include "frontend/ops/elementwise.hpp"

namespace vgpu::python {

/// Keeps an argument for the length of a call.
template <class T>
struct Argument {
    explicit Argument(nb::handle object) : value(nb::cast<T>(object)) {}
    T& get() { return value; }
    T value;
};

template <>
struct Argument<Operand> {
    explicit Argument(nb::handle object) : value(any_value(object)) {}
    Operand get() const { return value.operand(); }
    Value value;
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
template <> struct Argument<Array> : Converted<Array, array_from> { using Converted::Converted; };
template <> struct Argument<std::vector<Array>> : Converted<std::vector<Array>, arrays_from> { using Converted::Converted; };
template <> struct Argument<Shape> : Converted<Shape, shape_from> { using Converted::Converted; };
template <> struct Argument<DType> : Converted<DType, type_from> { using Converted::Converted; };
template <> struct Argument<detail::AnyInteger> : Converted<detail::AnyInteger, any_integer_from> { using Converted::Converted; };
template <> struct Argument<detail::Scalar> : Converted<detail::Scalar, scalar_from> { using Converted::Converted; };
template <> struct Argument<detail::Over> : Converted<detail::Over, axes_from> { using Converted::Converted; };
template <> struct Argument<detail::Axes> : Converted<detail::Over, axes_from> { using Converted::Converted; };
template <> struct Argument<detail::KeepDims> : Converted<detail::KeepDims, keepdims_from> { using Converted::Converted; };
// clang-format on

template <class T>
struct Argument<std::optional<T>> {
    explicit Argument(nb::handle object) {
        if (!object.is_none()) value.emplace(Argument<T>(object).get());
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
        std::tuple<Argument<std::remove_cvref_t<Parameters>>...> arguments{
            Argument<std::remove_cvref_t<Parameters>>(*next++)...};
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
