#include "calls.hpp"
#include "errors.hpp"
#include "indexing.hpp"
#include "ufuncs.hpp"
#include "vgpu/version.hpp"

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
    using namespace vgpu::python;
    nb::set_leak_warnings(false);
    module.attr("version") = nb::make_tuple(VGPU_VERSION_MAJOR, VGPU_VERSION_MINOR, VGPU_VERSION_PATCH);
    bind_package_items(module);
    translate_errors();
    watch_long_work();
    bind_ndarray(module);
    bind_ufuncs(module);
    bind_functions(module);
    bind_shortcuts(module);
    bind_transfers(module);
    bind_tracing(module);
    module.def("add_at", add_at, nb::arg(), nb::arg().none(), nb::arg());
    module.def("set_narrowing", set_narrowing);
    module.def(
        "narrowed", [](nb::handle dtype) { return nb::borrow(dtype_object(type_from(dtype))); },
        nb::arg().none());
}
