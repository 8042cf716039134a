#include "codegen/gpu/parts/stencil_step.hpp"

#include "codegen/gpu/parts/groups.hpp"
#include "codegen/gpu/parts/routines.hpp"
#include "codegen/text/expression.hpp"
#include "ir/base/errors.hpp"
#include "ir/base/intern.hpp"

namespace vgpu::codegen::gpu {

std::string plane_name(const Writer& w, int plane) {
    const int buffer =
        plane < w.kernel.as<ir::Stencil>()->given_planes ? w.kernel.accesses[plane].buffer : -1;
    return buffer >= 0 && !given_name(w.kernel, buffer).empty() ? w.access_name(plane)
                                                                : fmt::format("p{}", plane);
}

StencilStep::StencilStep(Writer& w, const CellBlock& block, const std::vector<ir::Stage>& stages, Expr step,
                         Expr half)
    : w_(w),
      stencil_(*w.kernel.as<ir::Stencil>()),
      block_(block),
      stages_(stages),
      step_(std::move(step)),
      half_(std::move(half)),
      planes_(stencil_.planes.size(), std::vector<LayerValues>(1)) {}

void StencilStep::declare_histories() {
    const std::vector<int> histories = histories_of(stencil_, stages_);
    for (int plane = 0; plane < std::ssize(planes_); ++plane) {
        const DType type = stencil_.planes[plane].type;
        for (int age = 1; age <= histories[plane]; ++age) {
            const std::string name = fmt::format("{}_step{}_age{}", plane_name(w_, plane), step_->bits, age);
            LayerValues& layer = planes_[plane].emplace_back();
            for (int vector = 0; vector < block_.vectors(); ++vector)
                layer.push_back(w_.declare({name, {type, block_.lanes()}},
                                           spread(Expr(transfer_type(type), 0), block_.lanes())));
        }
    }
}

Expr StencilStep::cell_of(int plane, int age, int cell) const {
    return lane_of(planes_[plane][age][cell / block_.lanes()], cell % block_.lanes());
}

void StencilStep::exchange_edges(int round) {
    std::vector<ir::Edge> shared;
    std::vector<std::array<int, 3>> keys;
    std::map<int, Expr> offered;
    const auto key_of = [&](const ir::Edge& edge) {
        return ir::intern(keys, {edge.plane, edge.age, edge.cell});
    };
    const auto name_of = [&](const ir::Edge& edge) {
        return plane_name(w_, edge.plane) + compass_suffix(edge.way, w_.kernel.rank);
    };
    for (const ir::Edge& edge : edges_of(stencil_, stages_, round)) {
        if (edges_.contains(edge)) continue;
        const Expr own = cell_of(edge.plane, edge.age, edge.cell);
        if (is_shuffled(stencil_, w_.kernel.rank, edge)) {
            edges_[edge] =
                w_.let(name_of(edge), Exchange::take_directly(w_, own, block_.neighbour(edge.way)));
        } else {
            offered[key_of(edge)] = own;
            shared.push_back(edge);
        }
    }
    const Exchange exchange(w_, offered, half_);
    for (const ir::Edge& edge : shared)
        edges_[edge] = w_.let(name_of(edge), exchange.take(key_of(edge), block_.neighbour(edge.way)));
}

Expr StencilStep::tapped(int number, const ir::Stage& stage, int vector) const {
    const ir::Tap& tap = stencil_.taps[number];
    if (stencil_.planes[tap.plane].is_uniform) return planes_[tap.plane][0][0];
    const int age = stencil_.age_of(tap, stage);
    const auto neighbour = [&](int lane) {
        return neighbour_of(stencil_, vector * block_.lanes() + lane, tap.shift);
    };
    if (neighbour(0).is_own() && neighbour(0).cell % block_.lanes() == 0)
        return planes_[tap.plane][age][neighbour(0).cell / block_.lanes()];
    const auto cell = [&](int lane) {
        const auto [way, place] = neighbour(lane);
        return way == ir::GridVector{} ? cell_of(tap.plane, age, place)
                                       : edges_.at({tap.plane, age, way, place});
    };
    return vector_of(cell, block_.lanes());
}

void StencilStep::run(const ir::Stage& stage, const Expr& layer, int vectors) {
    const auto keep = [&](std::size_t k, const Expr& value) {
        const int plane = stage.planes[k];
        (*this)[plane].push_back(w_.let(
            plane_name(w_, plane), spread(value, stencil_.planes[plane].is_uniform ? 1 : block_.lanes())));
    };
    for (const int plane : stage.planes) (*this)[plane].clear();
    if (stage.body < 0) {
        for (std::size_t k = 0; k < stage.planes.size(); ++k) {
            for (int vector = 0; vector < vectors; ++vector) keep(k, tapped(stage.taps[k], stage, vector));
        }
        return;
    }
    const ir::Body& body = w_.kernel.bodies[stage.body];
    const BodyFunction compute(w_, body, fmt::format("stage{}", stage.body), [&](const ir::Statement& leaf) {
        if (leaf.tap < 0) return leaf_name(w_, leaf);
        const ir::Tap& tap = stencil_.taps[leaf.tap];
        return plane_name(w_, tap.plane) + compass_suffix(tap.shift, w_.kernel.rank);
    });
    const Expr own_layer = w_.let("at", block_.on_grid(layer - stage.lag));
    for (int vector = 0; vector < vectors; ++vector) {
        Leaves leaves;
        for (int k = 0; k < std::ssize(body.statements); ++k) {
            const ir::Statement& leaf = body.statements[k];
            if (leaf.box >= 0) leaves[k] = block_.lanes_in(block_.cells_in(leaf.box, own_layer), vector);
            if (leaf.tap >= 0) leaves[k] = tapped(leaf.tap, stage, vector);
            if (leaf.access >= 0)
                leaves[k] = w_.let(leaf_name(w_, leaf),
                                   block_.load(leaf.access, leaf.type, own_layer, vector, step_));
        }
        const Exprs values = compute(leaves);
        for (std::size_t k = 0; k < values.size(); ++k) keep(k, values[k]);
    }
}

void StencilStep::run_uniform_stage() { run(stencil_.uniform_stage, 0, 1); }

void StencilStep::run_stages(const Expr& layer) {
    edges_.clear();
    int round = -1;
    for (const ir::Stage& stage : stages_) {
        if (std::exchange(round, stage.round) != stage.round) exchange_edges(round);
        run(stage, layer, block_.vectors());
    }
    for (std::vector<LayerValues>& ages : planes_) {
        for (std::size_t age = ages.size() - 1; age > 0; --age) {
            for (int vector = 0; vector < block_.vectors(); ++vector)
                w_.set(ages[age][vector], ages[age - 1][vector]);
        }
    }
}

}  // namespace vgpu::codegen::gpu
