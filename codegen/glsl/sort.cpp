#include "codegen/glsl/buffers.hpp"
#include "codegen/glsl/kinds.hpp"
#include "codegen/glsl/library.hpp"
#include "ir/kernel/geometry.hpp"

namespace vgpu::codegen::glsl {
namespace {

/// The invocations that search together for one end of a tile.
constexpr int searchers = 64;

/// A merge sort of a tile in shared memory, which holds the ranks of its keys, and then their columns.
/// An invocation makes a few consecutive results of a merge, and finds by bisection where they start.
class SortPrinter {
public:
    explicit SortPrinter(Source& source)
        : source_(source),
          main_(source.main),
          kernel_(source.kernel),
          type_(kernel_.buffers.front()),
          rank_(type_name(ir::bytes_of(type_) == 4 ? uint32 : uint64)),
          group_size_(ir::group_size(source.target.limits)),
          tile_(type_, source.target.limits),
          share_(tile_.per_invocation) {
        source_.shared(rank_, "ranks", tile_.keys, ir::bytes_of(type_));
        if (is_first_pass()) source_.shared("int", "columns", tile_.keys, ir::bytes_of(int32));
        source_.global(fmt::format("{} own_ranks[{}];", rank_, share_));
        source_.global(fmt::format("int own_columns[{}];", share_));
        define_precedes();
        define_merge();
        main_.line("int tiles = ({} + {}) / {};", source_.extent(1), tile_.keys - 1, tile_.keys);
        main_.line("int member = local & ({} - 1);", source_.integer("team", &ir::Launch::team));
        main_.line("int base = (local - member) * {};", share_);
        main_.line("int item = (group * {} + local) / team;", group_size_);
        main_.line("int row = min(item / tiles, {} - 1);", source_.extent(0));
        main_.line("int tile = item % tiles;");
        main_.line("int size = item < extent0 * tiles ? min({0}, extent1 - tile * {0}) : 0;", tile_.keys);
    }

    void print_tile_sort() {
        fetch(column_in_tile("slot"));
        source_.synchronize();
        sort_own_keys();
        main_.open("for (int width = 1; width < team; width *= 2)");
        publish();
        main_.line("int first = (local & -(2 * width)) * {};", share_);
        main_.line("merge(first, first + width * {0}, first + 2 * width * {0}, local * {0} - first);",
                   share_);
        main_.close();
        publish();
        put("columns[base + slot]");
    }

    void print_merge() {
        main_.line("int pair = (tile & -(2 * {})) * {};", source_.integer("run", &ir::Launch::run),
                   tile_.keys);
        main_.line("int first_size = min(run * {}, extent1 - pair);", tile_.keys);
        main_.line("int second_size = min(run * {}, extent1 - pair - first_size);", tile_.keys);
        main_.line("int skipped = tile * {} - pair;", tile_.keys);
        find_ends();
        main_.line("int from_first = lows[1] - lows[0];");
        main_.line("int first_start = pair + lows[0];");
        main_.line("int gap = first_size + skipped - lows[0] - lows[1];");
        fetch(column_in_pair("slot"));
        source_.synchronize();
        main_.line("merge(0, from_first, {}, local * {});", tile_.keys, share_);
        main_.line(
            "// The columns take the place of the ranks, since less shared memory lets more groups run.");
        main_.open("for (int k = 0; k < {}; ++k)", share_);
        main_.line("own_ranks[k] = {}({});", rank_, column_in_pair("own_columns[k]"));
        main_.close();
        publish();
        put("int(ranks[base + slot])");
    }

private:
    bool is_first_pass() const { return kernel_.kind == ir::KernelKind::sort; }

    /// Where a slot's key comes from.
    std::string column_in_tile(std::string_view slot) const {
        return fmt::format("min(tile * {} + {}, extent1 - 1)", tile_.keys, slot);
    }
    static std::string column_in_pair(std::string_view slot) {
        return fmt::format("min(first_start + {0} + int({0} >= from_first) * gap, extent1 - 1)", slot);
    }

    /// Unsigned ranks compare as the keys do.
    std::string rank_at(const std::string& column) {
        std::string key = load(source_, 0, "row * extent1 + " + column);
        if (ir::is_unsigned(type_)) return key;
        return fmt::format("{}({})", library(source_, fmt::format("rank_of_{}", ir::info(type_).name)), key);
    }

    void define_precedes() {
        source_.function("precedes", [&](Code& code) {
            code.open("bool precedes({0} a, {0} b)", rank_);
            code.line("return {};",
                      ir::bytes_of(type_) == 4 ? "a < b" : library(source_, "wide_below") + "(a, b)");
            code.close();
        });
    }

    void define_merge() {
        source_.function("merge", [&](Code& code) {
            code.line(
                "// Takes the results after the first `skipped`, of merging [first, middle) and [middle, "
                "end).");
            code.open("void merge(int first, int middle, int end, int skipped)");
            code.line("int low = max(0, skipped - (end - middle));");
            code.line("int high = min(skipped, middle - first);");
            code.open("while (low < high)");
            code.line("int probe = (low + high) >> 1;");
            code.line("bool is_later = precedes(ranks[middle + skipped - 1 - probe], ranks[first + probe]);");
            code.line("if (is_later) high = probe;");
            code.line("else low = probe + 1;");
            code.close();
            code.line("int a = first + low;");
            code.line("int b = middle + skipped - low;");
            code.line("{} rank_a = ranks[min(a, end - 1)];", rank_);
            code.line("{} rank_b = ranks[min(b, end - 1)];", rank_);
            code.open("for (int k = 0; k < {}; ++k)", share_);
            code.line("bool is_b_less = precedes(rank_b, rank_a);");
            code.line("bool takes_b = b < end && (a >= middle || is_b_less);");
            code.line("int taken = takes_b ? b++ : a++;");
            if (is_first_pass()) code.line("own_ranks[k] = takes_b ? rank_b : rank_a;");
            code.line("own_columns[k] = {};", is_first_pass() ? "columns[taken]" : "taken");
            code.line("{} next = ranks[min(taken + 1, end - 1)];", rank_);
            code.line("rank_a = takes_b ? rank_a : next;");
            code.line("rank_b = takes_b ? next : rank_b;");
            code.close();
            code.close();
        });
    }

    /// How many of the merged keys before each end of the tile come from the first run.
    void find_ends() {
        source_.shared("int", "lows", 2, 4);
        source_.shared("int", "highs", 2, 4);
        main_.line("int side = local / {} & 1;", searchers);
        main_.line("int before = skipped + side * size;");
        main_.open("if (local == side * {})", searchers);
        main_.line("lows[side] = max(0, before - second_size);");
        main_.line("highs[side] = min(before, first_size);");
        main_.close();
        source_.synchronize();
        main_.open("for (int span = run * {}; span > 0; span /= {})", tile_.keys, searchers);
        main_.line("int low = lows[side];");
        main_.line("int width = highs[side] - low;");
        main_.line("int ahead = (width / {0} + 1) * (local % {0} + 1) - 1;", searchers);
        source_.synchronize();
        main_.open("if (local < {} && ahead < width)", 2 * searchers);
        main_.line("int probe = low + ahead;");
        main_.line("{} rank_a = {};", rank_, rank_at("pair + probe"));
        main_.line("{} rank_b = {};", rank_, rank_at("pair + first_size + (before - 1 - probe)"));
        main_.line("if (precedes(rank_b, rank_a)) atomicMin(highs[side], probe);");
        main_.line("else atomicMax(lows[side], probe + 1);");
        main_.close();
        source_.synchronize();
        main_.close();
    }

    /// Neighbouring invocations take neighbouring slots.
    void for_each_slot(const std::string& statement, bool of_doubles = false) {
        main_.loop_over_arrays("k", share_, of_doubles, [&] {
            main_.line("int slot = k * team + member;");
            main_.line("{}", statement);
        });
    }

    /// Slots past the end get the greatest rank. They are last, and stay last.
    void fetch(const std::string& column) {
        for_each_slot(fmt::format("own_ranks[k] = {};", rank_at(column)));
        for_each_slot("ranks[base + slot] = own_ranks[k] | -uint(slot >= size);");
    }

    /// By swapping neighbours, which is stable.
    void sort_own_keys() {
        main_.open("for (int k = 0; k < {}; ++k)", share_);
        main_.line("own_ranks[k] = ranks[local * {} + k];", share_);
        main_.line("own_columns[k] = {};", column_in_tile(fmt::format("member * {} + k", share_)));
        main_.close();
        source_.function("swap_if_needed", [&](Code& code) {
            code.open("void swap_if_needed(int k)");
            code.line("bool swaps = precedes(own_ranks[k + 1], own_ranks[k]);");
            const auto swap = [&](std::string_view type, std::string_view own) {
                code.line("{0} held_{1} = own_{1}[k];", type, own);
                code.line("own_{0}[k] = swaps ? own_{0}[k + 1] : held_{0};", own);
                code.line("own_{0}[k + 1] = swaps ? held_{0} : own_{0}[k + 1];", own);
            };
            swap(rank_, "ranks");
            swap("int", "columns");
            code.close();
        });
        main_.open("for (int pass = 0; pass < {}; ++pass)", (share_ + 1) / 2);
        for (const int parity : {0, 1})
            main_.line("for (int k = {}; k < {}; k += 2) swap_if_needed(k);", parity, share_ - 1);
        main_.close();
    }

    /// Puts each invocation's own keys in their place in the tile.
    void publish() {
        source_.synchronize();
        main_.open("for (int k = 0; k < {}; ++k)", share_);
        main_.line("ranks[local * {} + k] = own_ranks[k];", share_);
        if (is_first_pass()) main_.line("columns[local * {} + k] = own_columns[k];", share_);
        main_.close();
        source_.synchronize();
    }

    /// Moves the keys, and their order if that is wanted.
    void put(const std::string& column) {
        const int outputs = static_cast<int>(kernel_.buffers.size()) - kernel_.input_count;
        for (int k = 0; k < outputs; ++k) {
            const std::string moved = k == 0 ? "keys" : "order";
            const DType type = kernel_.buffers[kernel_.input_count + k];
            main_.line("{} {}[{}];", type_name(type), moved, share_);
            const std::string value =
                k < kernel_.input_count ? load(source_, k, "row * extent1 + " + column) : column;
            for_each_slot(fmt::format("{}[k] = {};", moved, value), type == float64);
            const std::string address = fmt::format("row * extent1 + tile * {} + slot", tile_.keys);
            for_each_slot(
                "if (slot < size) " + store(source_, kernel_.input_count + k, address, moved + "[k]"),
                type == float64);
        }
    }

    Source& source_;
    Code& main_;
    const ir::Kernel& kernel_;
    DType type_;
    std::string rank_;  ///< The type of one.
    int group_size_;
    ir::SortTile tile_;
    int share_;  ///< The keys of one invocation.
};

}  // namespace

void print_sort(Source& source) {
    SortPrinter printer(source);
    source.kernel.kind == ir::KernelKind::sort ? printer.print_tile_sort() : printer.print_merge();
}

}  // namespace vgpu::codegen::glsl
