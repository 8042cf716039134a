// Elements on their way from and to NumPy's arrays, which are contiguous here.

#include <nanobind/ndarray.h>

#include "calls.hpp"
#include "frontend/array/transfer.hpp"
#include "vgpu/sharing.hpp"

namespace vgpu::python {
namespace {

using HostElements = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

Shape shape_for(const HostElements& host, DType type) {
    if (host.itemsize() != itemsize(type)) throw nb::type_error("the elements are not of this type");
    return std::vector(host.shape_ptr(), host.shape_ptr() + host.ndim());
}

nb::object from_host(const HostElements& host, nb::handle dtype) {
    const DType type = type_from(dtype);
    const Shape shape = shape_for(host, type);
    return new_array(unlocked([&] { return detail::from_memory(host.data(), host.size(), type, shape); }));
}

void copy_to_host(Ndarray& a, const nb::ndarray<nb::c_contig, nb::device::cpu>& host) {
    const Array value = a.read();
    if (host.nbytes() != value.size() * itemsize(value.dtype()))
        throw nb::type_error("the room is not of this size");
    unlocked([&] { frontend::download_to("asarray", value, host.data()); });
}

/// The bytes stay as they are, whatever happens to the array.
nb::object host_bytes(Ndarray& a) {
    const Array value = a.read();
    auto bytes = std::make_unique<detail::HostBytes>(
        unlocked([&] { return detail::view_memory(value, value.dtype()); }));
    const void* const data = bytes->data;
    const nb::capsule keeper(bytes.release(),
                             [](void* kept) noexcept { delete static_cast<detail::HostBytes*>(kept); });
    return nb::cast(
        nb::ndarray<nb::numpy, const std::uint8_t>(data, {value.size() * itemsize(value.dtype())}, keeper));
}

/// Another library's memory as an array. Pending work gets a copy when this ends.
struct Loan {
    HostElements host;
    Borrow borrow;
};

}  // namespace

void bind_transfers(nb::module_& module) {
    module.def("from_host", from_host);
    module.def("copy_to_host", copy_to_host, nb::arg(), nb::arg().noconvert());
    module.def("host_bytes", host_bytes);
    nb::class_<Loan>(module, "Loan")
        .def("__init__",
             [](Loan* self, const HostElements& host, nb::handle dtype) {
                 const DType type = type_from(dtype);
                 new (self)
                     Loan{host, detail::borrow_memory(host.data(), host.size(), type, shape_for(host, type))};
             })
        .def("array", [](const Loan& loan) { return new_array(loan.borrow.array()); });
}

}  // namespace vgpu::python
