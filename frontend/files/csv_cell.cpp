#include "frontend/files/csv_cell.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <string>

namespace vgpu::files {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

constexpr std::array missing_words{"",    "-",    "--",      "na",    "n/a",     "n.a.",  "null",   "none",
                                   "\\n", "#n/a", "#div/0!", "#num!", "#value!", "#ref!", "#null!", "#name?"};
constexpr std::array nan_words{"nan", "nan(ind)", "1.#qnan", "1.#ind"};
constexpr std::array infinity_words{"inf", "infinity", "1.#inf", "\u221e"};

template <std::size_t count>
bool is_one_of(std::string_view text, const std::array<const char*, count>& words) {
    const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
    return std::ranges::any_of(
        words, [&](std::string_view word) { return std::ranges::equal(text, word, {}, lower); });
}

/// Reads a number without a sign, by copying it in the one spelling that `std::from_chars` takes.
class NumberReader {
public:
    NumberReader(std::string_view text, char decimal_mark) : rest_(text), mark_(decimal_mark) {}

    std::optional<double> read() {
        if (!whole_part()) return {};
        has_mark_ = accept({&mark_, 1});
        if (has_mark_) plain_ += '.';
        if (digits() == 0 && plain_.size() == (has_mark_ ? 1 : 0)) return {};
        if (!rest_.empty() && !exponent()) return {};
        double value = 0;
        if (std::from_chars(plain_.data(), plain_.data() + plain_.size(), value).ec == std::errc())
            return value;
        const bool tiny =
            plain_.find("e-") != std::string::npos || plain_.find_first_not_of('0') == plain_.find('.');
        return tiny && plain_.find("e+") == std::string::npos ? 0 : infinity;
    }

private:
    /// Digits, perhaps in groups of three.
    bool whole_part() {
        const std::size_t leading = digits();
        if (leading < 1 || leading > 3 || plain_[0] == '0' || rest_.empty()) return true;
        const char separator = rest_[0];
        if (separator != ' ' && separator != '\'' && separator != (mark_ == '.' ? ',' : '.')) return true;
        while (accept({&separator, 1})) {
            if (digits() != 3) return false;
        }
        return rest_.empty() || rest_[0] == mark_;
    }

    /// Fortran writes D for E, and no letter at all before three digits.
    bool exponent() {
        const bool has_letter = accept("eEdD");
        plain_ += rest_.starts_with('-') ? "e-" : "e+";
        const bool has_sign = accept("+-");
        const std::size_t count = digits();
        return rest_.empty() && (has_letter ? count > 0 : has_mark_ && has_sign && count == 3);
    }

    std::size_t digits() {
        std::size_t count = 0;
        while (count < rest_.size() && rest_[count] >= '0' && rest_[count] <= '9') ++count;
        plain_ += rest_.substr(0, count);
        rest_.remove_prefix(count);
        return count;
    }

    bool accept(std::string_view symbols) {
        if (rest_.empty() || symbols.find(rest_[0]) == std::string_view::npos) return false;
        rest_.remove_prefix(1);
        return true;
    }

    std::string_view rest_;
    char mark_;
    bool has_mark_ = false;
    std::string plain_;
};

}  // namespace

CsvCell::CsvCell(std::string_view text) {
    const bool negative = text.starts_with('-');
    const std::string_view magnitude = text.substr(negative || text.starts_with('+') ? 1 : 0);
    with_point = NumberReader(magnitude, '.').read();
    with_comma = NumberReader(magnitude, ',').read();
    if (!is_number()) {
        if (is_one_of(magnitude, nan_words))
            with_point = with_comma = std::numeric_limits<double>::quiet_NaN();
        if (is_one_of(magnitude, infinity_words)) with_point = with_comma = infinity;
        missing = is_one_of(text, missing_words);
    }
    if (negative && with_point) with_point = -*with_point;
    if (negative && with_comma) with_comma = -*with_comma;
}

}  // namespace vgpu::files
