#pragma once

#include "draft.hpp"

namespace property {

/// What solvers do beside their stencils: clocks, totals, receivers, sources, red-black sweeps, masks, draws,
/// and arrays with a short axis.
class Riders {
public:
    /// Picks some at random for a field, and defines what they need before the loop.
    Riders(Draft& outer, std::string field, int steps, bool traced);

    /// Adds their statements to a step.
    void add_to(Draft& body) const;
    const std::vector<std::string>& states() const { return states_; }

private:
    std::string add_state(Draft& outer, const Integers& shape);
    void add_planes(Draft& body) const;
    void add_sweep(Draft& body) const;
    void add_masked_update(Draft& body, const Expr& mask) const;

    Dice& form_;
    std::string field_;
    DType type_;
    Integers shape_;
    std::vector<std::string> states_;
    // The variables of those that were not picked have no name.
    std::string clock_;
    std::string total_;
    std::string positions_;
    std::string received_;
    std::string amplitudes_;
    std::string sampled_;
    std::string wall_;
    std::optional<Expr> coins_;
    std::string planes_;
    std::string order_;
    int short_axis_ = 0;
};

}  // namespace property
