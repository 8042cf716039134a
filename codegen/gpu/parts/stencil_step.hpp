#pragma once

#include "codegen/gpu/parts/cell_block.hpp"

namespace vgpu::codegen::gpu {

/// A layer of a plane: an invocation's vectors, or one element if the plane is uniform.
using LayerValues = Exprs;

/// Writes the stages of one step of a stencil.
class StencilStep {
public:
    /// `half` is as for an `Exchange`.
    StencilStep(Writer& w, const CellBlock& block, const std::vector<ir::Stage>& stages, Expr step,
                Expr half);

    /// Declares the earlier layers that its planes keep.
    void declare_histories();
    /// Makes the uniform planes, once the given ones are set.
    void run_uniform_stage();
    /// Makes the other planes, for the step that starts at a layer, and moves their histories on.
    void run_stages(const Expr& layer);

    /// The latest layer of a plane.
    LayerValues& operator[](int plane) { return planes_[plane][0]; }

private:
    Expr cell_of(int plane, int age, int cell) const;
    void exchange_edges(int round);
    Expr tapped(int number, const ir::Stage& stage, int vector) const;
    void run(const ir::Stage& stage, const Expr& layer, int vectors);

    Writer& w_;
    const ir::Stencil& stencil_;
    const CellBlock& block_;
    const std::vector<ir::Stage>& stages_;
    Expr step_;
    Expr half_;
    std::vector<std::vector<LayerValues>> planes_;  ///< By age.
    std::map<ir::Edge, Expr> edges_;
};

std::string plane_name(const Writer& w, int plane);

}  // namespace vgpu::codegen::gpu
