#include "frontend/files/text.hpp"

#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "ir/base/errors.hpp"

namespace vgpu::files {
namespace {

using namespace std::string_view_literals;

/// Nothing if `bytes` is not valid in the encoding `from`.
std::optional<std::string> convert(std::string_view bytes, const char* from) {
    iconv_t handle = iconv_open("UTF-8", from);
    if (reinterpret_cast<std::intptr_t>(handle) == -1)
        fail("this system cannot convert from {} to UTF-8", from);
    const std::unique_ptr<void, decltype(&iconv_close)> closer(handle, iconv_close);
    std::string text;
    char* input = const_cast<char*>(bytes.data());  // iconv only reads it.
    for (std::size_t left = bytes.size(); left > 0;) {
        std::array<char, 4096> piece;
        char* output = piece.data();
        std::size_t room = piece.size();
        if (iconv(handle, &input, &left, &output, &room) == static_cast<std::size_t>(-1) && errno != E2BIG)
            return {};
        text.append(piece.data(), output);
    }
    return text;
}

/// The name of the UTF-16 or UTF-32 that a file starts in, or null. Detectors made for prose do not serve for
/// tables: uchardet takes UTF-16 without a mark for ASCII, and guesses a code page from one letter.
const char* wide_encoding(std::string_view bytes) {
    if (bytes.starts_with("\xff\xfe\0\0"sv)) return "UTF-32LE";
    if (bytes.starts_with("\0\0\xfe\xff"sv)) return "UTF-32BE";
    if (bytes.starts_with("\xff\xfe")) return "UTF-16LE";
    if (bytes.starts_with("\xfe\xff")) return "UTF-16BE";
    // With no mark, the zero bytes of the digits give it away.
    const std::string_view start = bytes.substr(0, 4096);
    std::array<std::size_t, 2> zeros{};
    for (std::size_t k = 0; k < start.size(); ++k) zeros[k % 2] += start[k] == 0 ? 1 : 0;
    if (zeros[1] > start.size() / 4) return "UTF-16LE";
    return zeros[0] > start.size() / 4 ? "UTF-16BE" : nullptr;
}

bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

std::string to_utf8(std::string bytes) {
    if (const char* const encoding = wide_encoding(bytes)) {
        std::optional<std::string> text = convert(bytes, encoding);
        if (!text) fail("it is truncated or damaged {} text", encoding);
        return std::move(*text);
    }
    if (std::ranges::all_of(bytes, is_ascii)) return bytes;
    for (const char* const encoding : {"UTF-8", "WINDOWS-1252", "ISO-8859-1"}) {
        if (std::optional<std::string> text = convert(bytes, encoding)) return std::move(*text);
    }
    internal_error("ISO-8859-1 refused a byte");
}

/// None grows, so the text can change in place.
constexpr std::array<std::pair<std::string_view, std::string_view>, 12> replacements{{
    {"\r\r\n", "\n"},  // Python's csv module on Windows, without newline=""
    {"\r\n", "\n"},
    {"\r", "\n"},
    {"\f", ""},
    {"\x1a", ""},    // The end of a DOS file
    {"\ufeff", ""},  // Byte-order mark
    {"\u200b", ""},  // Zero-width space
    {"\u00a0", " "},
    {"\u2009", " "},
    {"\u202f", " "},
    {"\u2212", "-"},
    {"\u2019", "'"},
}};

std::string normalised(std::string text) {
    std::size_t end = 0;
    for (std::string_view rest = text; !rest.empty();) {
        std::string_view from = rest.substr(0, 1);
        std::string_view to = from;
        if (!is_ascii(rest[0]) || rest[0] < ' ') {
            const auto* const found = std::ranges::find_if(
                replacements, [&](const auto& pair) { return rest.starts_with(pair.first); });
            if (found != replacements.end()) std::tie(from, to) = *found;
        }
        if (!to.empty()) text[end++] = to[0];
        rest.remove_prefix(from.size());
    }
    text.resize(end);
    return text;
}

}  // namespace

std::string decode_text(std::string bytes) {
    if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xd0\xcf\x11\xe0")) {
        fail("it is a workbook or an archive, not text: save the sheet as CSV");
    }
    if (bytes.starts_with("\x1f\x8b")) fail("it is compressed with gzip: unpack it first");
    std::string text = normalised(to_utf8(std::move(bytes)));
    if (text.find('\0') != std::string::npos) fail("it is not text");
    return text;
}

std::string_view trimmed(std::string_view text) {
    const auto blank = [](char c) { return c == ' ' || c == '\t'; };
    while (!text.empty() && blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && blank(text.back())) text.remove_suffix(1);
    return text;
}

std::string folded(std::string_view text) {
    const std::string plain = normalised(std::string(text));
    utf8proc_uint8_t* letters = nullptr;
    const utf8proc_ssize_t length = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(plain.data()),
                                                 std::ssize(plain), &letters, UTF8PROC_CASEFOLD);
    const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(letters, std::free);
    if (length < 0) return std::string(text);
    std::string words;
    for (const utf8proc_uint8_t byte : std::span(letters, length)) {
        if (byte > ' ' || !words.ends_with(' ')) words += byte > ' ' ? static_cast<char>(byte) : ' ';
    }
    return std::string(trimmed(words));
}

}  // namespace vgpu::files
