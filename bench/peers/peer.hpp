#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace bench {

/// A workload's inputs and room for two results, all dense and reused from call to call.
struct Data {
    std::int64_t size = 0;
    std::vector<float> a, b, c;
    std::vector<float> result, second;
};

inline constexpr std::int64_t softmax_columns = 1024;

/// One library's version of each workload. A heat step goes from `a` to `result`, whose border is set
/// already.
using Peer = std::map<std::string, std::function<void(Data&)>>;

Peer openmp_peer();
Peer eigen_peer();
Peer xtensor_peer();

}  // namespace bench
