#include <limits>

#include "frontend/array/promotion.hpp"
#include "frontend/array/views.hpp"
#include "frontend/ops/elementwise.hpp"
#include "vgpu/algebra.hpp"
#include "vgpu/linalg.hpp"
#include "vgpu/manipulation.hpp"
#include "vgpu/operators.hpp"

namespace vgpu {

using namespace frontend;

Array polyval(const Array& coefficients, const Operand& x) {
    check_axes_between("polyval", coefficients, 1, 1);
    const Array at = to_array("polyval", x, common_type(coefficients, x), place_of(coefficients));
    check_same_device("polyval", coefficients, at);
    Array value = primitive::constant_like(at, 0);
    for (std::int64_t k = 0; k < coefficients.size(); ++k) rebind(value, value * at + coefficients(k));
    return value;
}

Array polyfit(const Array& x, const Array& y, AnyInteger degree) {
    check_axes_between("polyfit", x, 1, 1);
    check_axes_between("polyfit", y, 1, 2);
    check_same_device("polyfit", x, y);
    if (degree.value < 0) fail("polyfit: the degree {} is negative", degree.value);
    if (x.size() == 0 || shape_of(y)[0] != x.size())
        fail("polyfit: x {} and y {} must have one length that is not 0", to_string(shape_of(x)),
             to_string(shape_of(y)));
    check_shape("polyfit", {x.size(), checked_sum("polyfit", degree.value, 1)});

    // Powers are nearly parallel, so the fit needs all the digits that there are.
    const Array wide = x.astype(result_type(type_of(x), float64));
    std::vector<Array> powers{primitive::constant_like(wide, 1)};
    while (std::ssize(powers) <= degree.value) powers.push_back(powers.back() * wide);
    const Array columns = flip(stack(powers, 1), 1);
    const Array lengths = norm(columns, {}, 0);
    const Array scale = where(lengths == 0, 1, lengths);
    const bool is_single = ir::is_inexact(type_of(x)) && ir::part_type(type_of(x)) != float64;
    const double rounding =
        is_single ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
    const Array scaled = linalg::lstsq(columns / scale, y, static_cast<double>(x.size()) * rounding).x;
    return (scaled / spread(scale, shape_of(scaled), only(0))).astype(working_type(common_type(x, y)));
}

}  // namespace vgpu
