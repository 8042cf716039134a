#include "ir/grids/demands.hpp"

#include <algorithm>

namespace vgpu::ir {

Demands::Demands(const Step& step, const std::vector<Stage>& stages) {
    const Stencil& stencil = *step.kernel.as<Stencil>();
    const auto in_memory = [&](int plane) {
        return stencil.planes[plane].is_uniform ? 0 : bytes_of(stencil.planes[plane].type);
    };
    const auto held = [&](int plane) { return static_cast<int>(round_up(in_memory(plane), 4)); };
    for (int plane = 0; plane < stencil.given_planes; ++plane) {
        given += held(plane);
        loaded += in_memory(plane);
    }
    for (const StencilOutput& output : stencil.outputs) stored += in_memory(output.plane);
    const std::vector<int> histories = histories_of(stencil, stages);
    for (int plane = 0; plane < std::ssize(histories); ++plane) history += histories[plane] * held(plane);

    std::set<int> needed;
    for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
        for (const int plane : stage->planes) needed.erase(plane);
        for (const int tap : stage->taps) needed.insert(stencil.taps[tap].plane);
        int bytes = 0;
        for (const int plane : needed) bytes += held(plane);
        live = std::max(live, bytes);
        if (stage->body < 0) continue;
        const Body& body = step.kernel.bodies[stage->body];
        const auto passed = static_cast<int>(stage->taps.size() + body.stores.size());
        arithmetic += cost_of(body) - info(Op::tap).cost * passed;
        streams += passed;
        ++bodies;
        const auto loads = [](const Statement& statement) {
            return statement.op == Op::load || statement.op == Op::gather;
        };
        const auto own_loads = std::ranges::count_if(body.statements, loads);
        gathers += static_cast<int>(std::ranges::count(body.statements, Op::gather, &Statement::op));
        loading_bodies += own_loads > 0 ? 1 : 0;
        widest_body = std::max(widest_body, static_cast<int>(own_loads + std::ssize(body.stores)));
    }
}

}  // namespace vgpu::ir
