#include <algorithm>

#include "backend_cpu/kernels/observer.hpp"
#include "backend_cpu/kernels/stage_forms.hpp"
#include "backend_cpu/kernels/tile_data.hpp"
#include "backend_cpu/kernels/uniform_planes.hpp"

namespace vgpu::cpu {
namespace {

/// What a call of a block function costs, in cells.
constexpr std::int64_t cells_per_call = 64;

/// A step of a launch, and a layer of the grid.
struct Place {
    std::int64_t step;
    std::int64_t layer;
};

/// Takes one tile after another through all the steps, on one thread.
class TileRunner {
public:
    TileRunner(const Job& job, const ir::Stencil& stencil, const Grid& grid, const UniformPlanes& uniforms,
               Scratch& scratch)
        : job_(job),
          stencil_(stencil),
          grid_(grid),
          uniforms_(uniforms),
          data_(job, stencil, grid, scratch),
          arguments_(uniforms.in_step(0).begin(), uniforms.in_step(0).end()),
          histories_(ir::histories_of(stencil, stencil.stages)),
          stages_(forms_of_stages(job.kernel)),
          given_(stencil.given_planes) {
        for (const auto& body : job.bodies) callers_.emplace_back(*body, arguments_, job.buffers, scratch);
        for (const ir::Observation& seen : stencil.observations) observers_.emplace_back(job, seen);
        for (const ir::Tap& tap : stencil.taps) distances_.push_back(grid.distance(tap.shift));
        for (const int history : histories_) {
            newest_.push_back(layers_per_step_);
            layers_per_step_ += history + 1;
        }
        layers_.resize(layers_per_step_ * (stencil.streams ? job.launch.steps : 1));
    }

    void run(std::int64_t index) {
        data_.start(index);
        const Tile& tile = data_.tile();
        const std::int64_t steps = job_.launch.steps;
        std::ranges::fill(layers_, data_.blank());
        regions_.clear();
        for (std::int64_t step = 0; step < steps && stencil_.streams; ++step) {
            for (const ir::Stage& stage : stencil_.stages)
                regions_.push_back(grid_.needed(tile, stage, steps - 1 - step));
        }
        for (std::int64_t done = tile.first_layer - steps * stencil_.warm_up; done < tile.end_layer; ++done) {
            const std::int64_t layer = done + steps * stencil_.lag;
            for (int plane = 0; plane < stencil_.given_planes; ++plane) {
                const ir::Plane& facts = stencil_.planes[plane];
                if (!facts.is_uniform)
                    given_[plane] =
                        data_.load(plane, facts.type, grid_.on_grid(layer - facts.lag), 0, tile.whole);
            }
            for (std::int64_t step = 0; step < steps; ++step) run_step(step, layer - step * stencil_.lag);
        }
        for (Observer& observer : observers_) observer.finish(index);
    }

private:
    Layer& layer_of(int plane, int age = 0) { return step_layers_[newest_[plane] + age]; }

    void run_step(std::int64_t step, std::int64_t layer) {
        step_layers_ = layers_.data() + (stencil_.streams ? step * layers_per_step_ : 0);
        if (uniforms_.changes()) {
            std::ranges::copy(uniforms_.in_step(step), arguments_.begin());
            for (BlockCaller& caller : callers_) caller.reread_scalars();
        }
        for (int plane = 0; plane < stencil_.given_planes; ++plane) push(plane, std::move(given_[plane]));
        for (const StageForms& forms : stages_) run_stage(forms, step, layer - forms.anywhere->lag);
        for (std::size_t k = 0; k < observers_.size(); ++k) {
            const ir::Observation& seen = stencil_.observations[k];
            observers_[k].take(data_, step, layer - stencil_.lag, layer_of(seen.plane),
                               seen.positions < 0 ? data_.blank() : layer_of(seen.positions));
        }
        if (step + 1 < job_.launch.steps) {
            for (int plane = 0; plane < stencil_.given_planes; ++plane)
                given_[plane] = layer_of(stencil_.next[plane]);
        } else {
            for (const ir::StencilOutput& output : stencil_.outputs) {
                if (!stencil_.planes[output.plane].is_uniform)
                    data_.store(output, layer - stencil_.lag, layer_of(output.plane));
            }
        }
        for (const int plane : stencil_.stages.back().planes) layer_of(plane) = {};
    }

    void push(int plane, Layer layer) {
        for (int age = histories_[plane]; age > 0; --age)
            layer_of(plane, age) = std::move(layer_of(plane, age - 1));
        layer_of(plane) = std::move(layer);
    }

    const Layer& tapped(const ir::Tap& tap, const ir::Stage& stage) {
        return layer_of(tap.plane, stencil_.age_of(tap, stage));
    }

    int bytes_in(int plane) const { return ir::bytes_of(stencil_.planes[plane].type); }

    void run_stage(const StageForms& forms, std::int64_t step, std::int64_t unwrapped) {
        const ir::Stage& stage = *forms.anywhere;
        const std::int64_t steps_left = job_.launch.steps - 1 - step;
        if (!grid_.is_needed(data_.tile(), stage, steps_left, unwrapped)) {
            for (const int plane : stage.planes) push(plane, data_.blank());
            return release_taps(forms);
        }
        const CellBox& region = stencil_.streams ? regions_[step * stages_.size() + (&forms - stages_.data())]
                                                 : grid_.needed(data_.tile(), stage, steps_left);
        const Place place{step, grid_.on_grid(unwrapped)};
        const bool takes_patches = find_patches(forms, place.layer, region);
        if (takes_patches) make_patches(forms, place);
        make_planes(takes_patches || patches_.empty() ? *forms.interior : stage, place, region);
        release_taps(forms);
        if (takes_patches) apply_patches(stage, region);
    }

    void release_taps(const StageForms& forms) {
        for (const int plane : forms.last_uses) layer_of(plane, histories_[plane]) = {};
    }

    /// Lists the parts of a region in which a stage's form for the interior is wrong. Says whether there are
    /// any, and so few that to mend them costs less than the general form.
    bool find_patches(const StageForms& forms, std::int64_t layer, const CellBox& region) {
        patches_.clear();
        std::int64_t cost = 0;
        for (const auto& usual : forms.usual) {
            for (const CellBox& unusual : data_.unusual(usual, layer)) {
                const CellBox patch = intersection(unusual, region);
                if (patch.empty()) continue;
                patches_.push_back(patch);
                cost += patch.size() +
                        (forms.borders.empty() ? cells_per_call * patch.extent(0) * patch.extent(1) : 0);
            }
        }
        return !patches_.empty() && cost * (forms.interior->body < 0 ? 2 : 4) < region.size();
    }

    /// Leaves the layers from which to take the patches in `mended_`.
    void make_patches(const StageForms& forms, const Place& place) {
        const ir::Stage& stage = *forms.anywhere;
        for (std::size_t k = 0; k < stage.planes.size(); ++k) mended_.push_back(data_.fresh());
        for (const CellBox& patch : patches_) {
            for (std::size_t k = 0; k < forms.borders.size(); ++k) {
                const int tap = forms.borders[k];
                data_.copy(tapped(stencil_.taps[tap], stage), distances_[tap], bytes_in(stage.planes[k]),
                           patch, mended_[k]);
            }
            if (!forms.borders.empty()) continue;
            gather_inputs(stage, place, patch);
            for (std::size_t k = 0; k < stage.planes.size(); ++k)
                streams_.emplace_back(mended_[k].data(), bytes_in(stage.planes[k]));
            patch.for_each_row(
                [&](const Cell& first) { call(stage, data_.position(first), patch.extent(2)); });
        }
    }

    void apply_patches(const ir::Stage& stage, const CellBox& region) {
        for (std::size_t k = 0; k < stage.planes.size(); ++k) {
            const int bytes = bytes_in(stage.planes[k]);
            Layer& layer = layer_of(stage.planes[k]);
            data_.unshare(layer, bytes, region);
            for (const CellBox& patch : patches_) data_.copy(mended_[k], 0, bytes, patch, layer);
        }
        mended_.clear();
    }

    void make_planes(const ir::Stage& stage, const Place& place, const CellBox& region) {
        if (stage.body < 0) {
            for (std::size_t k = 0; k < stage.planes.size(); ++k) {
                const int tap = stage.taps[k];
                push(stage.planes[k], data_.shifted(tapped(stencil_.taps[tap], stage), distances_[tap],
                                                    bytes_in(stage.planes[k]), region));
            }
            return;
        }
        gather_inputs(stage, place, region);
        for (const int plane : stage.planes) {
            push(plane, data_.fresh());
            streams_.emplace_back(layer_of(plane).data(), bytes_in(plane));
        }
        compute(stage, region);
    }

    /// Starts the list of a body's streams.
    void gather_inputs(const ir::Stage& stage, const Place& place, const CellBox& region) {
        const auto [step, layer] = place;
        loaded_.clear();
        const codegen::BlockSource& source = job_.bodies[stage.body]->source();
        streams_.clear();
        for (const int input : source.inputs) {
            const ir::Statement& leaf = source.body.statements[input];
            const int bytes = ir::bytes_of(leaf.type);
            if (leaf.tap >= 0) {
                const ir::Tap& tap = stencil_.taps[leaf.tap];
                streams_.emplace_back(tapped(tap, stage).data() + distances_[leaf.tap] * bytes, bytes);
            } else if (leaf.box >= 0) {
                streams_.emplace_back(data_.mask(leaf.box, layer).data(), bytes);
            } else {
                streams_.emplace_back(
                    loaded_.emplace_back(data_.load(leaf.access, leaf.type, layer, step, region)).data(),
                    bytes);
            }
        }
    }

    /// Computes a region, and with it the cells between its rows or slabs where that spares many calls.
    void compute(const ir::Stage& stage, const CellBox& region) {
        const Cell& strides = grid_.strides();
        CellBox starts = region;
        std::int64_t count = region.extent(2);
        for (int axis = 1; axis >= 0 && strides[axis] - count <= cells_per_call; --axis) {
            count += (region.extent(axis) - 1) * strides[axis];
            starts.high[axis] = starts.low[axis] + 1;
        }
        starts.for_each_row([&](const Cell& first) {
            // Starting early, on a cache line, makes most loads and stores aligned.
            const std::int64_t lead = data_.position(first) % (cache_line / sizeof(float));
            call(stage, data_.position(first) - lead, lead + count);
        });
    }

    void call(const ir::Stage& stage, std::int64_t start, std::int64_t count) {
        pointers_.resize(streams_.size());
        for (std::size_t k = 0; k < streams_.size(); ++k)
            pointers_[k] = streams_[k].data + start * streams_[k].bytes;
        callers_[stage.body](count, pointers_.data(),
                             pointers_.data() + pointers_.size() - stage.planes.size());
    }

    struct Stream {
        Stream(std::byte* first, int size) : data(first), bytes(size) {}

        std::byte* data;
        int bytes;  ///< Per element.
    };

    const Job& job_;
    const ir::Stencil& stencil_;
    const Grid& grid_;
    const UniformPlanes& uniforms_;
    TileData data_;
    std::vector<ir::Bits> arguments_;
    std::vector<BlockCaller> callers_;
    std::vector<Observer> observers_;

    std::vector<int> histories_;
    std::vector<std::int64_t> distances_;  ///< Of each tap, within a layer.
    std::vector<StageForms> stages_;
    std::vector<CellBox> regions_;  ///< What a streaming tile needs of each stage, step by step.

    std::vector<Layer> layers_;  ///< For each step in flight, for each plane, by age.
    std::vector<int> newest_;    ///< Where each plane's are within a step's.
    int layers_per_step_ = 0;
    Layer* step_layers_ = nullptr;
    std::vector<Layer> given_;  ///< For the next step.

    // Kept between stages to spare allocations.
    std::vector<CellBox> patches_;
    std::vector<Layer> mended_;
    std::vector<Layer> loaded_;
    std::vector<Stream> streams_;
    std::vector<std::byte*> pointers_;
};

}  // namespace

void run(const Job& job, const ir::Stencil& schedule, Threads& threads) {
    const Grid grid(schedule, job.launch);
    const UniformPlanes uniforms(job, schedule);
    const std::int64_t tiles = ir::tile_count(job.launch);
    threads.parallel_for(tiles, ir::point_count(job.launch) / tiles * job.launch.steps * job.point_cost,
                         [&](std::int64_t begin, std::int64_t end, Scratch& scratch) {
                             TileRunner runner(job, schedule, grid, uniforms, scratch);
                             for (std::int64_t tile = begin; tile < end; ++tile) runner.run(tile);
                         });
}

}  // namespace vgpu::cpu
