#pragma once

#include <optional>
#include <string_view>

namespace vgpu::files {

/// What a cell of a table may mean. "1,234" means one number under each decimal mark.
struct CsvCell {
    /// Takes trimmed text.
    explicit CsvCell(std::string_view text);

    bool is_number() const { return with_point || with_comma; }
    bool is_text() const { return !is_number() && !missing; }

    bool missing = false;  ///< Empty, or a word for that such as N/A.
    std::optional<double> with_point;
    std::optional<double> with_comma;
};

}  // namespace vgpu::files
