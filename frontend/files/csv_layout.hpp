#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/files/csv_rows.hpp"
#include "vgpu/files.hpp"

namespace vgpu::files {

/// Where the table stands in a text file, and what its columns are.
struct TableLayout {
    char delimiter = ',';
    std::int64_t first_line = 0;     ///< Of the numbers.
    std::vector<bool> numeric;       ///< For each column, whether most of its first cells are numbers.
    std::vector<std::string> names;  ///< One for each column, or none.
    std::int64_t header_line = 0;

    std::size_t width() const { return numeric.size(); }
};

/// Judges by the first thousand rows. Throws if they hold no table, or could be read in two ways.
TableLayout find_layout(std::string_view text, const CsvOptions& options);

}  // namespace vgpu::files
