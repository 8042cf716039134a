#pragma once

#include "solvers.hpp"

// Programs that keep NumPy's loops over rows and elements. loops.py has them for the peers.

namespace bench {

/// Each is made from a size, and the steps of one call.
const std::map<std::string, std::function<Solver(std::int64_t, std::int64_t)>>& loops();

}  // namespace bench
