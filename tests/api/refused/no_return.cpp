// With FORGOTTEN_RETURN set to 1, 2 or 3 this must not compile, and the error must say why.

#include <vgpu/vgpu.hpp>

namespace vg = vgpu;

vg::Array forget_a_return(const vg::Array& start) {
#if FORGOTTEN_RETURN == 1
    return vg::iterate(
        2, [](vg::Array u) { u += 1; }, start);
#elif FORGOTTEN_RETURN == 2
    return vg::iterate_until(
               2, 1, [](vg::Array u) { return u; }, [](vg::Array u) { u += 1; }, start)
        .state;
#elif FORGOTTEN_RETURN == 3
    return vg::value_and_grad([](vg::Array x) { x += 1; }, start).second;
#else
    return start;
#endif
}
