#pragma once

#include "frontend/loops/body.hpp"

namespace vgpu::frontend {

/// Records a traced body again, on other values. The loops in it are traced anew.
class Replay {
public:
    explicit Replay(const TracedBody& body);

    /// The next state. `copies` may stand in for what the body captured.
    std::vector<Array> operator()(const Array& step, const std::vector<Array>& state,
                                  Copies copies = {}) const;
    /// Records each of so many steps on its own.
    std::vector<Array> unrolled(const Array& first_step, std::int64_t steps, std::vector<Array> state,
                                const Copies& copies = {}) const;

private:
    const TracedBody& body_;
    std::vector<ir::Node*> nodes_;  ///< Those of this body and of no loop in it, operands first.
};

/// A step number that is so much later.
Array later_by(const Array& step, std::int64_t steps);

}  // namespace vgpu::frontend
