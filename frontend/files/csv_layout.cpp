#include "frontend/files/csv_layout.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <span>

#include "frontend/files/contents.hpp"
#include "frontend/files/csv_cell.hpp"
#include "frontend/files/text.hpp"
#include "ir/base/errors.hpp"

namespace vgpu::files {
namespace {

constexpr std::size_t sample_rows = 1000;
constexpr std::size_t sample_cells = 200'000;
constexpr std::size_t kept_comments = 8;

bool is_number(std::string_view cell) { return CsvCell(cell).is_number(); }
bool has_number(const Row& row) { return !row.is_comment && std::ranges::any_of(row.cells, is_number); }

std::int64_t digits_in_numbers(const Row& row) {
    std::int64_t digits = 0;
    for (const std::string_view cell : row.cells) {
        if (is_number(cell))
            digits += std::max<std::int64_t>(
                std::ranges::count_if(cell, [](char c) { return c >= '0' && c <= '9'; }), 1);
    }
    return digits;
}

bool is_unit(std::string_view cell) {
    constexpr std::array units{"-", "%",  "mm", "cm",  "m",   "in",  "s",   "ms",  "kg",
                               "N", "kN", "Pa", "kPa", "MPa", "GPa", "psi", "ksi", "K"};
    return cell.empty() || cell[0] == '[' || cell[0] == '(' || std::ranges::find(units, cell) != units.end();
}

bool is_units_label(std::string_view cell) {
    return cell == "unit" || cell == "units" || cell == "Unit" || cell == "Units";
}

/// How many different names a row offers, which tells a header from a row of units.
std::size_t name_count(const Row& row) {
    std::set<std::string_view> names(row.cells.begin(), row.cells.end());
    std::erase_if(names, is_unit);
    return names.size();
}

/// Splits a line where two or more blanks or a tab stand, as between names that have spaces in them.
std::vector<std::string_view> split_at_gaps(std::string_view line) {
    std::vector<std::string_view> cells;
    for (line = trimmed(line); !line.empty(); line = trimmed(line.substr(cells.back().size()))) {
        cells.push_back(line.substr(0, std::min(line.find("  "), line.find('\t'))));
    }
    return cells;
}

/// The first rows of a file as one delimiter splits them, and the table that they then seem to hold.
class Reading {
public:
    Reading(std::string_view text, char delimiter, std::optional<bool> header) : delimiter_(delimiter) {
        read_sample(text);
        find_width();
        if (digits_ == 0) return;
        find_numeric_columns();
        find_start(header);
        include_leading_gaps();
    }

    /// How much of the sample it takes for numbers.
    std::int64_t digits() const { return digits_; }
    std::size_t width() const { return numeric_.size(); }
    bool has_header() const { return header_.has_value(); }
    const Row& first_row() const { return rows_[start_]; }

    /// Whether a cell holds several numbers with blanks between them, as if the delimiter were wrong.
    bool joins_numbers() const {
        return std::ranges::any_of(rows_, [](const Row& row) {
            return !row.is_comment && std::ranges::any_of(row.cells, [](std::string_view cell) {
                const std::size_t gap = cell.find_first_of(" \t");
                return gap != std::string_view::npos && is_number(cell.substr(0, gap)) &&
                       is_number(cell.substr(cell.find_last_of(" \t") + 1));
            });
        });
    }

    /// Throws if the header and the numbers disagree.
    TableLayout layout(std::optional<bool> header) const {
        if (!has_header() && header != false) check_row_above(header.has_value());
        TableLayout layout{delimiter_, start_ < rows_.size() ? first_row().line : rows_.back().line + 1,
                           numeric_};
        if (!header_) return layout;
        layout.header_line = header_->line;
        for (const std::string_view cell : header_->cells) layout.names.push_back(unescaped(cell));
        layout.names.resize(width());
        return layout;
    }

    /// Why it stopped before the end of the sample, if it did.
    std::string fault;

private:
    void read_sample(std::string_view text) {
        RowReader reader(text, delimiter_);
        std::size_t cells = 0;
        std::size_t comments = 0;
        try {
            for (Row row; rows_.size() < sample_rows && cells < sample_cells && reader.next(row);) {
                comments = row.is_comment ? comments + 1 : 0;
                if (comments > kept_comments) rows_.erase(rows_.end() - kept_comments);
                if (!row.is_comment) cells += row.cells.size();
                rows_.push_back(row);
            }
        } catch (const Error& error) {
            fault = error.what();
        }
    }

    /// The table's rows have the length that goes with the most digits. Delimiters may trail.
    void find_width() {
        std::map<std::size_t, std::int64_t> digits_by_length;
        for (const Row& row : rows_) {
            if (!row.is_comment) digits_by_length[row.cells.size()] += digits_in_numbers(row);
        }
        for (const auto& [length, digits] : digits_by_length) {
            if (digits >= digits_) std::tie(length_, digits_) = std::pair(length, digits);
        }
        std::size_t width = 0;
        for (const Row& row : rows_) {
            if (!row.is_comment && row.cells.size() == length_) width = std::max(width, row.extent());
        }
        numeric_.resize(width);
    }

    void find_numeric_columns() {
        std::vector<int> balance(width());
        for (const Row& row : rows_) {
            if (row.cells.size() != length_ || !has_number(row)) continue;
            for (std::size_t column = 0; column < width(); ++column) {
                const CsvCell cell(row.cells[column]);
                if (!cell.missing) balance[column] += cell.is_number() ? 3 : -2;
            }
        }
        for (std::size_t column = 0; column < width(); ++column) numeric_[column] = balance[column] > 0;
    }

    struct Tally {
        std::size_t numbers = 0;
        std::size_t words = 0;
    };

    /// What a row has in the numeric columns.
    Tally tally(const Row& row) const {
        Tally found;
        for (std::size_t column = 0; column < std::min(width(), row.cells.size()); ++column) {
            const CsvCell cell(row.cells[column]);
            if (numeric_[column] && !cell.missing) ++(cell.is_number() ? found.numbers : found.words);
        }
        return found;
    }

    bool fits(const Row& row) const { return row.cells.size() >= width() && row.extent() <= length_; }

    bool has_no_gaps(const Row& row) const {
        return tally(row).numbers == static_cast<std::size_t>(std::ranges::count(numeric_, true));
    }

    bool holds_data(const Row& row) const {
        if (!has_number(row)) return false;
        const auto [numbers, words] = tally(row);
        return words == 0 || (fits(row) && numbers >= words);
    }

    /// The row with its names in their columns, if it could be a header.
    std::optional<Row> as_header(Row row) const {
        if (delimiter_ == blanks && !fits(row)) row.cells = split_at_gaps(row.text);
        const auto [numbers, words] = tally(row);
        const auto filled = static_cast<std::size_t>(
            std::ranges::count_if(row.cells, [](auto cell) { return !cell.empty(); }));
        if (!fits(row) || words <= numbers || 2 * filled < width()) return {};
        return row;
    }

    void find_start(std::optional<bool> header) {
        const auto first_from = [&](std::size_t index, const auto& matches) {
            return static_cast<std::size_t>(std::find_if(rows_.begin() + index, rows_.end(), matches) -
                                            rows_.begin());
        };
        const auto data = [&](const Row& row) { return holds_data(row); };
        start_ = first_from(0, data);
        if (header == true) {
            const std::size_t full = first_from(
                0, [&](const Row& row) { return !row.is_comment && fits(row) && row.extent() == width(); });
            if (full == rows_.size()) return;
            header_ = rows_[full];
            start_ = first_from(full + 1, data);
            return;
        }
        if (start_ == rows_.size()) start_ = first_from(0, has_number);
        if (header == false) return;
        // A title such as "Load case,3,," passes for a row of numbers, unless a header follows it.
        const std::size_t whole =
            first_from(start_, [&](const Row& row) { return data(row) && fits(row) && has_no_gaps(row); });
        const std::size_t names =
            first_from(start_, [&](const Row& row) { return !row.is_comment && as_header(row); });
        choose_header();
        if (names >= whole || whole == rows_.size()) return;
        const bool doubtful = tally(first_row()).words > 0;
        if (header_ && (rows_[names].cells == header_->cells ||
                        name_count(rows_[names]) + (doubtful ? 1 : 0) <= name_count(*header_)))
            return;
        start_ = first_from(names, data);
        choose_header();
    }

    /// Whether a row without numbers is one whose values are all missing, and no title or row of units.
    bool is_gap(const Row& row) const {
        if (!fits(row) || tally(row).words > 0 || std::ranges::all_of(row.cells, is_unit)) return false;
        if (header_) return !is_units_label(row.cells.front());
        return std::ranges::any_of(row.cells,
                                   [](auto cell) { return !is_unit(cell) && CsvCell(cell).missing; });
    }

    void include_leading_gaps() {
        for (std::size_t below = start_; below > 0; --below) {
            const Row& row = rows_[below - 1];
            if (header_ && row.line <= header_->line) return;
            if (row.is_comment) continue;
            if (!is_gap(row)) return;
            start_ = below - 1;
        }
    }

    /// Of the rows above the numbers, takes the last with the most names. A comment serves if no other does.
    void choose_header() {
        const auto merit = [](const Row& row) {
            return std::pair(!row.is_comment && name_count(row) > 0, name_count(row));
        };
        header_.reset();
        for (const Row& above : std::span(rows_).first(start_)) {
            const std::optional<Row> row = as_header(above);
            if (row && (!header_ || merit(*row) >= merit(*header_))) header_ = row;
        }
    }

    /// Words above the numbers that are split by the same delimiter were meant for a header.
    void check_row_above(bool header_wanted) const {
        if (header_wanted) fail("no row has a name for each of its {} columns", width());
        if (start_ == 0 || delimiter_ == blanks) return;
        const Row& above = rows_[start_ - 1];
        if (above.is_comment || above.extent() < 2 || fits(above)) return;
        fail(
            "line {} has {} cells, and line {} below it has {}: mend the header, or set `header` to false if "
            "it is a title",
            above.line, above.extent(), first_row().line, width());
    }

    char delimiter_;
    std::vector<Row> rows_;
    std::size_t length_ = 0;  ///< The cells in a row of the table, with any empty ones at its end.
    std::int64_t digits_ = 0;
    std::vector<bool> numeric_;
    std::size_t start_ = 0;
    std::optional<Row> header_;
};

/// The delimiter that Excel's first line "sep=;" declares.
std::optional<char> declared_delimiter(std::string_view text) {
    if (text.starts_with("sep=") && text.find('\n') == 5) return text[4];
    return {};
}

Reading best_reading(std::string_view text, std::optional<bool> header) {
    std::optional<Reading> best;
    for (const char delimiter : {'\t', ';', ',', '|'}) {
        Reading reading(text, delimiter, header);
        const bool first = !best && reading.digits() > 0;
        if (reading.width() > 1 && (first || (best && reading.digits() > best->digits())))
            best = std::move(reading);
    }
    Reading by_blanks(text, blanks, header);
    if (!best) return by_blanks;
    const bool better_header = by_blanks.has_header() && !best->has_header();
    if (by_blanks.digits() > best->digits() && (better_header || best->joins_numbers())) return by_blanks;
    // Lines like "1,5" hold two columns or one decimal comma.
    if (by_blanks.width() == 1 && by_blanks.digits() >= best->digits() && !best->has_header()) {
        if (better_header) return by_blanks;
        fail("line {}: {} may be one number or several: set `delimiter`", best->first_row().line,
             in_quotes(best->first_row().text));
    }
    return std::move(*best);
}

}  // namespace

TableLayout find_layout(std::string_view text, const CsvOptions& options) {
    const std::optional<char> delimiter = options.delimiter ? options.delimiter : declared_delimiter(text);
    const Reading reading =
        delimiter ? Reading(text, *delimiter, options.header) : best_reading(text, options.header);
    if (reading.digits() == 0)
        fail("{}", reading.fault.empty() ? "it has no rows of numbers" : reading.fault);
    return reading.layout(options.header);
}

}  // namespace vgpu::files
