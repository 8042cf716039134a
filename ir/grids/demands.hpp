#pragma once

#include "ir/plan/plan.hpp"

namespace vgpu::ir {

/// What some stages of a stencil ask of a device, for one cell in one step.
struct Demands {
    Demands(const Step& step, const std::vector<Stage>& stages);

    int arithmetic = 0;  ///< In simple instructions.
    int streams = 0;     ///< The taps that bodies read, and the planes that they write.
    int bodies = 0;
    int widest_body = 0;  ///< The most values that one loads and makes.
    int gathers = 0;
    int loading_bodies = 0;  ///< Those that load for themselves, and so wait for memory.
    // These count bytes. On a GPU an element takes at least four.
    int given = 0;    ///< Of the planes that are loaded.
    int history = 0;  ///< Of the earlier layers that are kept.
    int live = 0;     ///< Of the planes that are needed at one time, at most.
    // And these bytes in memory.
    int loaded = 0;
    int stored = 0;
};

}  // namespace vgpu::ir
