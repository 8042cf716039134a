#pragma once

#include <cstdint>
#include <vector>

#include <vgpu/dtype.hpp>

/// The reference: every operation runs at once, in the plainest way. Of the library it uses only the names
/// of the types. Functions are named as the library's are, so that one generic lambda can call either.
namespace eager {

using vgpu::DType;
using Integers = std::vector<std::int64_t>;

struct Tensor {
    Integers shape;
    DType type = vgpu::float32;
    std::vector<double> values;
    /// The most by which a device's values may differ from these, in whatever order it takes its sums. It is
    /// 0 if no step rounded, and infinite if a rounding could have changed a decision.
    double error = 0;

    int rank() const { return static_cast<int>(shape.size()); }
    std::int64_t size() const { return static_cast<std::int64_t>(values.size()); }
    Tensor astype(DType target) const;
};

bool is_float(DType type);
bool is_unsigned(DType type);
std::int64_t product(const Integers& extents);
/// The nearest value that a float type holds.
double nearest(double value, DType type);
/// The greatest magnitude among the values.
double magnitude(const Tensor& a);
/// Takes the result of an operation. Wraps integers into their type, and adds a rounding to the error of
/// floats.
Tensor settled(Tensor a);
/// The same, for a result of `terms` roundings of values up to `magnitudes`.
Tensor settled(Tensor a, const Tensor& magnitudes, std::int64_t terms);
/// The error of something that `choices` decide, such as the elements that they index.
double decided_by(const Tensor& choices, double error = 0);

// Elementwise. Operands have one type, and broadcast.
Tensor scalar_like(const Tensor& a, double value);
Tensor operator+(const Tensor& a, const Tensor& b);
Tensor operator-(const Tensor& a, const Tensor& b);
Tensor operator*(const Tensor& a, const Tensor& b);
Tensor operator%(const Tensor& a, const Tensor& b);
Tensor operator&(const Tensor& a, const Tensor& b);
Tensor operator|(const Tensor& a, const Tensor& b);
Tensor operator^(const Tensor& a, const Tensor& b);
Tensor operator<(const Tensor& a, const Tensor& b);
Tensor operator>=(const Tensor& a, const Tensor& b);
Tensor operator==(const Tensor& a, const Tensor& b);
Tensor operator!(const Tensor& a);
Tensor floor_divide(const Tensor& a, const Tensor& b);
Tensor maximum(const Tensor& a, const Tensor& b);
Tensor minimum(const Tensor& a, const Tensor& b);
Tensor where(const Tensor& condition, const Tensor& a, const Tensor& b);
Tensor operator-(const Tensor& a);
Tensor abs(const Tensor& a);
Tensor floor(const Tensor& a);
Tensor sin(const Tensor& a);
Tensor tanh(const Tensor& a);
Tensor exp(const Tensor& a);
Tensor log(const Tensor& a);
Tensor sigmoid(const Tensor& a);
Tensor operator/(const Tensor& a, const Tensor& b);
Tensor pow(const Tensor& a, const Tensor& b);
Tensor hypot(const Tensor& a, const Tensor& b);
Tensor atan2(const Tensor& a, const Tensor& b);
Tensor logaddexp(const Tensor& a, const Tensor& b);

/// One entry of an index.
struct Pick {
    enum class Kind : std::uint8_t { range, point, new_axis };
    Kind kind = Kind::range;
    std::int64_t start = 0;
    std::int64_t count = 1;
    std::int64_t step = 1;
};
using Selection = std::vector<Pick>;

enum class Border : std::uint8_t { constant, edge, reflect, wrap };

// Movement.
Tensor iota(const Integers& shape);
Integers broadcast_shape(Integers a, Integers b);
Tensor broadcast_to(const Tensor& a, const Integers& shape);
Tensor reshape(Tensor a, const Integers& shape);
Tensor transpose(const Tensor& a, const Integers& axes);
Tensor flip(const Tensor& a, int axis);
Tensor roll(const Tensor& a, std::int64_t shift, int axis);
Tensor padded(Tensor a, int width, Border border, int value);
Tensor joined(const Tensor& a, const Tensor& b, int axis);
Tensor take(const Tensor& a, const Tensor& indices, int axis);
Tensor take_along_axis(const Tensor& a, const Tensor& indices, int axis);
Tensor triu(const Tensor& a, int diagonal);

// Indexing. A tensor as an index is a mask of the leading axes, or positions along the first.
Tensor select(Tensor a, const Selection& selection);
Tensor select(const Tensor& a, const Tensor& index);
/// Writes `values` at the row-major `positions` of `a`, in order.
void put(Tensor& a, const Tensor& positions, const Tensor& values);
Tensor scatter_add(const Tensor& a, const Tensor& indices, const Tensor& values);

// Along axes.
Tensor sum(const Tensor& a, const Integers& axes);
Tensor prod(const Tensor& a, const Integers& axes);
Tensor max(const Tensor& a, const Integers& axes);
Tensor min(const Tensor& a, const Integers& axes);
Tensor any(const Tensor& a, const Integers& axes);
Tensor all(const Tensor& a, const Integers& axes);
Tensor argmax(const Tensor& a, int axis);
Tensor argmin(const Tensor& a, int axis);
Tensor cumsum(const Tensor& a, int axis);
Tensor cumprod(const Tensor& a, int axis);
Tensor sort(const Tensor& a, int axis);
Tensor argsort(const Tensor& a, int axis);
/// Both have at least two axes.
Tensor matmul(const Tensor& a, const Tensor& b);

}  // namespace eager
