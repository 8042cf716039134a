#include "codegen/gpu/parts/lanes.hpp"

#include "codegen/gpu/parts/buffers.hpp"

namespace vgpu::codegen::gpu {
namespace {

/// Loads the leaves at one point. Neighbouring taps share the vectors that they lie in.
class Loader {
public:
    Loader(Writer& w, const Point& point) : w_(w), point_(point), first_(point), each_(point) {
        for (Expr& coordinate : first_.coordinates) coordinate = lane_of(coordinate, 0);
        if (point.position.exists()) each_.position = and_next_three(point.position);
        if (!w.kernel.lanes.part_ways()) each_.coordinates.back() = and_next_three(point.coordinates.back());
    }

    Expr operator()(const ir::Statement& leaf) {
        const int lanes = w_.kernel.lanes.count;
        if (leaf.op == ir::Op::inside) return box_test(w_, leaf.box, point_, lanes);
        const ir::Access& access = w_.kernel.accesses[leaf.access];
        const bool is_same_in_all =
            lanes == 1 || access.walk == ir::Walk::fixed || access.walk == ir::Walk::repeated;
        if (!is_vector_access(w_.kernel, access))
            return value_at(w_, leaf.access, leaf.type, is_same_in_all ? first_ : each_);
        if (access.first_tap < 0) return load_vector(w_, access, address_at(w_, leaf.access, first_));
        return vector_of([&](int lane) {
            return lane_of(window(access, (access.lead + lane) / 4), (access.lead + lane) % 4);
        });
    }

private:
    using Vectors = std::map<std::pair<int, int>, Expr>;  ///< By the first tap, and the distance from it.

    Expr start(const ir::Access& access) {
        Expr& known = starts_[access.first_tap];
        return known.exists() ? known
                              : known = w_.let(w_.access_name(access.first_tap) + "_start",
                                               address_at(w_, access.first_tap, first_));
    }

    Expr whole_vector(const ir::Access& access, int number) {
        Expr& known = vectors_[{access.first_tap, number}];
        return known.exists()
                   ? known
                   : known = w_.let("taps", load_whole_vector(w_, access.buffer, start(access) + 4 * number));
    }

    Expr window(const ir::Access& access, int number) {
        Expr low = whole_vector(access, number);
        if (!access.drifts) return low;
        Expr& known = windows_[{access.first_tap, number}];
        return known.exists()
                   ? known
                   : known =
                         w_.let("window", shifted(w_, low, whole_vector(access, number + 1), start(access)));
    }

    Writer& w_;
    const Point& point_;
    Point first_;
    Point each_;
    std::map<int, Expr> starts_;
    Vectors vectors_;
    Vectors windows_;
};

}  // namespace

Point point_at(Writer& w, const Expr& position, Exprs outer, const Expr& inner_position) {
    const Expr inner = w.kernel.lanes.part_ways() ? and_next_three(inner_position) : inner_position;
    return {.coordinates = locate(w, std::move(outer), inner, w.kernel.rank),
            .position = w.let("i", position)};
}

Leaves load_leaves(Writer& w, const ir::Body& body, const Point& point, Leaves known,
                   const LeafTest& wanted) {
    Loader load(w, point);
    for (int k = 0; k < std::ssize(body.statements); ++k) {
        const ir::Statement& leaf = body.statements[k];
        if ((leaf.access >= 0 || leaf.box >= 0) && !known.contains(k) && (!wanted || wanted(leaf)))
            known[k] = w.let(leaf_name(w, leaf), load(leaf));
    }
    return known;
}

Leaves load_fixed_leaves(Writer& w, const ir::Body& body, Exprs outer) {
    outer.resize(w.kernel.rank, 0);
    return load_leaves(w, body, {outer}, {}, [&](const ir::Statement& leaf) {
        if (leaf.op != ir::Op::load || w.kernel.accesses[leaf.access].steps) return false;
        const ir::Walk walk = w.kernel.accesses[leaf.access].walk;
        return walk == ir::Walk::fixed || (walk == ir::Walk::repeated && inner_rank_of(w.kernel) == 1);
    });
}

void store_at(Writer& w, const ir::Store& target, const Point& point, const Expr& value) {
    const Expr values = spread(value, w.kernel.lanes.count);
    if (!w.kernel.accesses[target.access].clamped)
        return store(w, target.buffer, address_at(w, target.access, point), values);
    const Expr address = w.let("at", address_at(w, target.access, point));
    w.when(address <= last_address(w, target.buffer), [&] { store(w, target.buffer, address, values); });
}

}  // namespace vgpu::codegen::gpu
