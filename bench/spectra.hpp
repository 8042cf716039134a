#pragma once

#include "solvers.hpp"

// Transforms, dense solves and sparse products. spectra.py has them for the peers.

namespace bench {

const std::map<std::string, std::function<Solver(std::int64_t, std::int64_t)>>& spectra();

}  // namespace bench
