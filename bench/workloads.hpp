#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>
#include <vgpu/vgpu.hpp>

namespace bench {

using Arrays = std::vector<vgpu::Array>;

/// A computation as a user would write it. Its inputs are noise.
struct Workload {
    std::function<std::vector<vgpu::Shape>(std::int64_t size)> shapes;
    /// Gives the results, or a solver's next state.
    std::function<Arrays(Arrays)> step;
};

const std::map<std::string, Workload>& workloads();

}  // namespace bench
