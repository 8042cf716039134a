#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace vgpu::files {

/// As a delimiter, this stands for any run of spaces and tabs.
inline constexpr char blanks = ' ';

struct Row {
    std::int64_t line = 0;  ///< Where it starts, from 1.
    std::string_view text;  ///< Without the marker of a comment.
    bool is_comment = false;
    /// Trimmed, without their quotes. A quote within quotes is still doubled.
    std::vector<std::string_view> cells;

    /// The number of cells up to the last that is not empty.
    std::size_t extent() const;
};

/// Splits decoded text into rows, and skips those that are empty or only draw a line.
class RowReader {
public:
    RowReader(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {}

    /// Returns false at the end. Throws for a quote that never closes, and past the limit on columns.
    bool next(Row& row);

private:
    void read_row(Row& row);
    std::string_view read_cell(std::string_view& text, const Row& row) const;

    std::string_view rest_;
    char delimiter_;
    std::int64_t line_ = 1;
};

/// A cell's text with single quotes for the doubled ones.
std::string unescaped(std::string_view cell);

}  // namespace vgpu::files
