#include "frontend/files/csv.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "frontend/files/csv_cell.hpp"
#include "frontend/files/csv_layout.hpp"
#include "frontend/files/text.hpp"
#include "ir/base/errors.hpp"

namespace vgpu::files {
namespace {

/// The decimal marks that cells have shown beyond doubt.
struct Marks {
    bool point = false;
    bool comma = false;

    bool any() const { return point || comma; }
    Marks operator|(const Marks& other) const { return {point || other.point, comma || other.comma}; }
};

/// Collects one column. A cell such as 1,234 waits until all the others have shown their decimal mark.
class Column {
public:
    explicit Column(const CsvOptions& options) : type_(options.type), decimal_(options.decimal) {}

    void add(std::string_view text, std::int64_t line) {
        if (refusal_) return;
        CsvCell cell(text);
        if (decimal_) (decimal_ == '.' ? cell.with_comma : cell.with_point).reset();
        const double value =
            cell.with_point.value_or(cell.with_comma.value_or(std::numeric_limits<double>::quiet_NaN()));
        if (cell.is_text()) return refuse(text, line, "is not a number");
        if (type_ == float32 && std::isfinite(value) && std::isinf(static_cast<float>(value))) {
            return refuse(text, line, "is too large for float32: set `type` to float64");
        }
        if (cell.with_point && cell.with_comma && std::islessgreater(*cell.with_point, *cell.with_comma)) {
            if (with_comma_.empty()) first_doubt_ = {text, line};
            with_comma_.emplace_back(values_.size(), *cell.with_comma);
            doubtful_comma_ = doubtful_comma_ || text.find(',') != std::string_view::npos;
        } else if (cell.with_point.has_value() != cell.with_comma.has_value()) {
            (cell.with_point ? marks_.point : marks_.comma) = true;
        }
        values_.push_back(value);
    }

    Marks marks() const { return refusal_ ? Marks{} : marks_; }

    ArrayOrRefusal finish(const Marks& whole_file, char delimiter) {
        Marks marks = marks_.any() ? marks_ : whole_file;
        // Semicolons are the sign of a country where 1.234 may be a thousand and more.
        if (!marks.any() && !doubtful_comma_ && delimiter != ';') marks.point = true;
        if (!refusal_ && !with_comma_.empty() && marks.point == marks.comma) {
            refuse(first_doubt_.first, first_doubt_.second,
                   "may have decimals or thousands: set `decimal` to '.' or ','");
        }
        if (refusal_) return *refusal_;
        if (marks.comma) {
            for (const auto& [row, value] : with_comma_) values_[row] = value;
        }
        return type_ == float32 ? converted<float>() : converted<double>();
    }

private:
    void refuse(std::string_view text, std::int64_t line, std::string_view cause) {
        refusal_ = {fmt::format("line {}: {} {}", line, in_quotes(text), cause)};
        values_ = std::vector<double>();
    }

    template <class T>
    HostArray converted() {
        HostArray array({values_.size()}, type_);
        std::ranges::transform(std::exchange(values_, {}), reinterpret_cast<T*>(array.bytes().data()),
                               [](double value) { return static_cast<T>(value); });
        return array;
    }

    DType type_;
    std::optional<char> decimal_;
    std::vector<double> values_;
    Marks marks_;
    /// The rows whose value differs under a decimal comma, with that value.
    std::vector<std::pair<std::size_t, double>> with_comma_;
    std::pair<std::string_view, std::int64_t> first_doubt_;
    bool doubtful_comma_ = false;
    std::optional<Refusal> refusal_;
};

/// Reads the rows from a layout's first line on.
class Table {
public:
    Table(TableLayout layout, const CsvOptions& options)
        : layout_(std::move(layout)), columns_(layout_.width(), Column(options)) {}

    std::vector<NamedEntry> read(std::string_view text) {
        RowReader reader(text, layout_.delimiter);
        for (Row row; reader.next(row);) {
            if (row.is_comment && row.line > layout_.header_line) check_comment(row);
            if (row.line < layout_.first_line || row.is_comment || repeats_header(row)) continue;
            if (is_note(row)) {
                notes_.push_back(row);
                continue;
            }
            // Notes may close a table. Within one, they are rows like any other.
            for (const Row& note : std::exchange(notes_, {})) add(note);
            add(row);
        }
        Marks marks;
        for (const Column& column : columns_) marks = marks | column.marks();
        std::vector<NamedEntry> entries;
        for (std::size_t k = 0; k < columns_.size(); ++k) {
            entries.push_back({layout_.names.empty() ? "" : layout_.names[k],
                               columns_[k].finish(marks, layout_.delimiter)});
        }
        return entries;
    }

private:
    /// In a column of labels, "#12" may be one of them.
    void check_comment(const Row& row) const {
        const bool spaced = row.text.starts_with(' ') || row.text.starts_with('\t');
        if (spaced || layout_.numeric[0] || row.cells.size() != layout_.width()) return;
        if (std::ranges::none_of(row.cells, [](std::string_view cell) { return CsvCell(cell).is_number(); }))
            return;
        fail("line {} may be a comment or a row: put a space after its '#', or its first cell in quotes",
             row.line);
    }

    bool repeats_header(const Row& row) const {
        return !layout_.names.empty() && row.cells.size() >= layout_.width() &&
               std::equal(layout_.names.begin(), layout_.names.end(), row.cells.begin());
    }

    /// A line of words that is no row of the table, or a row of totals.
    bool is_note(const Row& row) const {
        constexpr std::array summaries{"total", "totals", "grand total", "sum", "subtotal"};
        if (layout_.width() == 1 && row.cells.size() == 1) return false;
        const std::string_view label = *std::ranges::find_if_not(row.cells, &std::string_view::empty);
        if (!CsvCell(label).is_text()) return false;
        if (std::ranges::any_of(summaries, [&](std::string_view word) { return is_label(label, word); }))
            return true;
        if (layout_.delimiter == blanks) return row.cells.size() != layout_.width() && layout_.numeric[0];
        return row.extent() == 1 && (layout_.numeric[0] || row.cells.size() < layout_.width());
    }

    static bool is_label(std::string_view cell, std::string_view word) {
        if (cell.ends_with(':')) cell.remove_suffix(1);
        return std::ranges::equal(cell, word, {}, [](char c) { return c | ('a' ^ 'A'); });
    }

    void add(const Row& row) {
        if (row.cells.size() < layout_.width() || row.extent() > layout_.width()) {
            fail("line {} has {} cells where the table has {} columns: {}", row.line, row.cells.size(),
                 layout_.width(), in_quotes(row.text));
        }
        for (std::size_t k = 0; k < columns_.size(); ++k) columns_[k].add(row.cells[k], row.line);
    }

    TableLayout layout_;
    std::vector<Column> columns_;
    std::vector<Row> notes_;
};

void check_options(const CsvOptions& options) {
    if (options.type != float32 && options.type != float64)
        fail("`type` is float32 or float64, not {}", to_string(options.type));
    if (options.decimal && options.decimal != '.' && options.decimal != ',') fail("`decimal` is '.' or ','");
    if (options.delimiter == '\n' || options.delimiter == '\r' || options.delimiter == '"') {
        fail("`delimiter` cannot be a line end or a quote");
    }
}

}  // namespace

std::vector<NamedEntry> read_csv(std::string bytes, const CsvOptions& options) {
    check_options(options);
    const std::string text = decode_text(std::move(bytes));
    return Table(find_layout(text, options), options).read(text);
}

}  // namespace vgpu::files
