#include "ir/grids/interior.hpp"

#include <algorithm>
#include <map>

#include "ir/base/intern.hpp"

namespace vgpu::ir {
namespace {

double share_within(const Box& box, const Launch& launch) {
    double share = 1;
    for (int d = 0; d < rank_of(launch); ++d) {
        const std::int64_t cells =
            std::min(box.high[d], launch.extents[d]) - std::max<std::int64_t>(box.low[d], 0);
        share *=
            static_cast<double>(std::max<std::int64_t>(cells, 0)) / static_cast<double>(launch.extents[d]);
    }
    return share;
}

/// A box is only ever the condition of a `where`.
Body without_boxes(const Body& body, const std::map<int, bool>& usual) {
    Body plain{.stores = body.stores};
    std::vector<int> numbers;
    for (Statement statement : body.statements) {
        const int box = statement.op == Op::where ? body.statements[statement.operands[0]].box : -1;
        renumber_operands(statement, numbers);
        if (box < 0) plain.statements.push_back(statement);
        numbers.push_back(box < 0 ? static_cast<int>(plain.statements.size()) - 1
                                  : statement.operands[usual.at(box) ? 1 : 2]);
    }
    for (Store& store : plain.stores) store.value = numbers[store.value];
    return plain;
}

/// Leaves a stage only the planes that are `needed`.
Stage interior_stage(const Stage& stage, const std::map<int, bool>& usual, const std::vector<bool>& needed,
                     Kernel& kernel) {
    Body body = without_boxes(kernel.bodies[stage.body], usual);
    Stage interior{.round = stage.round, .reach = stage.reach};
    const std::vector<Store> stores = std::exchange(body.stores, {});
    for (std::size_t k = 0; k < stores.size(); ++k) {
        if (!needed[stage.planes[k]]) continue;
        body.stores.push_back(stores[k]);
        interior.planes.push_back(stage.planes[k]);
    }
    drop_dead_statements(body);
    if (body.statements.size() == kernel.bodies[stage.body].statements.size() &&
        interior.planes == stage.planes)
        return stage;

    const Stencil& stencil = *kernel.as<Stencil>();
    const auto is_copied = [&](const Statement& statement) {
        return statement.op == Op::tap && !stencil.planes[stencil.taps[statement.tap].plane].is_uniform;
    };
    if (std::ranges::all_of(body.statements, is_copied)) {
        for (const Store& store : body.stores) interior.taps.push_back(body.statements[store.value].tap);
        return interior;
    }
    for (const Statement& statement : body.statements) {
        if (statement.op == Op::tap) intern(interior.taps, statement.tap);
    }
    interior.body = static_cast<int>(kernel.bodies.size());
    kernel.bodies.push_back(std::move(body));
    return interior;
}

}  // namespace

void add_interior_stages(Step& step) {
    auto& stencil = std::get<Stencil>(step.kernel.schedule);
    std::map<int, bool> usual;
    for (const Body& body : step.kernel.bodies) {
        for (const Statement& statement : body.statements) {
            if (statement.box >= 0)
                usual[statement.box] = share_within(step.launch.boxes[statement.box], step.launch) > 0.5;
        }
    }
    if (usual.empty()) return;
    stencil.usual.assign(usual.begin(), usual.end());

    std::vector<bool> needed(stencil.planes.size());
    for (auto stage = stencil.stages.rbegin(); stage != stencil.stages.rend(); ++stage) {
        Stage interior = stage->body < 0 ? *stage : interior_stage(*stage, usual, needed, step.kernel);
        for (const int tap : interior.taps) needed[stencil.taps[tap].plane] = true;
        if (!interior.planes.empty() || stage->body < 0)
            stencil.interior_stages.push_back(std::move(interior));
    }
    std::ranges::reverse(stencil.interior_stages);
}

double interior_share(const Step& step) {
    double share = 1;
    for (const auto& [box, is_within] : step.kernel.as<Stencil>()->usual) {
        const double within = share_within(step.launch.boxes[box], step.launch);
        share -= is_within ? 1 - within : within;
    }
    return std::max(share, 0.0);
}

void drop_interior_stages(Step& step) {
    auto& stencil = std::get<Stencil>(step.kernel.schedule);
    stencil.interior_stages.clear();
    stencil.usual.clear();
    step.kernel.bodies.resize(stencil.edge_bodies);
}

}  // namespace vgpu::ir
