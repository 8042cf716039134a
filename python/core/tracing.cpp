// The calls that trace a Python function. Here it takes and gives lists of arrays.

#include "calls.hpp"
#include "frontend/loops/open_loop.hpp"
#include "vgpu/compile.hpp"
#include "vgpu/grad.hpp"

namespace vgpu::python {
namespace {

std::vector<Array> call_back(nb::handle function, const std::vector<Array>& arguments) {
    const KeepsLock lock;
    return arrays_from(function(result_from(arguments)));
}

nb::object iterate_in_python(nb::handle steps, nb::handle body, nb::handle state) {
    const auto step = [&](const Array& number, std::vector<Array> now) {
        now.insert(now.begin(), number);
        return call_back(body, now);
    };
    return result_from(unlocked([&, count = any_integer_from(steps), start = arrays_from(state)] {
        return iterate_indexed(count, step, start);
    }));
}

nb::object differentiate_in_python(nb::handle function, nb::handle parameters) {
    auto [value, gradients] = unlocked([&, given = arrays_from(parameters)] {
        return value_and_grad(
            [&](const std::vector<Array>& watched) { return call_back(function, watched).at(0); }, given);
    });
    return nb::make_tuple(result_from(value), result_from(gradients));
}

struct Recordings {
    std::shared_ptr<detail::Recordings> all = detail::new_recordings();
};

nb::object call_compiled(const Recordings& recordings, nb::handle function, nb::handle arguments) {
    const auto trace = [&](const std::vector<Array>& stand_ins) { return call_back(function, stand_ins); };
    return result_from(unlocked([&, given = arrays_from(arguments)] {
        return detail::call_recorded(*recordings.all, trace, given);
    }));
}

}  // namespace

void bind_tracing(nb::module_& module) {
    module.def("iterate", iterate_in_python);
    module.def("value_and_grad", differentiate_in_python);
    module.def("is_tracing", [] { return !frontend::OpenLoop::of_this_thread().empty(); });
    nb::class_<Recordings>(module, "Recordings").def(nb::init<>()).def("call", call_compiled);
}

}  // namespace vgpu::python
