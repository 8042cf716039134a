#include "ir/plan/split.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

namespace vgpu::ir {
namespace {

// The cost of changing devices, in the simple instructions that the CPU does meanwhile.
constexpr double byte_cost = 8;
constexpr double round_trip_cost = 1 << 21;
/// Beyond this, the rest of a program waits for the readers, so that a loop does not store all its steps.
constexpr std::int64_t most_bytes_handed_over = 32 << 20;

/// A value that could be stored between two parts, with the work that goes wherever it goes.
struct Piece {
    Node* node = nullptr;
    bool is_required = false;
    bool needs_cpu = false;
    bool needs_gpu = false;
    double work = 0;
    std::vector<int> sources;         ///< Earlier pieces.
    std::vector<const Node*> inputs;  ///< Evaluated nodes.

    int part = 0;          ///< Even on the GPU, and odd on the CPU.
    int reader_part = -1;  ///< The first on the other device that reads it.
};

bool is_on_gpu(int part) { return part % 2 == 0; }

bool needs_cpu(const Node& node, const Limits& limits) {
    return (node.operation.type == float64 && !limits.has_float64) ||
           (node.operation.op == Op::lapack && !node.storage);
}

double work_to_compute(const Node& node) {
    const Operation& operation = node.operation;
    if (node.operands().empty() || has_results(operation.op) || operation.op == Op::result) return 0;
    const Shape& first = node.operands().front()->operation.shape;
    const auto elements = static_cast<double>(element_count(operation.shape));
    if (operation.op == Op::matmul) return elements * static_cast<double>(first[rank_of(first) - 1]);
    if (has_own_kernel(operation.op))
        return static_cast<double>(element_count(node.operands().back()->operation.shape));
    return elements * info(operation.op).cost;
}

/// A value that is far larger than the program's arrays is a broadcast, which should never be stored.
std::int64_t largest_piece(const Trace& trace) {
    std::int64_t bytes = most_bytes_handed_over;
    for (int position = 0; position < trace.size(); ++position) {
        const Node& node = trace.node(position);
        if (node.storage || trace.is_required(position) || has_own_kernel(node.operation.op))
            bytes = std::max(bytes, 4 * byte_count(node.operation));
    }
    return bytes;
}

class PieceFinder {
public:
    PieceFinder(const Trace& trace, const Limits& limits)
        : trace_(trace),
          limits_(limits),
          largest_piece_(std::min(largest_piece(trace), limits.buffer_bytes)),
          piece_at_(trace.size(), -1),
          visitor_(trace.size(), -1) {}

    /// In the order in which the program made them.
    std::vector<Piece> find() && {
        std::vector<Piece> pieces;
        for (const int position : trace_.order()) {
            if (!may_store(position)) continue;
            pieces.push_back(collect(position));
            piece_at_[position] = static_cast<int>(pieces.size()) - 1;
        }
        return pieces;
    }

private:
    bool may_store(int position) const {
        const Node& node = trace_.node(position);
        const Op op = node.operation.op;
        if (node.storage || node.open_loop != 0) return false;
        if (trace_.is_required(position) || has_results(op)) return true;
        return !is_view(op) && op != Op::result && !trace_.is_cheap_formula(position) &&
               byte_count(node.operation) <= largest_piece_;
    }

    Piece collect(int root) {
        Piece piece{.node = &trace_.node(root), .is_required = trace_.is_required(root)};
        std::vector<std::pair<int, double>> positions_and_repeats{{root, 1}};
        while (!positions_and_repeats.empty()) {
            auto [position, repeats] = positions_and_repeats.back();
            positions_and_repeats.pop_back();
            if (std::exchange(visitor_[position], root) == root) continue;
            const Node& node = trace_.node(position);
            piece.needs_cpu |= needs_cpu(node, limits_);
            if (node.storage) {
                piece.inputs.push_back(&node);
            } else if (piece_at_[position] >= 0) {
                piece.sources.push_back(piece_at_[position]);
            } else {
                piece.work += repeats * work_to_compute(node);
                piece.needs_gpu |= node.operation.op == Op::custom;  // It may have no CPU function.
                if (node.operation.op == Op::loop) repeats *= static_cast<double>(node.operation.runs);
                for (const int operand : trace_.operands(position))
                    positions_and_repeats.emplace_back(operand, repeats);
            }
        }
        return piece;
    }

    const Trace& trace_;
    const Limits& limits_;
    std::int64_t largest_piece_;  ///< In bytes.
    std::vector<int> piece_at_;
    std::vector<int> visitor_;  ///< The root whose walk last passed each position.
};

/// Puts each piece in the earliest part that it can have.
void assign_parts(std::vector<Piece>& pieces) {
    std::map<int, std::int64_t> bytes_handed_over;
    int earliest = 0;
    for (Piece& piece : pieces) {
        piece.reader_part = -1;
        piece.part = earliest;
        for (const int source : piece.sources) piece.part = std::max(piece.part, pieces[source].part);
        if (is_on_gpu(piece.part) == piece.needs_cpu) ++piece.part;
        for (const int index : piece.sources) {
            Piece& source = pieces[index];
            if (source.needs_cpu == piece.needs_cpu || source.reader_part >= 0) continue;
            source.reader_part = piece.part;
            bytes_handed_over[source.part] += bytes_to_store(*source.node);
            if (bytes_handed_over[source.part] >= most_bytes_handed_over) earliest = piece.part;
        }
    }
}

/// What the CPU is spared, less the transfers that this takes, for each part on the GPU.
std::map<int, double> gains_of_parts(const std::vector<Piece>& pieces) {
    const int last = std::ranges::max(pieces, {}, &Piece::part).part;
    const auto transfer = [](const Node& node) {
        return byte_cost * static_cast<double>(bytes_to_store(node));
    };
    std::map<int, double> gains;
    for (int part = 2; part < last; part += 2) gains[part] = -round_trip_cost;
    std::set<const Node*> inputs;
    for (const Piece& piece : pieces) {
        if (piece.reader_part >= 0)
            gains[piece.needs_cpu ? piece.reader_part : piece.part] -= transfer(*piece.node);
        if (piece.needs_cpu) continue;
        double& gain = gains[piece.part];
        gain += piece.needs_gpu ? std::numeric_limits<double>::infinity() : piece.work;
        // Arrays are on the GPU before an evaluation, and are wanted there after it.
        if (piece.is_required) gain += transfer(*piece.node);
        for (const Node* input : piece.inputs) gain += inputs.insert(input).second ? transfer(*input) : 0;
    }
    return gains;
}

}  // namespace

Parts split_around_cpu_work(const Trace& trace, const Limits& limits) {
    if (!limits.gpu || !(trace.has_lapack() || (!limits.has_float64 && trace.has_float64()))) return {};
    std::vector<Piece> pieces = PieceFinder(trace, limits).find();
    if (pieces.empty()) return {};
    assign_parts(pieces);
    const std::map<int, double> gains = gains_of_parts(pieces);
    for (Piece& piece : pieces) piece.needs_cpu = piece.needs_cpu || gains.at(piece.part) < 0;
    if (std::ranges::all_of(pieces, &Piece::needs_cpu)) return {};
    assign_parts(pieces);

    Parts parts(std::ranges::max(pieces, {}, &Piece::part).part + 1);
    for (const Piece& piece : pieces) {
        if (piece.is_required || piece.reader_part >= 0) parts[piece.part].emplace_back(piece.node);
    }
    std::erase(parts, Parts::value_type{});
    return parts.size() > 1 ? parts : Parts{};
}

}  // namespace vgpu::ir
