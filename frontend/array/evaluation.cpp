#include <algorithm>

#include "frontend/array/checks.hpp"
#include "frontend/complex/pair.hpp"
#include "frontend/devices/device_list.hpp"
#include "runtime/settings.hpp"
#include "vgpu/devices.hpp"

namespace vgpu {

using namespace frontend;

void eval(const std::vector<Array>& arrays) {
    std::vector<ir::NodeRef> nodes;
    nodes.reserve(arrays.size());
    for (const Array& a : arrays) {
        check_closed("eval", a);
        if (is_complex(a)) {
            std::ranges::copy(node_of(a).operands(), std::back_inserter(nodes));
        } else {
            nodes.push_back(share(a));
        }
    }
    for (auto first = nodes.begin(); first != nodes.end();) {
        runtime::Device& device = runtime::device_of(**first);
        const auto is_here = [&](const ir::NodeRef& node) { return node->place == &device; };
        const auto last = std::partition(first, nodes.end(), is_here);
        device.evaluate({first, last});
        first = last;
    }
}

void synchronize() {
    for (runtime::Device* device : opened_devices()) device->synchronize();
}

void set_fast_math(bool enabled) { runtime::set_fast_math(enabled); }

}  // namespace vgpu
