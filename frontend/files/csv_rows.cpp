#include "frontend/files/csv_rows.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "frontend/files/csv_cell.hpp"
#include "frontend/files/text.hpp"
#include "ir/base/errors.hpp"

namespace vgpu::files {
namespace {

constexpr std::size_t column_limit = 65536;
constexpr auto nowhere = std::string_view::npos;

/// The length of the marker that makes a line a comment, or 0.
std::size_t comment_marker(std::string_view line) {
    constexpr std::array markers{"%", "!", "//", "**"};
    const std::string_view start = line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
    const std::size_t indent = line.size() - start.size();
    if (start.starts_with('#')) {
        if (CsvCell(start.substr(0, start.find_first_of(" \t,;|"))).missing) return 0;  // Such as #N/A.
        return indent + std::min(start.find_first_not_of('#'), start.size());
    }
    const std::string_view word = start.substr(0, start.substr(0, 3).find_first_of(" \t"));
    return std::ranges::find(markers, word) != markers.end() ? indent + word.size() : 0;
}

/// Where the cell in quotes at the start of `text` closes.
std::size_t closing_quote(std::string_view text) {
    std::size_t position = text.find('"', 1);
    while (position != nowhere && text.substr(position).starts_with("\"\""))
        position = text.find('"', position + 2);
    return position;
}

/// Fixed-width output runs a negative number into the one before it, as in 1.5E+00-2.5E+00.
std::size_t first_number_length(std::string_view word) {
    for (std::size_t sign = word.find('-', 1); sign < 32; sign = word.find('-', sign + 1)) {
        const std::string_view first = word.substr(0, sign);
        if (first.find('.') != nowhere && word.find('.', sign) != nowhere && CsvCell(first).is_number())
            return sign;
    }
    return word.size();
}

bool draws_line(const Row& row) {
    const auto strokes = [](std::string_view cell) { return cell.find_first_not_of("-=_+: ") == nowhere; };
    return std::ranges::all_of(row.cells, strokes) &&
           (row.text.find("---") != nowhere || row.text.find("===") != nowhere);
}

}  // namespace

std::size_t Row::extent() const {
    std::size_t count = cells.size();
    while (count > 0 && cells[count - 1].empty()) --count;
    return count;
}

bool RowReader::next(Row& row) {
    while (!rest_.empty()) {
        read_row(row);
        if (row.extent() > 0 && !draws_line(row)) return true;
    }
    return false;
}

void RowReader::read_row(Row& row) {
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    const std::size_t marker = comment_marker(line);
    row.line = line_;
    row.is_comment = marker > 0;
    row.cells.clear();
    // Only a quote can carry a row past its line, and none in a comment does.
    const std::string_view start = row.is_comment ? line.substr(marker) : rest_;
    std::string_view text = start;
    do {
        if (row.cells.size() == column_limit)
            fail("line {} is past the limit of {} columns", row.line, column_limit);
        row.cells.push_back(read_cell(text, row));
        if (text.empty() || text[0] == '\n') break;
        if (delimiter_ != blanks) text.remove_prefix(1);
    } while (true);
    row.text = start.substr(0, start.size() - text.size());
    line_ += 1 + std::ranges::count(row.text, '\n');
    rest_.remove_prefix(std::min(marker + row.text.size() + 1, rest_.size()));
}

/// Leaves `text` at the delimiter or the end of the line, or at the next cell if blanks divide them.
std::string_view RowReader::read_cell(std::string_view& text, const Row& row) const {
    const auto is_padding = [&](char c) { return c == ' ' || (c == '\t' && delimiter_ != '\t'); };
    const auto ends_cell = [&](char c) {
        return c == '\n' || c == delimiter_ || (c == '\t' && delimiter_ == blanks);
    };
    const auto after_padding = [&](std::string_view part) {
        return part.substr(std::ranges::find_if_not(part, is_padding) - part.begin());
    };
    text = after_padding(text);
    if (text.starts_with('"')) {
        const std::size_t closing = closing_quote(text);
        if (closing == nowhere && !row.is_comment) fail("line {} opens a quote that never closes", row.line);
        const std::string_view after = closing == nowhere ? text : text.substr(closing + 1);
        const std::string_view next = after_padding(after);
        if (next.empty() || ends_cell(after[0]) || ends_cell(next[0])) {
            return trimmed(std::exchange(text, next).substr(1, closing - 1));
        }
    }
    std::string_view cell = text.substr(0, std::ranges::find_if(text, ends_cell) - text.begin());
    if (delimiter_ == blanks) cell = cell.substr(0, first_number_length(cell));
    text = after_padding(text.substr(cell.size()));
    return trimmed(cell);
}

std::string unescaped(std::string_view cell) {
    std::string text;
    for (; !cell.empty(); cell.remove_prefix(cell.starts_with("\"\"") ? 2 : 1)) text += cell[0];
    return text;
}

}  // namespace vgpu::files
