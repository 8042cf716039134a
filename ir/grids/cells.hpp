#pragma once

#include <map>
#include <vector>

#include "ir/plan/plan.hpp"

namespace vgpu::ir {

/// A load from an array, or an iota if `array` is -1.
struct CellRead {
    int array = -1;
    Affine address;
    bool is_plane = false;  ///< It is loaded once for a tile, and not where it is needed.

    friend bool operator==(const CellRead&, const CellRead&) = default;
};

/// Expressions with a value at each cell of a grid, each once and after its operands. They are the statements
/// of a body, except that a `tap` is its operand at the distance `shifts[tap]`, and that a gather's buffer is
/// an array.
class Cells {
public:
    // These give the number of an expression.
    int apply(Op op, DType type, std::array<int, 3> operands);
    int scalar(const ScalarSource& source);
    int read(DType type, const CellRead& source);
    int gather(DType type, int array, int position);
    /// `bounded` has a bit for each axis along which the box leaves cells out.
    int inside(const Box& box, unsigned bounded);
    int shifted(int source, GridVector shift);

    void offer_name(int number, std::string_view name) {
        if (statements[number].name.empty()) statements[number].name = name;
    }

    int size() const { return static_cast<int>(statements.size()); }
    bool is_plane(int number) const {
        return statements[number].op == Op::load && reads[statements[number].access].is_plane;
    }
    /// Whether it differs from cell to cell.
    bool varies(int number) const { return facts_[number].varies; }
    /// A bit for each axis whose coordinate it uses itself, and not just through a tap.
    unsigned coordinates_used(int number) const { return facts_[number].coordinates; }

    std::vector<Statement> statements;
    std::vector<CellRead> reads;
    std::vector<Box> boxes;
    std::vector<ScalarSource> scalars;
    std::vector<GridVector> shifts;

private:
    struct Facts {
        bool varies = false;
        unsigned coordinates = 0;
    };

    int add(const Statement& statement, Facts facts);

    std::vector<Facts> facts_;
    std::map<std::array<int, 10>, int> known_;
};

/// What a stencil computes, before that is divided into stages.
struct GridProgram {
    struct Output {
        int expression = 0;
        int array = 0;
        Affine address;
        Box box;
        bool is_uniform = false;
    };
    /// As `ir::Observation`.
    struct Observed {
        int expression = 0;
        int positions = -1;
        Op combine = no_combination;
        int array = 0;
        Box box;
    };

    Shape grid;
    Cells cells;
    std::vector<Output> outputs;
    std::vector<Observed> observed;
    bool repeats = false;
    std::map<int, int>
        next;  ///< From a plane of a state to the output that takes its place in the next step.
    std::array<bool, max_grid_rank> wraps{};
    GridVector margin{};
};

}  // namespace vgpu::ir
