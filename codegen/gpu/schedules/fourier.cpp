#include <fmt/format.h>

#include "codegen/gpu/parts/buffers.hpp"
#include "codegen/gpu/parts/butterflies.hpp"
#include "codegen/gpu/parts/lanes.hpp"
#include "codegen/gpu/schedules/list.hpp"

namespace vgpu::codegen::gpu {
namespace {

/// An invocation's place in its group. One that has no line or no butterfly left repeats the last.
struct Seat {
    Expr line;
    Expr member;
};

/// A line of the pass: see `ir::Fourier`.
struct LineStart {
    Exprs coordinates;
    Expr j;
    Expr k;
};

/// Where an invocation's points are in their line: each of its butterflies has `radix`, a `stride` apart.
struct Places {
    std::size_t size() const { return firsts.size() * radix; }
    Expr operator[](std::size_t k) const { return firsts[k / radix] + k % radix * stride; }

    Exprs firsts;
    int radix = 1;
    int stride = 1;
};

struct HeldPoints {
    Places places;
    Exprs values;
};

class FourierWriter {
public:
    FourierWriter(Writer& w, const ir::Fourier& pass) : w_(w), pass_(pass) {
        w.invocations = pass.lines * pass.members;
    }

    void write() {
        w_.comment(fmt::format("A group transforms {} line{} of {} points, in stages of {}.", pass_.lines,
                               pass_.lines == 1 ? "" : "s", pass_.length, fmt::join(pass_.radices, " x ")));
        Seat seat = seat_of(pass_.loads_across);
        LineStart line = line_of(seat);
        HeldPoints held;
        int before = 1;
        for (const int radix : pass_.radices) {
            const Seat earlier = seat;
            if (before * radix == pass_.length && pass_.stores_across != pass_.loads_across) {
                seat = seat_of(pass_.stores_across);
                line = line_of(seat);
            }
            const Exprs butterflies = butterflies_of(seat, radix);
            const Places places{butterflies, radix, pass_.length / radix};
            const Exprs points = before == 1 ? fetch(line, places) : exchange(held, earlier, places, seat);
            held = {{.radix = radix, .stride = before}};
            for (std::size_t b = 0; b < butterflies.size(); ++b) {
                const auto first = points.begin() + static_cast<std::ptrdiff_t>(b) * radix;
                run_butterfly(butterflies[b], before, {first, first + radix}, held);
            }
            before *= radix;
        }
        put(line, held);
    }

private:
    Seat seat_of(bool across) {
        const Expr& local = w_.local();
        return {w_.let("line", across ? local % pass_.lines : local / pass_.members),
                w_.let("member", across ? local / pass_.lines : local % pass_.members)};
    }

    LineStart line_of(const Seat& seat) {
        const int rank = w_.kernel.rank;
        const Expr lines = w_.integer("lines", [length = pass_.length](const ir::Launch& launch) {
            return ir::point_count(launch) / length;
        });
        const Expr inner = w_.count("inner", pass_.axis + 1, rank);
        const Expr number = w_.let("number", min(w_.group() * pass_.lines + seat.line, lines - 1));
        const Expr row = w_.let("row", number / inner);
        const Expr j = w_.let("j", row % spacing_);
        return {locate(w_, {}, (row - j) * pass_.length * inner + number % inner, rank), j,
                pass_.is_last ? j : w_.let("k", j % done_)};
    }

    Exprs butterflies_of(const Seat& seat, int radix) {
        const int count = pass_.length / radix;
        Exprs numbers;
        for (int first = 0; first < count; first += pass_.members) {
            const Expr number = seat.member + first;
            numbers.push_back(
                w_.let("butterfly", first + pass_.members > count ? min(number, count - 1) : number));
        }
        return numbers;
    }

    std::vector<Argument> at(const LineStart& line, const Expr& coordinate) const {
        Exprs coordinates = line.coordinates;
        coordinates[pass_.axis] = coordinate;
        return arguments_of(coordinates);
    }

    Exprs fetch(const LineStart& line, const Places& places) {
        const auto define = [&](const Exprs& coordinates) {
            Exprs parts = BodyFunction(w_, w_.kernel.body(),
                                       "prologue")(load_leaves(w_, w_.kernel.body(), {coordinates}, {}));
            parts.resize(2, Expr(pass_.type, 0));
            return construct({pass_.type, 2}, parts);
        };
        Exprs points;
        for (std::size_t r = 0; r < places.size(); ++r)
            points.push_back(w_.let("x", w_.call("fetch", at(line, line.j + places[r] * spacing_), define)));
        for (std::size_t r = 0; r < points.size() && !pass_.is_first; ++r)
            points[r] = complex_product(
                w_, points[r], root_of_unity(w_, pass_.type, places[r] * line.k, done_ * pass_.length));
        return points;
    }

    /// One stage has the form of a whole pass, with `before` for `done`.
    void run_butterfly(const Expr& j, int before, Exprs points, HeldPoints& held) {
        const auto radix = static_cast<int>(points.size());
        const Expr k = before * radix == pass_.length ? j : w_.let("k", j % before);
        Exprs roots(radix);
        for (int r = 1; r < radix && before > 1; ++r) {
            // Products of roots are cheaper, but their errors add up.
            const int step = r > 4 && r % 4 == 0 ? 4 : r < 4 ? 1 : r % 4;
            roots[r] = r == 1 || r == 4 ? w_.let("root", root_of_unity(w_, pass_.type, k * r, before * radix))
                                        : complex_product(w_, roots[r - step], roots[step]);
            points[r] = complex_product(w_, points[r], roots[r]);
        }
        std::ranges::copy(butterfly(w_, points), std::back_inserter(held.values));
        held.places.firsts.push_back(before * radix == pass_.length ? j
                                                                    : w_.let("first", (j - k) * radix + k));
    }

    /// A stride is 1 within a gap's run, or a multiple of that run, so a butterfly's cells are evenly spaced
    /// too.
    Places cells_of(const Seat& seat, Places places) {
        for (Expr& first : places.firsts)
            first = w_.let("cell", seat.line * pass_.line_pitch() + first +
                                       as(int32, as(uint32, first) / pass_.gap_after()));
        places.stride += places.stride / pass_.gap_after();
        return places;
    }

    Exprs exchange(const HeldPoints& held, const Seat& writer, const Places& wanted, const Seat& reader) {
        const int size = pass_.lines * pass_.line_pitch();
        const int lanes = pass_.parts_at_once;
        const Expr points = w_.global({"points", {pass_.type, lanes}, StorageClass::shared, {size}});
        const Places written = cells_of(writer, held.places);
        const Places read = cells_of(reader, wanted);
        std::vector<Exprs> parts(wanted.size());
        for (int part = 0; part < 2; part += lanes) {
            if (std::exchange(is_shared_in_use_, true)) w_.barrier();
            for (std::size_t k = 0; k < held.values.size(); ++k)
                w_.set(points[written[k]], lanes == 2 ? held.values[k] : lane_of(held.values[k], part));
            w_.barrier();
            for (std::size_t k = 0; k < wanted.size(); ++k) parts[k].push_back(w_.let("x", points[read[k]]));
        }
        Exprs taken;
        for (const Exprs& each : parts)
            taken.push_back(lanes == 2 ? each[0] : construct({pass_.type, 2}, each));
        return taken;
    }

    void put(const LineStart& line, const HeldPoints& held) {
        const Expr first =
            pass_.is_last ? line.j : w_.let("first", (line.j - line.k) * pass_.length + line.k);
        for (std::size_t k = 0; k < held.values.size(); ++k) {
            std::vector<Argument> arguments = at(line, first + held.places[k] * done_);
            arguments.push_back({"term", held.values[k]});
            w_.run(w_.call("put", arguments, [&](const Exprs& x) {
                const Expr kept = w_.integer(
                    "kept", [](const ir::Launch& launch) { return launch.of<ir::Fourier>().kept; });
                w_.when(pass_.drops_terms ? x[pass_.axis] < kept : Expr(bool_, 1), [&] {
                    store_term({{x.begin(), x.end() - 1}}, x.back());
                });
                return Expr();
            }));
        }
    }

    void store_term(const Point& point, const Expr& term) {
        const ir::Body& body = w_.kernel.bodies.back();
        Leaves leaves;
        for (int k = 0; k < std::ssize(body.statements); ++k) {
            if (body.statements[k].op == ir::Op::transformed)
                leaves[k] = lane_of(term, body.statements[k].tap);
        }
        const Exprs results = BodyFunction(w_, body, "epilogue")(load_leaves(w_, body, point, leaves));
        for (std::size_t k = 0; k < results.size(); ++k)
            store(w_, body.stores[k].buffer, address_at(w_, body.stores[k].access, point), results[k]);
    }

    Writer& w_;
    const ir::Fourier& pass_;
    Expr spacing_ =
        pass_.is_first && pass_.is_last
            ? Expr(1)
            : w_.integer("spacing", [axis = pass_.axis, length = pass_.length](const ir::Launch& launch) {
                  return launch.extents[axis] / length;
              });
    Expr done_ = pass_.is_first ? Expr(1) : w_.integer("done", [](const ir::Launch& launch) {
        return launch.of<ir::Fourier>().done;
    });
    bool is_shared_in_use_ = false;
};

}  // namespace

void build(Writer& w, const ir::Fourier& pass) { FourierWriter(w, pass).write(); }

}  // namespace vgpu::codegen::gpu
