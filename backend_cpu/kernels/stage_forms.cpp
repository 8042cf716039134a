#include "backend_cpu/kernels/stage_forms.hpp"

#include <algorithm>

namespace vgpu::cpu {
namespace {

std::vector<int> find_borders(const ir::Stencil& stencil, const ir::Body& body, bool usually_inside) {
    std::vector<int> taps;
    for (const ir::Store& store : body.stores) {
        const ir::Statement& choice = body.statements[store.value];
        if (choice.op != ir::Op::where || body.statements[choice.operands[0]].box < 0) return {};
        const int tap = body.statements[choice.operands[usually_inside ? 2 : 1]].tap;
        if (tap < 0 || stencil.planes[stencil.taps[tap].plane].is_uniform) return {};
        taps.push_back(tap);
    }
    return taps;
}

StageForms forms_of(const ir::Kernel& kernel, const ir::Stage& stage) {
    const ir::Stencil& stencil = *kernel.as<ir::Stencil>();
    // A form that lacks some of the planes will not do, since other layers may need them.
    const auto interior = std::ranges::find(stencil.interior_stages, stage.planes, &ir::Stage::planes);
    if (stage.body < 0 || interior == stencil.interior_stages.end()) return {&stage, &stage};
    StageForms forms{&stage, &*interior};
    const ir::Body& body = kernel.bodies[stage.body];
    for (const auto& usual : stencil.usual) {
        if (std::ranges::count(body.statements, usual.first, &ir::Statement::box) > 0)
            forms.usual.push_back(usual);
    }
    if (forms.usual.size() == 1) forms.borders = find_borders(stencil, body, forms.usual[0].second);
    return forms;
}

}  // namespace

std::vector<StageForms> forms_of_stages(const ir::Kernel& kernel) {
    const ir::Stencil& stencil = *kernel.as<ir::Stencil>();
    std::vector<StageForms> all;
    for (const ir::Stage& stage : stencil.stages) all.push_back(forms_of(kernel, stage));
    std::vector<bool> is_used_later(stencil.planes.size());
    for (auto forms = all.rbegin(); forms != all.rend(); ++forms) {
        for (const int tap : forms->anywhere->taps) {
            const int plane = stencil.taps[tap].plane;
            if (!is_used_later[plane]) forms->last_uses.push_back(plane);
            is_used_later[plane] = true;
        }
    }
    return all;
}

}  // namespace vgpu::cpu
