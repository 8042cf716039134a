#include "library.hpp"

namespace property {
namespace {

/// Converts on the host, so that the array is plain data and no kernel has run.
template <class T>
Array upload_as(const Tensor& data) {
    return vgpu::array(std::vector<T>(data.values.begin(), data.values.end()), data.shape);
}

vgpu::Subscript subscript(const Pick& pick) {
    if (pick.kind == Pick::Kind::new_axis) return vgpu::newaxis;
    if (pick.kind == Pick::Kind::point) return pick.start;
    const std::int64_t stop = pick.start + pick.count * pick.step;
    return stop < 0 ? vgpu::slice(pick.start, {}, pick.step) : vgpu::slice(pick.start, stop, pick.step);
}

}  // namespace

Array upload(const Tensor& data) {
    using enum DType;
    switch (data.type) {
        case bool_: return upload_as<bool>(data);
        case int8: return upload_as<std::int8_t>(data);
        case uint8: return upload_as<std::uint8_t>(data);
        case int16: return upload_as<std::int16_t>(data);
        case uint16: return upload_as<std::uint16_t>(data);
        case int32: return upload_as<std::int32_t>(data);
        case uint32: return upload_as<std::uint32_t>(data);
        case int64: return upload_as<std::int64_t>(data);
        case uint64: return upload_as<std::uint64_t>(data);
        case float64: return upload_as<double>(data);
        default: return upload_as<float>(data).astype(data.type);
    }
}

Tensor download(const Array& a) {
    const vgpu::Shape shape = a.shape();
    return {.shape = {shape.begin(), shape.end()}, .type = a.dtype(), .values = a.to_vector<double>()};
}

Array padded(const Array& a, int width, Border border, int value) {
    using vgpu::Pad;
    if (border == Border::constant) return vgpu::pad(a, width, Pad::constant, value);
    if (border == Border::edge) return vgpu::pad(a, width, Pad::edge);
    return vgpu::pad(a, width, border == Border::reflect ? Pad::reflect : Pad::wrap);
}

std::vector<vgpu::Subscript> subscripts(const Selection& selection) {
    std::vector<vgpu::Subscript> list;
    for (const Pick& pick : selection) list.push_back(subscript(pick));
    return list;
}

std::vector<Array> values_of(const Scope<Array>& scope, const std::vector<std::string>& names) {
    std::vector<Array> values;
    values.reserve(names.size());
    for (const std::string& name : names) values.push_back(scope.variables.at(name));
    return values;
}

void trace(Scope<Array>& scope, int steps, const Program& body, const std::vector<std::string>& state,
           bool numbered) {
    const auto set_state = [&](Scope<Array>& target, const std::vector<Array>& values) {
        for (std::size_t k = 0; k < state.size(); ++k) target.variables[state[k]] = values[k];
    };
    const auto numbered_step = [&](const std::optional<Array>& step, const std::vector<Array>& values) {
        Scope<Array> inner{.variables = scope.variables, .traced_step = step};
        set_state(inner, values);
        run(body, inner);
        return values_of(inner, state);
    };
    const auto plain_step = [&](const std::vector<Array>& values) { return numbered_step({}, values); };
    const std::vector<Array> initial = values_of(scope, state);
    set_state(scope, numbered ? vgpu::iterate_indexed(steps, numbered_step, initial)
                              : vgpu::iterate(steps, plain_step, initial));
}

}  // namespace property
