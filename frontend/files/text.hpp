#pragma once

#include <string>
#include <string_view>

namespace vgpu::files {

/// A text file as UTF-8 with "\n" between its lines, from UTF-8, UTF-16, UTF-32 or Windows-1252 with any line
/// ends. Unicode's spaces and minus sign become ASCII's. Throws if the file is not text.
std::string decode_text(std::string bytes);

/// Without spaces and tabs at either end.
std::string_view trimmed(std::string_view text);

/// UTF-8 text with its case folded, trimmed, with one space for each run of white space.
std::string folded(std::string_view text);

}  // namespace vgpu::files
